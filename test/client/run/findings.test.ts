import { describe, expect, test } from "vitest";
import { findingsOf } from "../../../client/run/findings";
import { eventsOf, Lineage, narrow, pageRank, runOf, wide, wordCount } from "./lineage";

const MB = 2 ** 20;
const findings = (lineage, describeTask) => findingsOf(runOf(eventsOf(lineage, describeTask)));
const located = (...args) => findings(...args).map(({ kind, site }) => `${kind} at line ${site.line}`);

describe("skew", () => {
  const shuffling =
    (records, hotKeys = []) =>
    () => ({ shuffle: { records, hotKeys } });

  test("names the call and the hot key, summed over the tasks", () => {
    const hotKeys = [{ key: '"the"', to: 1, records: 40_000 }];
    expect(findings(wordCount(), shuffling([5000, 45_000], hotKeys))).toMatchObject([
      {
        site: { line: 3 },
        message:
          'One of the 2 partitions of reduceByKey got 90% of the 100K records. About 80K have the key "the".',
      },
    ]);
  });

  test("blames no key that is only a small part of the partition", () => {
    const [finding] = findings(wordCount(), shuffling([5000, 45_000], [{ key: "x", to: 1, records: 100 }]));
    expect(finding.message).not.toContain("key");
  });

  test("is reported once for a loop", () => {
    expect(located(pageRank(5), shuffling([0, 50_000]))).toEqual(["skew at line 2", "skew at line 7"]);
  });

  test("is found as soon as the shuffle is written, and stays however the run ends", () => {
    const events = eventsOf(wordCount(), shuffling([5000, 95_000]));
    const until = (type) => events.slice(0, events.findIndex((event) => event.type === type) + 1);
    expect(findingsOf(runOf(until("task-ended")))).toEqual([]);
    for (const outcome of [undefined, "cancelled", "failed"]) {
      const run = runOf(until("stage-ended"));
      if (outcome) run.end(outcome);
      expect(findingsOf(run)).toMatchObject([{ kind: "skew", site: { line: 3 } }]);
    }
  });

  test("is not judged on one side of a join", () => {
    const lineage = new Lineage();
    const sides = [lineage.add(1, "range"), lineage.add(2, "range")];
    lineage.act(4, "count", lineage.add(3, "join", sides.map(wide)));
    const events = eventsOf(lineage, ({ id }) => ({ shuffle: { records: id ? [90_000, 0] : [0, 90_000] } }));
    const firstSide = events.slice(0, events.findIndex(({ type }) => type === "stage-ended") + 1);
    expect([firstSide, events].map((each) => findingsOf(runOf(each)))).toEqual([[], []]);
  });

  test.each([[[1, 999]], [[400_000, 900_000]]])("is not found in %j", (records) => {
    expect(findings(wordCount(), shuffling(records))).toEqual([]);
  });
});

describe("spilling", () => {
  const spilling = (writer, spilledBytes, bytes) => (stage) =>
    Boolean(stage.feeds) === writer ? { spilledBytes, [writer ? "bytesOut" : "bytesIn"]: bytes } : {};

  test.each([true, false])("points at the shuffle, whether it is being written (%s) or read", (writer) => {
    expect(located(wordCount(), spilling(writer, 100 * MB, 100 * MB))).toEqual(["spill at line 3"]);
  });

  test("points at the shuffle that spilled, of those behind a union", () => {
    const lineage = new Lineage();
    const source = lineage.add(1, "range");
    const groups = [2, 3].map((line) => narrow(lineage.add(line, "groupByKey", [wide(source)]), "union"));
    lineage.act(5, "count", lineage.add(4, "union", groups, { partitions: 4 }));
    const lastTask = (stage, partition) => (partition === 3 ? { spilledBytes: 100 * MB } : {});
    expect(located(lineage, lastTask)).toEqual(["spill at line 3"]);
  });

  test("is a lower bound in a stage that was cancelled", () => {
    const events = eventsOf(wordCount(), spilling(true, 100 * MB, 100 * MB));
    const run = runOf(events.slice(0, events.findIndex(({ type }) => type === "task-ended") + 1));
    run.end("cancelled");
    expect(findingsOf(run)).toMatchObject([
      { message: expect.stringMatching(/^At least 100 MB/), advice: expect.stringContaining("call's input") },
    ]);
  });

  test("is not heavy if it is little, or a small part of the data", () => {
    expect(findings(wordCount(), spilling(true, MB, MB))).toEqual([]);
    expect(findings(wordCount(), spilling(true, 100 * MB, 10_000 * MB))).toEqual([]);
  });
});

describe("one task doing all the work", () => {
  const slowFirstTask = (duration) => (stage, partition) =>
    stage.id === 0 && partition === 0 ? { duration, recordsIn: 1e6 } : {};

  test.each([1, 4])("points at a file that was not split, among %i", (partitions) => {
    expect(findings(wordCount({ partitions }), slowFirstTask(5000))).toMatchObject([
      { kind: "one-task", site: { line: 1 }, advice: expect.stringContaining("gzip") },
    ]);
  });

  test("is not said of a task that other workers assisted", () => {
    const events = eventsOf(wordCount({ partitions: 1 }), slowFirstTask(5000));
    for (const event of events) if (event.type === "task-ended") event.metrics.assistants = 1;
    expect(findingsOf(runOf(events))).toEqual([]);
  });

  test("points at coalesce rather than at what follows it", () => {
    const lineage = new Lineage();
    const merged = lineage.add(2, "coalesce", [narrow(lineage.add(1, "range"), "coalesce")], {
      partitions: 1,
    });
    lineage.act(4, "count", lineage.add(3, "map", [narrow(merged)], { partitions: 1 }));
    expect(located(lineage, slowFirstTask(5000))).toEqual(["one-task at line 2"]);
  });

  test.each([
    [0, 1, "Ask for more"],
    [2, 2, "gzip"],
  ])("follows partition %i of a union to its source", (slow, line, advice) => {
    const lineage = new Lineage();
    const sources = [lineage.add(1, "range"), lineage.add(2, "textFile", [], { partitions: 1 })];
    const all = lineage.add(
      3,
      "union",
      sources.map((id) => narrow(id, "union")),
      { partitions: 3 },
    );
    lineage.act(5, "count", lineage.add(4, "map", [narrow(all)], { partitions: 3 }));
    const tasks = (stage, partition) => (partition === slow ? { duration: 5000, recordsIn: 1e6 } : {});
    expect(findings(lineage, tasks)).toMatchObject([
      { site: { line }, advice: expect.stringContaining(advice) },
    ]);
  });

  test("looks behind a coalesce that merged nothing", () => {
    const lineage = new Lineage();
    const file = lineage.add(1, "textFile", [], { partitions: 1 });
    lineage.act(3, "count", lineage.add(2, "coalesce", [narrow(file, "coalesce")], { partitions: 1 }));
    expect(located(lineage, slowFirstTask(5000))).toEqual(["one-task at line 1"]);
  });

  test("is not a small job that waited for its worker to start", () => {
    expect(findings(wordCount({ partitions: 1 }), ({ id }) => (id === 0 ? { duration: 2000 } : {}))).toEqual(
      [],
    );
  });

  test("is no matter in a quick job, or on one worker", () => {
    expect(findings(wordCount({ partitions: 1 }), slowFirstTask(300))).toEqual([]);
    const [context, ...rest] = eventsOf(wordCount({ partitions: 1 }), slowFirstTask(5000));
    expect(findingsOf(runOf([{ ...context, workers: 1 }, ...rest]))).toEqual([]);
  });
});

describe("tiny tasks", () => {
  test("point at the call that set the partition count", () => {
    expect(located(wordCount({ partitions: 2000 }), () => ({ duration: 1 }))).toEqual([
      "tiny-tasks at line 1",
    ]);
  });

  test.each([
    [[2, 2000], 2, "Ask for fewer"],
    [[600, 600], 3, "coalesce after it"],
  ])("behind a union of %j point at line %i", (counts, line, advice) => {
    const lineage = new Lineage();
    const inputs = counts.map((partitions, at) =>
      narrow(lineage.add(at + 1, "range", [], { partitions }), "union"),
    );
    lineage.act(4, "count", lineage.add(3, "union", inputs, { partitions: counts[0] + counts[1] }));
    expect(findings(lineage, () => ({ duration: 1 }))).toMatchObject([
      { site: { line }, advice: expect.stringContaining(advice) },
    ]);
  });

  test("are neither few tasks, nor slow ones", () => {
    expect(findings(wordCount({ partitions: 200 }), () => ({ duration: 1 }))).toEqual([]);
    expect(findings(wordCount({ partitions: 2000 }), () => ({ duration: 500 }))).toEqual([]);
  });
});
