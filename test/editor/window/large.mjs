// That the panel works at size. How quickly it answers there is measured by test/bench/editor.mjs.
import assert from "node:assert/strict";
import { releaseTasks, writeJoins, writeTasks } from "../support/large-jobs.mjs";
import { eventually } from "../support/suite.mjs";
import { expectCount, shows } from "../support/workbench.mjs";

export default {
  async "a graph of 1,000 RDDs can be walked, fitted and edited"(workbench) {
    await workbench.trustWorkspace();
    await workbench.open(writeJoins(workbench.workspace, 1000));
    await workbench.command("Stagelight: Show DAG");
    await shows(() => workbench.summary.innerText(), /^201 stages/);
    assert.ok((await workbench.cards.count()) < 100);

    await workbench.diagram.press("End");
    await shows(() => workbench.selectedRdd.textContent(), /count/);
    await shows(() => workbench.code(), /sums199\.count/);

    await workbench.diagram.press("0");
    await expectCount(workbench.cards, 1001);
    await eventually(async () => {
      const [all, view] = [workbench.diagram.locator(".drawing"), workbench.diagram];
      assert.ok((await all.boundingBox()).width < (await view.boundingBox()).width);
    });

    await workbench.diagram.press("Enter");
    await workbench.position.waitFor();
    await workbench.page.keyboard.type("repartition(3).");
    await shows(() => workbench.summary.innerText(), /^202 stages/);
    await workbench.command("File: Revert File");
  },

  async "the panel answers during a run of 10,000 tasks, and accounts for them all"(workbench) {
    await workbench.showDag(writeTasks(workbench.workspace, 10_000));
    await workbench.lens("Run Job").click();
    await workbench.panel.getByRole("button", { name: "Cancel" }).waitFor();
    await workbench.rdd("numbers").click();
    await shows(() => workbench.details.innerText(), /numbers keyBy/);
    await workbench.detailsTab("Timeline").click();
    await shows(() => workbench.status.innerText(), /stage 2 of 2, 4,999\/5,000 tasks/);
    await shows(() => workbench.details.innerText(), /Short tasks[^]*10K tasks in/);
    assert.ok((await workbench.details.locator(".task").count()) < 1000);

    releaseTasks(workbench.workspace);
    await shows(() => workbench.code(), /n % 20_000\);? *narrow · 100K records/);
    await shows(() => workbench.status.innerText(), /done in/);
    await workbench.detailsTab("Stages").click();
    await shows(() => workbench.details.innerText(), /Stage 1\s+5,000 tasks/);
    await workbench.detailsTab("Findings").click();
    await shows(() => workbench.details.innerText(), /tiny tasks/);
  },
};
