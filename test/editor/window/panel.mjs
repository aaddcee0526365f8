import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import path from "node:path";
import { eventually } from "../support/suite.mjs";
import { shows } from "../support/workbench.mjs";

export default {
  async "changing mapValues into map adds a stage"(workbench) {
    await showDag(workbench, "join.ts");
    await expectStages(workbench, 2);
    await expectCount(workbench.shuffleMarks, 1);
    await workbench.replaceWord("mapValues", "map");
    await expectStages(workbench, 3);
    await expectCount(workbench.shuffleMarks, 2);
    await shows(() => workbench.lens("Show DAG").innerText(), /3 stages/);
    await shows(() => workbench.code(), /join\(copies\);? *wide/);
    await workbench.command("File: Revert File");
    await expectStages(workbench, 2);
  },

  async "a chain that stays broken is drawn so in the end, and whole again once it is mended"(workbench) {
    await showDag(workbench, "join.ts");
    await expectStages(workbench, 2);
    await workbench.replaceWord("reduceByKey", "red");
    await expectCount(workbench.panel.locator(".card[data-op=reduceByKey]"), 0);
    await workbench.command("File: Revert File");
    await expectStages(workbench, 2);
  },

  async "a click on an RDD goes to its line, and the cursor selects its RDD"(workbench) {
    await showDag(workbench, "join.ts");
    await workbench.rdd("copies").click();
    await shows(() => workbench.cursor(), /Ln 8, Col 23/);
    await workbench.word("reduceByKey").click();
    await shows(() => workbench.selectedRdd.textContent(), /reduceByKey/);
  },

  async "a run from the panel shows its result and what it printed there, and no file covers it"(workbench) {
    await showDag(workbench, "join.ts");
    await workbench.panel.getByRole("button", { name: "Run Job" }).click();
    await shows(() => workbench.panel.locator(".result .value").innerText(), /^10$/);
    await shows(() => workbench.panel.locator(".printed pre").innerText(), /^joined 10$/);
    assert.equal(await workbench.bottomPanel.isVisible(), false);

    await workbench.open("skewed.ts");
    await workbench.rdd("byUser").waitFor();
  },

  async "the panel exports its diagram beside the job"(workbench) {
    await showDag(workbench, "join.ts");
    await workbench.panel.getByRole("button", { name: "Export as Mermaid" }).click();
    await workbench.acceptSaveDialog("join.mmd");
    const exported = path.join(workbench.workspace, "join.mmd");
    await shows(() => readFileSync(exported, "utf8"), /^flowchart TD[^]*copies: mapValues/);
  },

  async "the panel follows the active job, and each keeps to its own run"(workbench) {
    await showDag(workbench, "join.ts");
    await workbench.runJob("join.ts");
    await shows(() => workbench.rdd("copies").textContent(), /10 records/);

    await workbench.open("skewed.ts");
    await workbench.rdd("byUser").waitFor();
    assert.doesNotMatch(await workbench.rdd("visits").textContent(), /records/);

    await workbench.open("join.ts");
    await shows(() => workbench.rdd("copies").textContent(), /10 records/);
  },

  async "the panel is restored when the window is reloaded"(workbench) {
    await showDag(workbench, "join.ts");
    await expectStages(workbench, 2);
    await workbench.stages.locator(".fold").first().click();
    const folded = workbench.panel.locator(".card.folded");
    await expectCount(folded, 1);
    await workbench.reload();
    await workbench.tab("DAG: join.ts").waitFor();
    await expectStages(workbench, 2);
    await expectCount(folded, 1);
    await workbench.rdd("copies").waitFor();
  },

  async "markup in names and records stays plain text"(workbench) {
    const name = "[a](command:b) $(bug).ts";
    copyFileSync(path.join(workbench.workspace, "markup.ts"), path.join(workbench.workspace, name));
    await workbench.trustWorkspace();
    await workbench.openFromExplorer(name);
    await workbench.lens("Show DAG").click();
    await workbench.rdd("pairs").waitFor();
    await workbench.lens("Run Job").click();
    await shows(() => workbench.status.innerText(), /bug\)\.ts: done in/);
    assert.ok((await workbench.status.innerText()).replaceAll("\u200b", "").includes(name));

    await workbench.panel.getByText("<img src=x><b>bold</b>").first().waitFor();
    assert.equal(await workbench.panel.locator("img, b:text-is('bold'), a[href^='command:']").count(), 0);

    await workbench.hoverOver("groupByKey", "Last run");
    const hover = (await workbench.hover.innerText()).replaceAll("\u00a0", " ");
    assert.ok(hover.includes("<img src=x><b>bold</b>"), hover);
    assert.ok(hover.includes("[click](command:workbench.action.quit) **loud**"), hover);
    assert.equal(await workbench.hover.locator("img, b, a[data-href^='command:']").count(), 0);
  },

  async "the panel may load nothing but its own script and style"(workbench) {
    await showDag(workbench, "join.ts");
    await expectStages(workbench, 2);
    const policy = await workbench.panel
      .locator("meta[http-equiv=Content-Security-Policy]")
      .getAttribute("content");
    assert.match(policy, /^default-src 'none';/);
    assert.doesNotMatch(policy, /unsafe|connect-src|https:[ ;]/);
  },
};

async function showDag(workbench, file) {
  await workbench.trustWorkspace();
  await workbench.showDag(file);
}

async function expectStages(workbench, count) {
  await shows(() => workbench.panel.locator(".summary").innerText(), new RegExp(`^${count} stages`));
  await expectCount(workbench.stages, count);
}

function expectCount(elements, count) {
  return eventually(async () => assert.equal(await elements.count(), count));
}
