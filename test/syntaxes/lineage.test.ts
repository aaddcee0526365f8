import { createRegistry } from "vscode-tmgrammar-test/dist/common/index.js";
import { expect, test } from "vitest";

const SCOPE = "text.stagelight-lineage";
const registry = createRegistry([{ path: "syntaxes/lineage.tmLanguage.json", scopeName: SCOPE }]);
const grammar = (await registry.loadGrammar(SCOPE))!;

/** The coloured parts of a line, each as `role: text`. A role is the last word of a scope before the language. */
function colours(line: string) {
  return grammar
    .tokenizeLine(line, null)
    .tokens.filter(({ scopes }) => scopes.length > 1)
    .map(
      (token) => `${token.scopes.at(-1)!.split(".").at(-2)}: ${line.slice(token.startIndex, token.endIndex)}`,
    );
}

test.each([
  [
    '(4) reduceByKey "counts" [3] wide, hash, cached at job.ts:9',
    [
      "partitions: (4)",
      "operator: reduceByKey",
      'name: "counts"',
      "id: [3]",
      "wide: wide",
      "partitioner: hash",
      "modifier: cached",
      "site: at job.ts:9",
    ],
  ],
  [
    " +-(2) map [2] narrow at job.ts:8",
    ["tree:  +-", "partitions: (2)", "operator: map", "id: [2]", "narrow: narrow", "site: at job.ts:8"],
  ],
  ["    |  textFile [0] at job.ts:6", ["tree:     |", "operator: textFile", "id: [0]", "site: at job.ts:6"]],
  ["(?) join [7] depends", ["partitions: (?)", "operator: join", "id: [7]", "depends: depends"]],
])("colours %s", (line, expected) => {
  expect(colours(line)).toEqual(expected);
});

test("takes no word of a name or a file for a label", () => {
  expect(colours('(1) map "wide \\" [9]" [2] narrow at wide.ts:8')).toEqual([
    "partitions: (1)",
    "operator: map",
    'name: "wide \\" [9]"',
    "id: [2]",
    "narrow: narrow",
    "site: at wide.ts:8",
  ]);
});

test("colours the lines around a run, but not its result", () => {
  expect(colours("✔ count at job.ts:3 took 5 ms: 10")).toEqual(["done: ✔ count at job.ts:3 took 5 ms"]);
  expect(colours("✘ Failed after 1.2 s")).toEqual(["failed: ✘ Failed after 1.2 s"]);
});

test.each(["a wide and narrow road", "counts [3] wide", "[ [ 'hash', 1 ] ]"])("leaves %s plain", (line) => {
  expect(colours(line)).toEqual([]);
});
