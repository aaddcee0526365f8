import assert from "node:assert/strict";
import { eventually } from "../support/suite.mjs";

// This comes after the tests that open the workspace's word-count.ts, since it opens an example of that name.
export default {
  async "the walkthrough ticks each step when it is done, and no other"(workbench) {
    const { page } = workbench;
    const ticked = () =>
      page
        .locator(".getting-started-step .codicon.complete")
        .evaluateAll((ticks) =>
          ticks.map((tick) => tick.getAttribute("data-done-step-id").split("#").at(-1)),
        );

    await workbench.trustWorkspace();
    await workbench.command("Welcome: Open Walkthrough...");
    await workbench.picker.getByText("Get Started with Stagelight").click();
    await page.getByText("Narrow: records stay").first().waitFor();
    // An earlier test may have shown a DAG or run a job.
    const earlier = await ticked();
    const expectTicked = (...steps) =>
      eventually(async () => assert.deepEqual(new Set(await ticked()), new Set([...earlier, ...steps])));

    await page.getByRole("button", { name: "Open the Word Count" }).first().click();
    await expectTicked("narrow");
    await workbench.lens("Show DAG").click();
    await expectTicked("narrow", "wide");
    await workbench.runJob("word-count.ts");
    await expectTicked("narrow", "wide", "run");
    await page.getByText("A join that does not shuffle").first().click();
    await page.getByRole("button", { name: "Open the Co-partitioned Join" }).click();
    await expectTicked("narrow", "wide", "run", "join");
  },
};
