import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { project, ROOT } from "../client/cli/project";

/** Runs what `npm start` runs, with a stand-in for VS Code that notes its arguments. */
function start(display: object) {
  const { folder, env, at } = project({ code: `#!/bin/sh\nprintf '%s\\n' "$@" > "$0.arguments"` });
  fs.chmodSync(at("code"), 0o755);
  const result = spawnSync(process.execPath, [path.join(ROOT, "scripts/start.mjs")], {
    env: { ...env, PATH: folder, ...display },
    encoding: "utf8",
  });
  const opened = fs.existsSync(at("code.arguments")) && fs.readFileSync(at("code.arguments"), "utf8");
  return { ...result, opened };
}

test("with a display, it opens VS Code with the extension on the examples", () => {
  const { status, opened } = start({ DISPLAY: ":0", SSH_CONNECTION: "" });
  expect(opened).toContain(`--extensionDevelopmentPath=${ROOT}\n${path.join(ROOT, "examples")}\n`);
  expect(status).toBe(0);
});

test("without one, it prints the word count with its labels, and runs it", () => {
  const { status, stdout, opened } = start({ DISPLAY: "", WAYLAND_DISPLAY: "", SSH_CONNECTION: "remote" });
  expect(stdout).toMatch(/narrow │ .*\.flatMap\([^]*wide │ .*\.reduceByKey\([^]*Running it:[^]*\d/);
  expect([status, opened]).toEqual([0, false]);
});
