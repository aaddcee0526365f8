import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { sharedContext, sorted, temporaryFolder } from "./support";

const sc = sharedContext();
const add = (a, b) => a + b;
const one = sc.parallelize([["a", 1]], 2);

describe.each([
  { kind: "no partitions", empty: sc.emptyRDD() },
  { kind: "empty partitions", empty: sc.parallelize([], 3) },
])("an RDD with $kind", ({ empty }) => {
  test.each([
    ["map", String],
    ["mapAsync", String],
    ["sample", true, 2],
    ["distinct"],
    ["distinct", 2],
    ["groupBy", String],
    ["sortBy", String],
    ["sortBy", String, true, 3],
    ["sortByKey"],
    ["coalesce", 2],
    ["repartition", 2],
    ["zipWithIndex"],
    ["zipWithUniqueId"],
    ["pipe", ["cat"]],
    ["partitionBy", 2],
    ["reduceByKey", add],
    ["groupByKey"],
    ["cache"],
  ])("stays empty through %s", async (method, ...args) => {
    const result = empty.filter(Boolean)[method](...args);
    expect(await result.collect()).toEqual([]);
    expect(await result.lookup("a")).toEqual([]);
    expect(await result.fullOuterJoin(one).collect()).toEqual([["a", [undefined, 1]]]);
  });

  test.each([
    ["union", 1, 1],
    ["cartesian", 0, 0],
    ["intersection", 0, 0],
    ["subtract", 0, 1],
    ["subtractByKey", 0, 1],
    ["join", 0, 0],
    ["leftOuterJoin", 0, 1],
    ["rightOuterJoin", 1, 0],
    ["cogroup", 1, 1],
  ])("can be either side of %s", async (method, asLeft, asRight) => {
    const results = [empty[method](one), one[method](empty), empty[method](empty)];
    expect(await Promise.all(results.map((rdd) => rdd.count()))).toEqual([asLeft, asRight, 0]);
    expect(await sc.union(results).repartition(2).count()).toBe(asLeft + asRight);
  });

  test("can be zipped and checkpointed", async () => {
    expect(await empty.zip(empty).checkpoint().count()).toBe(0);
  });

  test("gives neutral results", async () => {
    const lists = [
      empty.take(1),
      empty.top(1),
      empty.takeSample(true, 1),
      empty.countByKey(),
      empty.collectAsMap(),
    ];
    expect((await Promise.all(lists)).flatMap(sorted)).toEqual([]);
    const totals = [empty.count(), empty.sum(), empty.fold(0, add), empty.countApproxDistinct()];
    expect(await Promise.all(totals)).toEqual([0, 0, 0, 0]);
    expect([await empty.isEmpty(), await empty.histogram([0, 1])]).toEqual([true, [0]]);
    expect(await empty.stats()).toMatchObject({
      count: 0,
      mean: NaN,
      stdev: NaN,
      min: Infinity,
      max: -Infinity,
    });
    expect(await empty.toLocalIterator().next()).toEqual({ done: true, value: undefined });
  });

  test.each([["first"], ["min"], ["max"], ["reduce", add], ["treeReduce", add], ["histogram", 2]])(
    "has no %s",
    async (action, ...args) => {
      await expect(empty[action](...args)).rejects.toThrow(new RegExp(`^${action} .* empty`));
    },
  );

  test.each(["Text", "Json", "Csv", "Parquet"])("can be saved as %s and read back", async (format) => {
    const folder = path.join(temporaryFolder(), "out");
    await empty[`saveAs${format}File`](folder);
    expect(fs.readdirSync(folder)).toContain("_SUCCESS");
    expect(await sc[`${format.toLowerCase()}File`](folder).count()).toBe(0);
  });
});
