import { describe, expect, test } from "vitest";
import { findingsOf } from "../../../client/run/findings";
import { eventsOf, Lineage, narrow, pageRank, runOf, wordCount } from "./lineage";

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

  test("points at coalesce rather than at what follows it", () => {
    const lineage = new Lineage();
    const merged = lineage.add(2, "coalesce", [narrow(lineage.add(1, "range"), "coalesce")], {
      partitions: 1,
    });
    lineage.act(4, "count", lineage.add(3, "map", [narrow(merged)], { partitions: 1 }));
    expect(located(lineage, slowFirstTask(5000))).toEqual(["one-task at line 2"]);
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

  test("are neither few tasks, nor slow ones", () => {
    expect(findings(wordCount({ partitions: 200 }), () => ({ duration: 1 }))).toEqual([]);
    expect(findings(wordCount({ partitions: 2000 }), () => ({ duration: 500 }))).toEqual([]);
  });
});
