import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { endlessJobStarted, processEnded } from "../support/processes.mjs";
import { TYPESCRIPT_LIB } from "../support/sandbox.mjs";
import { shows } from "../support/workbench.mjs";

export default {
  async "a word count from the lens equals an independent count"(workbench) {
    await workbench.trustWorkspace();
    await workbench.open("word-count.ts");
    await workbench.runJob("word-count.ts");

    const counted = JSON.parse(readFileSync(path.join(workbench.workspace, "word-count.json"), "utf8"));
    const expected = countWords();
    assert.ok(expected.size > 5000);
    assert.equal(counted.length, expected.size);
    assert.deepEqual(new Map(counted), expected);
  },

  async "a run shows its lineage, its result and its counts"(workbench) {
    await workbench.trustWorkspace();
    await workbench.open("join.ts");
    await workbench.lens("Run Job").click();
    await shows(() => workbench.code(), /n % 10, n\]\) *narrow · 1,000 records/);
    await shows(() => workbench.code(), /a \+ b, 4\);? *wide.* · 10 records · [\d.]+ K?B shuffled/);
    await shows(() => workbench.output(), /✔ Done in/);
    const output = await workbench.output();
    assert.match(output, /reduceByKey.* wide, hash at join\.ts:7/);
    assert.match(output, /✔ count at join\.ts:11 took .*: 10$/m);
    assert.match(output, /^joined 10$/m);
  },

  async "a line with several calls shows all of its labels and counts"(workbench) {
    await workbench.trustWorkspace();
    await workbench.open("wasteful.ts");
    await workbench.runJob("wasteful.ts");
    await shows(() => workbench.code(), /wide · 7 records · .* shuffled.*narrow · 7 records/);
  },

  async "the status bar shows progress, and a click on it cancels"(workbench) {
    await workbench.trustWorkspace();
    await workbench.open("endless.ts");
    await workbench.lens("Run Job").click();
    const pid = await endlessJobStarted(workbench.workspace);
    await shows(() => workbench.status.innerText(), /stage 1 of 1, 0\/1 tasks/);
    await workbench.status.click();
    await shows(() => workbench.status.innerText(), /cancelled/);
    await processEnded(pid);
  },

  async "the editor's run button runs the file"(workbench) {
    await workbench.trustWorkspace();
    await workbench.open("two-actions.ts");
    await workbench.titleButton("Run File").click();
    await shows(() => workbench.output(), /✔ sum at two-actions\.ts:11 took .*: 10$[^]*✔ Done in/m);
  },
};

function countWords() {
  const counts = new Map();
  for (const name of readdirSync(TYPESCRIPT_LIB).filter((file) => file.endsWith(".d.ts"))) {
    const words = readFileSync(path.join(TYPESCRIPT_LIB, name), "utf8").split(/[^A-Za-z]+/);
    for (const word of words.filter(Boolean)) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return counts;
}
