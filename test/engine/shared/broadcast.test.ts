import { Worker } from "node:worker_threads";
import { taskContext } from "stagelight";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ownContext, sharedContext, upTo } from "../rdd/support";

const sc = sharedContext();

test("tasks read the value as it was at the call, with its classes and functions", async () => {
  class Rate {
    constructor(public factor: number) {}
    apply(amount) {
      return amount * this.factor;
    }
  }
  const rates = new Map([["EUR", new Rate(2)]]);
  const inner = sc.broadcast(rates);
  const outer = sc.broadcast({ convert: (amount) => inner.value.get("EUR").apply(amount) });
  rates.get("EUR").factor = 3;
  expect(inner.value).toBe(rates);
  expect(
    await sc
      .range(3)
      .map((n) => outer.value.convert(n))
      .collect(),
  ).toEqual([0, 2, 4]);
});

test("a task that changes it fails, and later tasks see it whole", async () => {
  const table = sc.broadcast({ list: [3, 1, 2] });
  const one = sc.range(1);
  const sortInPlace = (list) => list.sort();
  for (const change of [() => sortInPlace(table.value.list), () => (table.value = { list: [] })]) {
    await expect(async () => one.map(change).collect()).rejects.toThrow(/chang|assign|writ/);
  }
  await expect(one.foreach(() => table.unpersist())).rejects.toThrow("Only the driver");
  expect(
    await sc
      .range(2)
      .flatMap(() => table.value.list)
      .collect(),
  ).toEqual([3, 1, 2, 3, 1, 2]);
});

test("it is sent once to each worker, and again only after unpersist", async () => {
  const size = 1_000_000;
  const posts = vi.spyOn(Worker.prototype, "postMessage");
  onTestFinished(() => posts.mockRestore());
  const copiesSent = () => posts.mock.calls.filter(([message]) => bytesIn(message) >= size).length;

  const context = ownContext({ master: "local[1]" });
  const table = context.broadcast(new Uint8Array(size).fill(1));
  const use = (round) =>
    context
      .range(0, 4, 1, 4)
      .map((n) => round + table.value[n])
      .repartition(2)
      .sum();
  expect(await use(0)).toBe(4);
  // More jobs without it than a worker remembers.
  for (const round of upTo(20)) await context.range(round).count();
  expect([await use(1), copiesSent()]).toEqual([8, 1]);
  table.unpersist();
  await context.range(1).count();
  expect([await use(2), copiesSent()]).toEqual([12, 2]);
});

/** Shared memory is not copied, and so does not count. */
function bytesIn(value): number {
  if (ArrayBuffer.isView(value)) return value.buffer instanceof SharedArrayBuffer ? 0 : value.byteLength;
  if (typeof value !== "object" || value === null) return 0;
  return Object.values(value).reduce((sum, part) => sum + bytesIn(part), 0);
}

describe("a write through an alias to the far end of a large table", () => {
  const SIZE = 200_000;
  const rows = () => new Map(upTo(SIZE).map((key) => [key, { hits: 0 }]));
  const hit = (row) => row.hits++;

  test.each([0, 17, 39])("fails the job, each time, when only partition %i makes it", async (culprit) => {
    const table = sc.broadcast(rows());
    const sums = sc
      .range(0, 40, 1, 40)
      .map((n) => [n % 2, n === culprit ? hit(table.value.get(SIZE - 1)) : 0])
      .reduceByKey((a, b) => a + b);
    await expect(sums.collect()).rejects.toThrow("A task changed a broadcast");
    await expect(sums.collect()).rejects.toThrow("A task changed a broadcast");
    expect(
      await sc
        .range(4)
        .map(() => table.value.get(SIZE - 1).hits)
        .sum(),
    ).toBe(0);
  });

  test("is not hidden by a later task that fails once, or by another job", async () => {
    const context = ownContext({ master: "local[1]" });
    const table = rows();
    const numbers = context.range(0, 8, 1, 8);
    const flaky = numbers.foreach((n) => {
      if (n === 2) hit(table.get(SIZE - 1));
      if (n === 3 && taskContext().attempt === 0) throw new Error("once");
    });
    await expect(flaky).rejects.toThrow("A task changed `table`");
    const writing = numbers.foreach((n) => n === 5 && hit(table.get(SIZE - 1)));
    const reading = numbers.map((n) => table.get(n).hits + 1).sum();
    await expect(writing).rejects.toThrow("A task changed `table`");
    expect(await reading).toBe(8);
  });
});
