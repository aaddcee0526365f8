import fc from "fast-check";
import { expect, test } from "vitest";
import { compareKeys, desc } from "../../../engine/records/order";
import { sortedOrder } from "../../../engine/records/sort-order";
import { upTo } from "../rdd/support";
import { anyNumber, anyText } from "./values";

test.each([
  { kind: "numbers", rising: [undefined, null, -Infinity, -1, 0.5, 2n, 10, Infinity, NaN] },
  { kind: "strings, by code unit", rising: [null, "", "\0", "10", "9", "Z", "a", "ab", "é", "😀", "\uffff"] },
  { kind: "booleans", rising: [false, true] },
  { kind: "dates", rising: [new Date(-1), new Date(9), new Date(10)] },
  { kind: "bytes", rising: [Uint8Array.of(), Uint8Array.of(9, 9), Buffer.of(10)] },
  { kind: "arrays", rising: [[], [null], [2], [2, "a"], [2, "b"], [10]] },
  {
    kind: "reversed fields",
    rising: [
      [1, desc("b")],
      [1, desc("a")],
      [1, desc(null)],
      [2, desc("z")],
    ],
  },
])("$kind have one order", ({ rising }) => {
  const signs = rising.map((a) => rising.map((b) => Math.sign(compareKeys(a, b)) + 0));
  expect(signs).toEqual(rising.map((_, a) => rising.map((_, b) => Math.sign(a - b))));
});

test.each([
  [1, "1"],
  [new Date(0), 0],
  [[1], 1],
  [{}, {}],
  [true, 1],
  [desc(1), 1],
])("%o and %o cannot be ordered", (a, b) => expect(() => compareKeys(a, b)).toThrow("cannot be ordered"));

const fewTexts = fc.string({ unit: fc.constantFrom("\0", "a", "é", "š"), maxLength: 6 });

test.each(
  Object.entries({
    numbers: anyNumber,
    "numbers that differ in their last bits": fc
      .integer({ min: -50, max: 50 })
      .map((n) => Math.sign(n) + n * 2 ** -45),
    text: anyText,
    "text with ties": fewTexts,
    "text with a long prefix": fewTexts.map((text) => "p".repeat(300) + text),
    dates: fc.date(),
    "optional numbers": fc.option(anyNumber),
    tuples: fc.tuple(fc.nat(3), fewTexts),
    "tuples with a reversed start": fc.tuple(fewTexts.map(desc), anyNumber),
    "arrays of any length": fc.array(fc.nat(2), { maxLength: 3 }),
    "reversed numbers": anyNumber.map(desc),
  }),
)("the radix sort of %s is the stable sort by comparison", (_, key) => {
  for (const count of [0, 7, 90, 3000]) {
    const keys = fc.sample(key, { seed: count, numRuns: count });
    for (const sign of [1, -1]) {
      const expected = upTo(count).sort((a, b) => sign * compareKeys(keys[a], keys[b]));
      expect(sortedOrder(keys, sign > 0).join()).toBe(expected.join());
    }
  }
});
