import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { eventually } from "./suite.mjs";

/** Waits until a task of jobs/endless.ts is in its loop, and returns the id of its process. */
export function endlessJobStarted(workspace) {
  const file = path.join(workspace, "endless.pid");
  return eventually(() => {
    const pid = Number(readFileSync(file, "utf8"));
    assert.ok(pid > 0);
    rmSync(file);
    return pid;
  });
}

export function processEnded(pid) {
  return eventually(() => assert.throws(() => process.kill(pid, 0), { code: "ESRCH" }));
}
