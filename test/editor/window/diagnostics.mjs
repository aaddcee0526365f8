import assert from "node:assert/strict";
import { eventually } from "../support/suite.mjs";

export default {
  async "a diagnostic's code opens its entry in the manual"(workbench) {
    await workbench.trustWorkspace();
    await workbench.open("wasteful.ts");
    await workbench.command("View: Toggle Problems");
    await workbench.bottomPanel.getByText("group-then-reduce", { exact: true }).click();
    await workbench.tab("diagnostics.md").waitFor();
    const entry = workbench.panel.getByRole("heading", { name: "group-then-reduce" });
    const distanceFromTop = () => entry.evaluate((heading) => heading.getBoundingClientRect().top);
    await eventually(async () => assert.ok(Math.abs(await distanceFromTop()) < 100));
  },
};
