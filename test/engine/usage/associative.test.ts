import { expect, test } from "vitest";
import { isAssociative } from "../../../engine/usage/associative";

const judge = (source: string, globals: object = globalThis) =>
  isAssociative({ source, resolve: ([name]) => (name in globals ? "global" : undefined) });

test.each([
  "(a, b) => a + b",
  "function (a, b) { return b + a; }",
  "(a) => a",
  "(_, b) => b",
  "(a, b) => Math.max(a, b)",
  "(a, b) => [a[0] + b[0], Math.min(b[1], a[1])]",
  "([sum, n], [more, m]) => [sum + more, n + m]",
  "({ name, n }, b) => ({ name, n: n + b.n })",
  "(a, b) => ({ cents: { most: Math.max(a.cents.most, b.cents.most) } })",
])("%s is associative", (source) => expect(judge(source)).toBe(true));

test.each([
  "(a) => a + 1",
  "(a, b) => a + a",
  "(a, b) => a - b",
  "(a, b) => (a + b) / 2",
  "(a, b) => a + b.n",
  "(a, b) => a.n + b.n",
  "(a, b) => [a, b]",
  "(a, b) => [a[1] + b[1], a[0] + b[0]]",
  "(a, b) => [...a, b]",
  "(a, b) => ({ n: a.n + 1 })",
  "(a, b) => ({ [name]: a[other] + b[other] })",
  "(a, b) => ({ ...b, n: a.n + b.n, m: a.n })",
  "(a, b) => Math.max(a, b, 0) + 1",
  "(a, b) => Math.max(a)",
  "(a, b) => { a *= 2; return a + b; }",
  "(a, b = 1) => a + b",
  "(a, b) => { return; }",
  "async (a, b) => a + b",
])("%s is not known to be", (source) => expect(judge(source)).toBe(false));

test("a variable of the program's own that is called Math is not trusted", () => {
  expect(judge("(a, b) => Math.max(a, b)", {})).toBe(false);
});
