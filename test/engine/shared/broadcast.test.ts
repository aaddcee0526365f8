import { Worker } from "node:worker_threads";
import { expect, onTestFinished, test, vi } from "vitest";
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
