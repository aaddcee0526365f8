// The panel's model between the real analyser and the real engine, whose graphs it has to match up.
import { fork } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { expect, test } from "vitest";
import { Session } from "../../../client/webview/model/session";
import { analyse } from "../../../server/analysis";

test.each(["join-copartitioned", "pagerank"])("a run of %s fills in the predicted diagram", async (name) => {
  const file = path.resolve("examples", `${name}.ts`);
  const session = new Session(() => {});
  const cards = () => session.scene().layout.cards.map(({ card }) => card);
  const drawing = () =>
    session
      .scene()
      .layout.cards.map(({ card: { key, step }, x, y }) => [key, step.summary.name, step.label, x, y]);
  session.receive({ type: "graph", uri: "", file, graph: analyse([file])[0].graph });
  const predicted = drawing();

  session.receive({ type: "run-started" });
  const job = fork("dist/cli/main.cjs", ["run", file], {
    execArgv: [],
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  job.on("message", (events) => session.receive({ type: "events", events }));
  expect(await once(job, "close")).toEqual([0, null]);
  session.receive({ type: "run-ended", outcome: "done" });
  session.showView(session.views()[0].key);

  const { overlay, diagram } = session.scene();
  expect(drawing()).toEqual(predicted);
  expect(cards().filter((card) => !card.step.job && !overlay.factsOf(card).records)).toEqual([]);
  expect(new Set(diagram.groups.map((group) => overlay.progressOf(group).status))).toEqual(new Set(["done"]));
  expect(overlay.observation.findings()).toEqual([]);
});
