import fs from "node:fs";
import { expect, test } from "vitest";
import { project } from "./project";

/** The first line of `body` is line 2 of the job. */
const job = (...body: string[]) =>
  [
    'import { Context, RDD } from "stagelight"; const sc = new Context({ master: "local[1]" });',
    ...body,
  ].join("\n");

/** The lines of the table below its header. */
const rowsOf = (stdout: string) =>
  stdout
    .split(/─\n/)[1]
    ?.trim()
    .split(/\s*\n\s*/);

test("a peek may print an accumulator that a left-out action adds to, but not use it", async () => {
  const { stagelight } = project({
    "job.ts": job(
      "const total = sc.accumulator(0);",
      "await sc.range(4).foreach((n) => total.add(n));",
      "console.log(total.value);",
      "sc.range(2);",
      "const sum = total.value;",
      "sc.range(2).map((n) => n / sum);",
    ),
  });
  expect(rowsOf((await stagelight("peek", "job.ts:5")).stdout)).toEqual(["0", "1", "2 records"]);
  const { code, stderr } = await stagelight("peek", "job.ts:7");
  expect(code).toBe(1);
  expect(stderr).toMatch(
    /needs foreach at job\.ts:3 first, since the program reads an accumulator[^]*job\.ts:6/,
  );
});

test.each([
  ["a timer", "job.ts:2", "setTimeout(() => sc.range(2).map((n) => n + 5), 1);"],
  [
    "a function whose failure would exit",
    "job.ts:2",
    "async function main() { await sc.range(1).count(); sc.range(5, 7); }\nmain().catch(() => process.exit(3));",
  ],
  [
    "the middle of two actions",
    "job.ts:3",
    "const a = sc.range(5, 7).sortBy((n) => n);\nawait Promise.all([a.count(), a.map((n) => n).first()]);",
  ],
  [
    "a source of the user's own",
    "job.ts:3",
    "class Own extends RDD<number> { partitions = [{ index: 0 }]; *compute() { yield* [5, 6]; } }\nconst own = new Own(sc);\nawait sc.stop();",
  ],
  ["a call chosen by its column", "job.ts:2:4", "sc.range(5, 7).map(String).filter(() => false);"],
  ["a line that only names it", "job.ts:2", "const five = sc\n  .range(2)\n  .map((n) => n + 5);"],
  ["a call that the analyser cannot follow", "job.ts:2", 'eval("(x) => x")(sc).range(5, 7);'],
])("a peek finds its RDD in %s", async (_, place, body) => {
  const { code, stdout, stderr } = await project({ "job.ts": job(body) }).stagelight("peek", place);
  expect({ code, stderr, rows: rowsOf(stdout) }).toEqual({
    code: 0,
    stderr: "",
    rows: ["5", "6", "2 records"],
  });
});

test("a peek at a module runs the job that imports it, in CommonJS too", async () => {
  const { stagelight } = project({
    "double.cjs": "exports.double = (rdd) => rdd.map((n) => 2 * n);",
    "job.cjs":
      'const { Context } = require("stagelight");\nrequire("./double.cjs").double(new Context().range(Number(process.argv[2])));',
  });
  const { stdout } = await stagelight("peek", "double.cjs:1", "--job", "job.cjs", "--", "2");
  expect(rowsOf(stdout)).toEqual(["0", "2", "2 records"]);
});

test("a peek saves no malformed records, and reports a line that is never reached and a failing callback", async () => {
  const { stagelight, at } = project({
    "in.jsonl": "1\n{\n2\n",
    "job.ts": job(
      'const numbers = sc.jsonFile("in.jsonl", { onMalformed: { saveTo: "bad" } });',
      "if (process.argv[9]) numbers.map(String);",
      "numbers.map((n: any) => n.a.b);",
    ),
  });
  expect(rowsOf((await stagelight("peek", "job.ts:2")).stdout)).toEqual(["1", "2", "2 records"]);
  expect(fs.existsSync(at("bad"))).toBe(false);
  expect(await stagelight("peek", "job.ts:3")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("The program ended without making an RDD at job.ts:3."),
  });
  expect(await stagelight("peek", "job.ts:4")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^TypeError: .*\n +at job\.ts:4/),
  });
});

test("a process that the program starts saves nothing for a peek, and visits no record", async () => {
  const { stagelight, at } = project({
    "other.ts": job(
      'import fs from "node:fs";',
      'const actions = [sc.range(2).saveAsTextFile("out"), sc.range(2).foreach(() => fs.writeFileSync("seen", ""))];',
      "for (const { reason } of await Promise.allSettled(actions)) console.error(reason?.message);",
    ),
    "job.ts": job(
      'import { fork } from "node:child_process";',
      'await new Promise((resolve) => fork("other.ts").on("exit", resolve));',
      "sc.range(2);",
    ),
  });
  const written = () => ["out", "seen"].filter((name) => fs.existsSync(at(name)));
  expect((await stagelight("peek", "job.ts:4")).stderr).toMatch(
    /needs the save to out first[^]*needs foreach first/,
  );
  expect(written()).toEqual([]);
  await stagelight("run", "job.ts");
  expect(written()).toEqual(["out", "seen"]);
});

test("a peek at a saved folder tells the format by its files", async () => {
  const { stagelight } = project({
    "job.ts": job(
      "const rows = sc.range(30).map((n) => ({ id: BigInt(n), tags: [`t${n}`] }));",
      'await rows.saveAsParquetFile("table");',
      'await rows.map(({ tags }) => ({ tags })).saveAsJsonFile("lines", { compression: "gzip" });',
    ),
  });
  await stagelight("run", "job.ts");
  expect((await stagelight("peek", "table")).stdout).toMatch(
    /2 columns, 30 rows\n\n {2}id: bigint[^]*\[ 't19' \]\nThe first 20/,
  );
  expect((await stagelight("peek", "lines")).stdout).toContain("tags: string[]");
  expect(await stagelight("peek", "none.csv")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("No file"),
  });
});

test.each([
  [
    "a loop",
    "let r = sc.range(3); for (let i = 0; i < 3; i++) r = r.map((n) => n + 10);",
    "await r.collect();",
  ],
  [
    "a helper",
    "const scale = (k) => sc.range(3).map((n) => n * k); const a = scale(1);",
    "const b = scale(100);",
  ],
])("a peek does not show the first RDD of %s for a line that uses a later one", async (_, ...lines) => {
  const { code, stdout, stderr } = await project({ "job.ts": job(...lines) }).stagelight("peek", "job.ts:3");
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr).toContain("add show()");
});
