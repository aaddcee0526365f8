// Whatever is in the editor, every feature answers. How fast is for the benchmark; budgets bound it here.
import { readFileSync } from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { expect, it } from "vitest";
import { TextDocument } from "vscode-languageserver-textdocument";
import { evaluationsIn } from "../../server/analysis/labels";
import { diagnose } from "../../server/checks";
import { hintsIn } from "../../server/lsp/hints";
import { hoverAt } from "../../server/lsp/hover";
import { lensesOf } from "../../server/lsp/lenses";
import { analyseFiles, PRELUDE } from "./analysis/fixture";

/** Asks all that an editor would, and gives the labels. */
function labelsOf(text) {
  const analysis = analyseFiles({ "job.ts": text });
  const document = TextDocument.create(
    "untitled:job",
    "typescript",
    0,
    analysis.sources.get(analysis.file).text,
  );
  const calls = evaluationsIn(analysis, analysis.file);
  const end = document.positionAt(Infinity);
  diagnose(analysis);
  lensesOf(document, analysis);
  hoverAt(document, end, analysis, calls);
  return hintsIn(document, { start: document.positionAt(0), end }, calls, "all").map(({ label }) => label);
}

it.each(globSync("examples/*.ts").map((file) => [path.basename(file), readFileSync(file, "utf8")]))(
  "labels every prefix of %s",
  (_, text) => {
    const counts = Array.from(text, (_, index) => labelsOf(text.slice(0, index + 1)).length);
    expect(counts.at(-1)).toBe(Math.max(...counts));
    // A label that is there stays while the lines below it are typed.
    const afterEachStatement = counts.filter((_, index) => text[index] === ";");
    expect(afterEachStatement).toEqual(afterEachStatement.toSorted((a, b) => a - b));
  },
);

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join("");

it.each(
  Object.entries({
    "an endless loop": `let r = p; while (true) { r = r.union(r).reduceByKey(add); await r.count(); }`,
    "an endless loop that makes data": `let s = "x", l = []; for (;;) { s += s; l = [l, ...l, { s }]; }`,
    "a billion rounds": `let r = a; for (let i = 0; i < 1e9; i++) r = r.join(b, i + 1);`,
    "nested loops": `let r = p; ${times(12, (i) => `for (let i${i} = 0; i${i} < ${i % 2 ? 9 : "n"}; i${i}++) `)} r = r.join(a);`,
    "endless recursion": `const f = (r) => f(r.mapValues(same)); f(p);`,
    "mutual recursion that branches": `const f = (r, k) => (k ? g(r, k - 1).join(g(r, k - 1)) : r), g = (r, k) => f(r.union(r), k); f(p, 60);`,
    "endless construction": `class C { next = new C(); get me() { return this.me; } r = p.filter(same); } new C().me;`,
    "calls that double at each level": `const f0 = (r) => r.groupByKey(); ${times(40, (i) => `const f${i + 1} = (r) => f${i}(f${i}(r));`)} await f40(a).count();`,
    "many branches": `let r = a; ${times(200, (i) => `if (maybe()) r = r.partitionBy(n + ${i}).join(b);`)} await r.count();`,
    "a long chain": `await a${times(1000, () => ".map(([k, v]) => [k, v]).reduceByKey(add)")}.count();`,
    "a long sum": `p.map((x) => ${times(5000, () => "x + ")}1).reduce((x, y) => ${times(5000, () => "x - ")}y); ${times(5000, () => "n + ")}1;`,
    "data that holds itself": `const o = { p }; o.o = o; o.l = [o]; JSON.stringify(o); await p.fold(o, (x) => x.o); p.map(() => o.o.l[0].o.p);`,
    "variables that name each other": `p.keyBy(() => { const x = y, y = x; return x; }); const u = v, v = u; (await a.collect()).slice(0, u);`,
  }),
)("answers for %s", (_, code) => {
  expect(labelsOf(PRELUDE + code)[0]).toMatch(/^(wide|depends)/);
});

it("reports code that is too deep to parse as a syntax error", () => {
  const { syntaxErrors } = analyseFiles({ "job.ts": "[".repeat(50_000) + "]".repeat(50_000) });
  expect(syntaxErrors).toMatchObject([{ line: 1, message: expect.stringContaining("nested too deeply") }]);
  expect(labelsOf(PRELUDE)).toEqual(["wide"]);
});
