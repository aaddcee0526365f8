// Data and lineages beyond what a Map, the memory budget or the call stack can hold.
import { describe, expect, test } from "vitest";
import { errorOf, observe, ownContext, upTo } from "../rdd/support";

test("distinct holds more keys in one partition than a Map can", async () => {
  const sc = ownContext({ master: "local[1]" });
  expect(await sc.range(0, 17_000_000, 1, 1).distinct().count()).toBe(17_000_000);
});

describe("beyond the memory budget", () => {
  const memory = "1MB";

  test("a join with 99% of its records on one key spills, and is right", async () => {
    const sc = ownContext({ memory });
    const skewed = sc.range(100_000).map((n) => [n % 100 === 0 ? n : -1, n]);
    const even = sc.range(-1, 50_000).flatMap((key) => [
      [key, 1],
      [key, 2],
    ]);
    const matched = upTo(100_000).filter((n) => n % 100 !== 0 || n < 50_000);
    // Inputs that are partitioned already give no sizes to choose the smaller side by.
    for (const [left, right] of [
      [skewed, even],
      [even.partitionBy(2), skewed.partitionBy(2)],
    ]) {
      const products = left.join(right, 2).map(([, [a, b]]) => a * b);
      const { result, total } = await observe(() => products.sum());
      expect(result).toBe(3 * matched.reduce((a, b) => a + b));
      expect(total("spilledBytes")).toBeGreaterThan(0);
    }
  });

  test("a sort spills, and is still stable", async () => {
    const sorted = ownContext({ memory })
      .range(100_000)
      .sortBy((n) => `key ${n % 10}`, false, 2);
    const { result, total } = await observe(() => sorted.collect());
    expect(result.join()).toBe(
      upTo(100_000)
        .sort((a, b) => (b % 10) - (a % 10))
        .join(),
    );
    expect(total("spilledBytes")).toBeGreaterThan(0);
  });

  test("groups spill, and keep their order", async () => {
    const groups = ownContext({ memory })
      .range(100_000)
      .groupBy((n) => n % 25_000);
    const steps = groups.map(([key, values]) => values.map((n) => n - key).join()).distinct();
    const { result, total } = await observe(() => steps.collect());
    expect(result).toEqual(["0,25000,50000,75000"]);
    expect(total("spilledBytes")).toBeGreaterThan(0);
  });

  test("one group that cannot fit is an error that names its key and reduceByKey", async () => {
    const pairs = ownContext({ memory })
      .range(8000)
      .map((n) => [n % 100 ? "hot" : n, String(n).padEnd(10_000)]);
    expect((await errorOf(() => pairs.groupByKey().count())).message).toMatch(/key 'hot' .* reduceByKey/);
  });
});

test("a result beyond maxResultSize is an error, from one partition or from their sum", async () => {
  const sc = ownContext({ maxResultSize: "1MB" });
  await expect(sc.range(0, 1e15, 1, 1).collect()).rejects.toThrow("larger than maxResultSize (1 MB");
  const lines = sc.range(0, 3000, 1, 30).map((n) => String(n).padEnd(1000));
  await expect(lines.collect()).rejects.toThrow("larger than maxResultSize");

  const lengths = [];
  for await (const line of lines.toLocalIterator()) lengths.push(line.length);
  expect(lengths).toHaveLength(3000);
});

describe("a deep lineage", () => {
  test("of 10,000 maps", async () => {
    let rdd = ownContext().range(0, 3, 1, 1);
    const increment = (n) => n + 1;
    for (let step = 0; step < 10_000; step++) rdd = rdd.map(increment);
    expect(await rdd.collect()).toEqual([10_000, 10_001, 10_002]);
    expect(rdd.toDebugString().split("\n")).toHaveLength(10_001);
  });

  test("of 1,000 unions", async () => {
    const sc = ownContext();
    const all = upTo(1000).reduce((rdd, n) => rdd.union(sc.parallelize([n], 1)), sc.emptyRDD());
    expect(await all.collect()).toEqual(upTo(1000));
  });

  test("of 200 shuffles", async () => {
    let rdd = ownContext().parallelize([[0, 1]], 1);
    for (let step = 0; step < 200; step++) rdd = rdd.map(([key, n]) => [key + 1, n]).partitionBy(1);
    expect(await rdd.collect()).toEqual([[200, 1]]);
  });

  test("that reaches its source by 2^40 paths", async () => {
    let rdd = ownContext()
      .parallelize([[0, 1]], 1)
      .partitionBy(1);
    for (let step = 0; step < 40; step++)
      rdd = rdd
        .join(rdd)
        .mapValues(([a, b]) => a + b)
        .cache();
    expect(await rdd.collect()).toEqual([[0, 2 ** 40]]);
  });
});
