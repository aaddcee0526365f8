// A memo that only a run can check has a limit on its entries.
import { expect, test } from "vitest";
import { ownContext } from "../rdd/support";

test("a memo is compared up to 12 million entries, and refused beyond them", async () => {
  const sc = ownContext({ master: "local[1]" });
  const cache = new Map();
  const twice = (row) => 2 * row.n;
  const f = (row) => {
    if (cache.size > 1000) cache.clear();
    if (!cache.has(row.id)) cache.set(row.id, twice(row));
    return cache.get(row.id);
  };
  const count = (from, to) =>
    sc
      .range(from, to)
      .map((id) => ({ id, n: id }))
      .map(f)
      .count();
  expect(await count(0, 12_000_000)).toBe(12_000_000);
  await expect(count(-1, 0)).rejects.toThrow("only 12,000,000 entries");
}, 300_000);
