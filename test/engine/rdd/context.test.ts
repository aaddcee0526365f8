import { availableParallelism } from "node:os";
import { Context } from "stagelight";
import { describe, expect, test } from "vitest";
import { errorOf, observe, ownContext, upTo } from "./support";

describe("options", () => {
  test.each([
    [undefined, availableParallelism()],
    ["local", 1],
    ["local[3]", 3],
  ])("the master %s has %i workers", (master, workers) =>
    expect(ownContext({ master }).defaultParallelism).toBe(workers),
  );

  test.each([
    ["512MB", 2 ** 29],
    ["1.5 gb", 1.5 * 2 ** 30],
    ["64m", 2 ** 26],
    ["1GiB", 2 ** 30],
    [1e8, 1e8],
  ])("the memory %s is %i bytes", async (memory, bytes) => {
    const { events } = await observe(() => ownContext({ memory }));
    expect(events).toContainEqual(expect.objectContaining({ type: "context-started", memory: bytes }));
  });

  test.each([
    ["local[2]", 'takes options such as { master: "local[4]" }'],
    [{ appName: "x" }, "has no option appName"],
    [{ master: "local[0]" }, "N from 1 to"],
    [{ master: 4 }, "master should be a string"],
    [{ memory: "512" }, "a size with a unit"],
    [{ memory: 512 }, "a size with a unit"],
    [{ maxResultSize: "lots" }, "maxResultSize should be a size"],
  ])("%o is refused", (options, message) => expect(() => new Context(options)).toThrow(message));
});

describe("several actions at once", () => {
  test("each gets its own result, and one's failure is its own", async () => {
    const sums = ownContext()
      .range(100)
      .keyBy((n) => n % 10)
      .reduceByKey((a, b) => a + b, 4);
    const failing = errorOf(() => sums.map(() => JSON.parse("{")).count());
    const results = await Promise.all(upTo(10).map((key) => sums.lookup(key)));
    expect(results).toEqual(upTo(10).map((key) => [450 + 10 * key]));
    expect(await failing).toBeInstanceOf(SyntaxError);
  });

  test("they share a shuffle, a cache, a checkpoint and a sort's ranges", async () => {
    const random = ownContext().range(0, 50, 1, 4).map(Math.random);
    const shared = [random.repartition(3), random.map(Number).cache(), random.map(Number).checkpoint()];
    for (const rdd of [...shared, random.sortBy(Number).zipWithIndex()]) {
      const [first, ...others] = await Promise.all(upTo(4).map(() => rdd.collect()));
      expect(others).toEqual([first, first, first]);
    }
  });

  test("an action's arguments are copied at its call", async () => {
    const limit = { least: 0 };
    const numbers = ownContext().range(10);
    const counts = [2, 7].map((least) => {
      limit.least = least;
      return numbers.aggregate(
        0,
        (count, n) => count + Number(n >= limit.least),
        (a, b) => a + b,
      );
    });
    expect(await Promise.all(counts)).toEqual([8, 3]);
  });
});

describe("ending", () => {
  test("an action that starts just after cancelAllJobs is not cancelled with the others", async () => {
    const sc = ownContext();
    const indexed = sc
      .range(100)
      .sortBy((n) => -n)
      .zipWithIndex();
    const cancelled = errorOf(() => indexed.count());
    await new Promise(setImmediate);
    sc.cancelAllJobs();
    expect(await indexed.first()).toEqual([99, 0]);
    expect((await cancelled).name).toBe("CancelledError");
  });

  test("stop cancels running actions, refuses new ones, and may be called again", async () => {
    const sc = ownContext();
    const running = errorOf(() => sc.range(10).count());
    await sc.stop();
    await sc.stop();
    expect((await running).message).toContain("its Context was stopped");
    await expect(sc.range(10).take(0)).rejects.toThrow("has been stopped");
  });
});

test("two contexts work side by side, but share nothing", async () => {
  const [one, other] = [ownContext(), ownContext()];
  expect(await Promise.all([one.range(3).count(), other.range(4).count()])).toEqual([3, 4]);
  const [total, table] = [other.accumulator(0), other.broadcast([1])];
  expect(() => one.range(3).union(other.range(3))).toThrow("an RDD of another Context");
  await expect(one.range(3).foreach((n) => total.add(n))).rejects.toThrow("accumulator belongs to another");
  await expect(
    one
      .range(3)
      .map(() => table.value)
      .count(),
  ).rejects.toThrow("broadcast belongs to another");
});
