// A write to state that no field shows is refused like any other lost write.
import _, { uniqueId } from "lodash";
import { describe, expect, it } from "vitest";
import { sharedContext } from "../rdd/support";

const sc = sharedContext();
const run = (f, ...records) => sc.parallelize(records, 1).map(f).collect();

describe("a captured decoder", () => {
  const [LEAD, TRAIL] = [Uint8Array.of(0xc3), Uint8Array.of(0xa9)];

  it.each([false, true])("may stream within a partition, but not past its end (fatal: %s)", async (fatal) => {
    const decoder = new TextDecoder("utf-8", { fatal });
    const decode = (bytes) => decoder.decode(bytes, { stream: true });
    expect(await run(decode, LEAD, TRAIL)).toEqual(["", "é"]);
    await expect(run(decode, LEAD)).rejects.toThrow("A task changed `TextDecoder`");
  });

  it("is refused if the driver has left bytes in it", () => {
    const decoder = new TextDecoder();
    decoder.decode(LEAD, { stream: true });
    expect(() => run((bytes) => decoder.decode(bytes), TRAIL)).toThrow("in the middle of a stream");
  });
});

it.each([
  ["an empty array", []],
  ["a map", new Map()],
])("a field that a helper adds to %s is lost", async (_name, counts) => {
  const count = (all, word) => (all[word] = (all[word] ?? 0) + 1);
  await expect(run((word) => count(counts, word), "a")).rejects.toThrow("A task changed `counts`");
});

const KEY = Symbol("key");
it.each([
  ["a named field of a filled array", [1, 2], "a"],
  ["a new field that a symbol names", {}, KEY],
  ["such a field that it had", { [KEY]: 1 }, KEY],
  ["a field that is not enumerable", Object.defineProperty({}, "a", { value: 1, writable: true }), "a"],
])("a helper's write to %s is lost, and its read is not", async (_name, counts, key) => {
  const count = (all, name) => (all[name] = (all[name] ?? 0) + 1);
  await expect(run(() => count(counts, key), 1)).rejects.toThrow("A task changed `counts`");
  expect(await run(() => counts[key], 1)).toEqual([counts[key]]);
});

it("lodash's counter is refused, and a function of the user's with its name is not", async () => {
  expect(() => run(() => _.uniqueId(), 1)).toThrow(/`uniqueId` counts its calls.*zipWithIndex/);
  expect(() => run(() => uniqueId(), 1)).toThrow("`uniqueId` counts its calls");
  const own = { uniqueId: (n) => `id${n}` };
  expect(await run((n) => own.uniqueId(n), 1)).toEqual(["id1"]);
});
