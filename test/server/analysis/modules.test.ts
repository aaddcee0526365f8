import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { summarise } from "../../../engine/plan/report";
import { analyse } from "../../../server/analysis";
import { analyseFiles, expectLabels, expectLabelsIn, PRELUDE } from "./fixture";

it("follows renamed, default, namespace and re-exported imports", () => {
  expectLabels(
    `import spread, { total as sum, all } from "./index.js";
     import * as index from "./index";
     sum(spread(a)).groupByKey(index.PARTS)«narrow».groupByKey(all.PARTS)«narrow»;
     const { PARTS } = await import("./steps.mjs");
     new index.Engine().range(0, 9, 1, PARTS).groupByKey()«wide».groupByKey(6)«narrow»;`,
    {
      "index.ts": `export * from "./steps.mjs"; export * as all from "./steps.mjs";
        export { default } from "./steps.mjs"; export { Context as Engine } from "stagelight";`,
      "steps.mts": `export const PARTS = 6;
        export default function (rdd) { return rdd.partitionBy(PARTS)«wide»; }
        const total = (rdd) => rdd.reduceByKey((x) => x)«narrow»; export { total };`,
    },
  );
});

it("sees an export change, and survives a cycle", () => {
  expectLabels(
    `import { parts, grow } from "./one"; const x = a.partitionBy(parts)«wide»; grow(); x.groupByKey(parts)«wide»;`,
    {
      "one.ts": `import { twice } from "./two"; export let parts = 2; export function grow() { parts = twice(); }`,
      "two.ts": `import { parts } from "./one"; export const twice = () => parts * 2;`,
    },
  );
});

it("follows CommonJS, and reads JSDoc", () => {
  expectLabelsIn({
    "job.cjs": `const { Context } = require("stagelight"), { spread } = require("./steps"), total = require("./total.cjs");
      total(spread(new Context().range(9))).count()«2»;`,
    "steps.js": `exports.spread = (rdd) => rdd.partitionBy(3)«wide»;
      /** @param {import("stagelight").RDD<number>} rdd */
      function unused(rdd) { return rdd.map(String)«narrow»; }`,
    "total.cts": `export = (rdd) => rdd.groupByKey()«narrow»;`,
  });
});

it("follows types through imports", () => {
  expectLabelsIn({
    "helper.ts": `import type { Pairs, Table } from "./types"; import type * as engine from "stagelight";
      export const f = (x: Pairs, y: Table, z: Promise<engine.RDD<1>[]>) => [x.map(f)«narrow», y.rows.map(f)«narrow»];`,
    "types.ts": `import { RDD as Rows } from "stagelight"; export type Pairs = Rows<[1, 2]>; export interface Table { rows: Pairs }`,
  });
});

it("resolves tsconfig paths, and does not follow packages", () => {
  const folder = mkdtempSync(path.join(tmpdir(), "stagelight-paths-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const files = {
    "base.json": `{ "compilerOptions": { "paths": { "@lib/*": ["./lib/*"] } } } // with a comment`,
    "tsconfig.json": `{ "extends": "./base.json" }`,
    "lib/parts.ts": "\uFEFFexport const mine = 4;",
    "node_modules/theirs/index.js": "export const theirs = 4;",
    "jobs/job.ts": `${PRELUDE.replace(/«.*»/, "")} import { mine } from "@lib/parts"; import { theirs } from "theirs";
      p.groupByKey(mine); p.groupByKey(theirs);`,
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), text);
  }
  const [{ graph }] = analyse([path.join(folder, "jobs/job.ts")]);
  expect(summarise(graph).transformations.map(({ dependency }) => dependency)).toEqual([
    "wide",
    "narrow",
    "depends",
  ]);
  expect(() => analyse([path.join(folder, "missing.ts")])).toThrow(/ENOENT/);
});

it("reports syntax errors, in imported files too", () => {
  const { syntaxErrors } = analyseFiles({ "job.ts": `import "./broken";`, "broken.ts": "\nconst x = (1;" });
  expect(syntaxErrors).toMatchObject([
    { file: expect.stringMatching(/broken\.ts$/), line: 2, column: 13, message: "')' expected." },
  ]);
});
