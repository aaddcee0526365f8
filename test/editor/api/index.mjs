import { writeFileSync } from "node:fs";
import * as vscode from "vscode";
import { runSuite } from "../support/suite.mjs";
import analysis from "./analysis.mjs";
import debugging from "./debugging.mjs";
import results from "./results.mjs";
import running from "./running.mjs";

/** The editor calls this inside its extension host. */
export async function run() {
  const tests = { ...analysis, ...running, ...results, ...debugging };
  const passed = await runSuite(tests, { filter: process.env.TEST_FILTER ?? "", after: tidy });
  writeFileSync(process.env.TEST_RESULTS, JSON.stringify(passed));
}

async function tidy(_test, passed) {
  const output = vscode.workspace.textDocuments.find(({ languageId }) => languageId === "stagelight-lineage");
  if (!passed && output)
    console.log(`  ✘ The last run's output:\n${output.getText().replace(/^/gm, "      ")}`);
  await vscode.commands.executeCommand("stagelight.cancel");
  await vscode.commands.executeCommand("stagelight.clearRun");
  for (const document of vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty)) {
    await vscode.window.showTextDocument(document);
    await vscode.commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
  }
  await vscode.commands.executeCommand("workbench.action.closeAllEditors");
}
