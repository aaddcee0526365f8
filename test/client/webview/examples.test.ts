// The panel's model between the real analyser and the real engine, whose graphs it has to match up.
import { fork } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { pictureOf } from "../../../client/webview/model/partitions";
import { Session } from "../../../client/webview/model/session";
import { describeStages } from "../../../client/webview/model/words";
import { analyse } from "../../../server/analysis";

function open(name) {
  const file = path.resolve(name);
  const session = new Session(() => {});
  session.receive({ type: "graph", uri: "", file, graph: analyse([file])[0].graph });
  return session;
}

async function run(session, onEvents = () => {}) {
  session.receive({ type: "run-started" });
  const job = fork("dist/cli/main.cjs", ["run", session.file], {
    execArgv: [],
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  job.on("message", (events) => session.receive({ type: "events", events }));
  job.on("message", onEvents);
  expect(await once(job, "close")).toEqual([0, null]);
  session.receive({ type: "run-ended", outcome: "done" });
  return session;
}

const openJob = (name) => open(`test/client/webview/jobs/${name}.ts`);
const cardsOf = (session) => session.scene().layout.cards.map(({ card }) => card);

function sceneOf(session, key) {
  session.showView(key);
  return session.scene();
}

test.each(["join-copartitioned", "pagerank"])("a run of %s fills in the predicted diagram", async (name) => {
  const session = open(`examples/${name}.ts`);
  const drawing = () =>
    session
      .scene()
      .layout.cards.map(({ card: { key, step }, x, y }) => [key, step.summary.name, step.label, x, y]);
  const predicted = drawing();
  await run(session);

  const { overlay, diagram } = sceneOf(session, session.views()[0].key);
  expect(drawing()).toEqual(predicted);
  expect(cardsOf(session).filter((card) => !card.step.job && !overlay.factsOf(card).records)).toEqual([]);
  expect(new Set(diagram.groups.map((group) => overlay.progressOf(group).status))).toEqual(new Set(["done"]));
  expect(overlay.observation.findings()).toEqual([]);
});

test("an action in a helper is a job for each RDD that it is given, with its own stages", async () => {
  const session = openJob("helper");
  expect(session.views().map(({ subject }) => subject)).toEqual(["large", "both", "small", undefined]);
  await run(session);
  expect(session.views().map(({ ran }) => ran.length)).toEqual([1, 1, 1, 3]);

  for (const key of ["count#2", "file"]) {
    const { overlay, diagram } = sceneOf(session, key);
    const stages = overlay.stagesOf(diagram.groups.at(-1));
    expect(stages.map(({ totals }) => totals.recordsOut)).toEqual([3]);
  }
});

describe("a helper whose first call is skipped", () => {
  let session;
  beforeAll(async () => void (session = await run(openJob("skipped-call"))));
  const mapped = () => {
    const { overlay } = sceneOf(session, "file");
    return cardsOf(session).flatMap((card) =>
      card.step.summary.op === "map" ? overlay.factsOf(card).records : [],
    );
  };

  test("keeps each call's figures, and its jobs are named after what it was given", () => {
    expect(mapped()).toEqual([null, 500, 100]);
    expect(session.views().map(({ subject, ran }) => [subject, ran.length])).toEqual([
      ["all", 0],
      ["evens", 1],
      ["tens", 1],
      [undefined, 2],
    ]);
  });

  test("also once an edit has removed another", () => {
    const edited = openJob("skipped-call").scene().graph;
    const [, evens] = edited.jobs;
    const gone = [evens.target, evens.target - 1];
    const graph = {
      nodes: edited.nodes.filter(({ id }) => !gone.includes(id)),
      jobs: edited.jobs.filter((job) => job !== evens),
    };
    const moved = [...edited.nodes, ...edited.jobs].map(({ site }) => [site, site]);
    session.receive({ type: "run-stale", moved });
    session.receive({ type: "graph", uri: "", file: session.file, graph });
    expect(mapped()).toEqual([null, 100]);
    expect(session.views().flatMap(({ kind, ran }) => (kind === "job" ? ran.length : []))).toEqual([0, 1]);
  });
});

test("a job that a loop makes anew is drawn with its last call's figures, and its stages keep their names", async () => {
  const session = await run(openJob("fresh-jobs"));
  const { overlay } = session.scene();
  expect(cardsOf(session).map((card) => overlay.factsOf(card).records)).toEqual([30, 30, 3, null]);
  const names = overlay.jobs.map(({ stages }) => stages.map((stage) => overlay.nameOf(stage)).join());
  expect(names).toEqual(Array(3).fill("Stage 1,Stage 2"));
});

test("the cursor on a variable selects the RDD that a helper gave it", () => {
  const session = openJob("helper");
  const selectedOn = (line) => {
    session.selectAt({ file: session.file, line, column: 1 });
    return session.scene().selected.step.summary.name;
  };
  expect([6, 7].map(selectedOn)).toEqual(["large", "small"]);
});

test("a loop with a checkpoint is drawn whole, and only its stages end there", async () => {
  const session = await run(openJob("checkpointed-loop"));
  const { overlay, diagram } = session.scene();
  const shuffle = cardsOf(session).find(({ step }) => step.summary.op === "reduceByKey");
  expect(shuffle.step).toMatchObject({ label: "wide", repeats: 5 });
  expect(overlay.factsOf(shuffle).records).toBe(50);
  expect(diagram.groups.map(describeStages)).toEqual(["Stages 1–2", "Stage 3"]);

  const names = overlay.jobs.map(({ stages }) =>
    stages.filter(({ done }) => done > 0).map((stage) => overlay.nameOf(stage)),
  );
  expect(names.map(([first]) => first)).toEqual(["Round 1", "Round 2", "Round 3", "Stage 1", "Stage 2"]);
});

test("a task reports only the partitions that it wrote to, and the sizes still add up", async () => {
  const events = [];
  const session = await run(openJob("scattered"), (batch) => events.push(...batch));
  const written = events.flatMap(({ metrics }) => metrics?.shuffle ?? []);
  expect(written.map(({ targets }) => targets.length)).toEqual(Array(40).fill(1));
  expect(written.filter(({ moves }) => moves.length > 0)).toHaveLength(8);

  const { run: seen } = session.observation;
  const [{ records }] = seen.shufflesInto(session.scene().selected.step.summary.id);
  expect([records.length, records.reduce((a, b) => a + b)]).toEqual([50, 40]);
});

describe("after a run of several jobs", () => {
  let session;
  beforeAll(async () => void (session = await run(openJob("several"))));

  function pictureOfCard(name) {
    const { overlay } = sceneOf(session, "file");
    const { run } = overlay.observation;
    const [node] = overlay.nodesOf(cardsOf(session).find(({ step }) => step.summary.name === name));
    return pictureOf(node, [run.nodes.get(node.inputs[0].from)], run);
  }

  test("the whole file has the true partition counts, and one numbering of stages", () => {
    const { overlay, diagram } = sceneOf(session, "file");
    expect(cardsOf(session).filter(({ step }) => step.summary.partitions === null)).toEqual([]);
    const named = diagram.groups.map((group) =>
      overlay.stagesOf(group).map((stage) => overlay.nameOf(stage)),
    );
    expect(named).toEqual([1, 2, 3, 4, 5].map((number) => [`Stage ${number}`]));
  });

  test("a filter's boxes hold only the records that passed it", () => {
    const kept = pictureOfCard("errors").balls.filter(({ only }) => only !== "input");
    expect(kept).toMatchObject([{ key: "'error'", to: 1 }]);
  });

  test("a repartition's few balls are spread evenly", () => {
    expect(
      pictureOfCard("spread")
        .balls.map(({ to }) => to)
        .sort(),
    ).toEqual([0, 1, 2, 3, 4, 5]);
  });
});
