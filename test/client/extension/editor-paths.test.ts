import path from "node:path";
import { expect, test } from "vitest";
import { toEditorPaths } from "../../../client/extension/running/editor-paths";

const failureAt = (file: string) => ({
  type: "run-failed" as const,
  time: 0,
  failure: {
    name: "Error",
    message: "/private/tmp/a",
    site: { file: path.resolve(file), line: 1, column: 2 },
  },
});

test.each([
  ["/tmp/a/job.ts", "/private/tmp/a/job.ts", "/private/tmp/b/util.ts", "/tmp/b/util.ts"],
  ["/home/link/job.ts", "/data/real/job.ts", "/data/real/lib/util.ts", "/home/link/lib/util.ts"],
  ["/home/link/job.ts", "/data/real/job.ts", "/data/really/util.ts", "/data/really/util.ts"],
  ["/home/alias.ts", "/data/job.ts", "/data/job.ts", "/home/alias.ts"],
])("with %s open for %s, %s becomes %s", (opened, real, reported, expected) => {
  const translate = toEditorPaths(path.resolve(opened), path.resolve(real));
  expect(translate([failureAt(reported)])).toEqual([failureAt(expected)]);
});
