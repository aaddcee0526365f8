// A memo that only a run can check has a limit on its entries.
import _ from "lodash";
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

test("a memo that reads only its key may go past them, though a package fills it", async () => {
  const sc = ownContext({ master: "local[1]" });
  const cache = new Map();
  const f = (n) => {
    if (cache.size > 1000) cache.clear();
    if (!cache.has(n)) cache.set(n, _.add(n, n));
    return cache.get(n);
  };
  expect(await sc.range(12_100_000).map(f).count()).toBe(12_100_000);
}, 300_000);
