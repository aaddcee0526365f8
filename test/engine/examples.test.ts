// Each example runs twice: compiled afresh on one thread, then from the compiler's cache on three.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { project, ROOT } from "../client/cli/project";

const BEST_CUSTOMERS =
  "[ [ 'Green Bicycles', 2147.25 ], [ 'Night Owl Cafe', 1442.25 ], [ 'River Tea House', 1342 ] ]";

const OUTPUTS = {
  "join-copartitioned.ts": BEST_CUSTOMERS,
  "join-shuffled.ts": BEST_CUSTOMERS,
  "k-means.ts": "8.05 2.96 4.82 7.87 1.83 1.89",
  "log-analysis.ts":
    "Hits: 198 Broken lines: 2 Visitors: 33 " +
    "Most bytes: [ [ '/', 328966 ], [ '/docs', 234936 ], [ '/docs/api', 148352 ] ] " +
    "Failures: [ [ [ 404, '/old-guide' ], 17 ], [ [ 500, '/search' ], 3 ] ]",
  "pagerank.ts": "2.199 docs 1.585 home 1.167 api 0.927 install 0.754 blog",
  "word-count.ts": "[ [ 'light', 6 ], [ 'keeper', 4 ], [ 'lamp', 4 ], [ 'rocks', 4 ], [ 'lighthouse', 3 ] ]",
};

const folder = path.join(ROOT, "examples");

test.each(fs.readdirSync(folder).filter((name) => name.endsWith(".ts")))("%s", async (name) => {
  const { stagelight } = project({});
  for (const master of ["local[1]", "local[3]"]) {
    const { stdout, ...ending } = await stagelight("run", path.join(folder, name), "--master", master);
    expect(ending).toEqual({ code: 0, stderr: "" });
    expect(stdout.trim().replace(/\s+/g, " ")).toBe(OUTPUTS[name]);
  }
});
