import path from "node:path";
import { expect, test } from "vitest";
import { looksHalfTyped } from "../../../client/extension/half-typed";
import { analyse } from "../../../server/analysis";

function graphWith(call) {
  const text = `import { Context } from "stagelight";
const pairs = new Context().range(0, 9).keyBy(String)${call}
  .reduceByKey((a, b) => a + b);
await pairs.count();`;
  const file = path.resolve("job.ts");
  return analyse([file], { unsavedText: (each) => (each === file ? text : undefined) })[0].graph;
}

test.each([".", ".f", ".filter", ".filter(`"])("a chain that %s breaks is half-typed", (call) => {
  expect(looksHalfTyped(graphWith(""), graphWith(call))).toBe(true);
});

test("a call that is added or replaced is not", () => {
  expect(looksHalfTyped(graphWith(""), graphWith(".filter()"))).toBe(false);
  expect(looksHalfTyped(graphWith(".mapValues(Number)"), graphWith(".map((pair) => pair)"))).toBe(false);
});
