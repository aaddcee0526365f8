#!/usr/bin/env node
// Stands in for the VS Code executable: takes the arguments of `runTests`, and runs the tests in code-server.
import path from "node:path";
import { parseArgs } from "node:util";
import { startCodeServer } from "./code-server.mjs";
import { PATIENCE } from "./suite.mjs";

const { values, positionals } = parseArgs({ strict: false });
const { extensionDevelopmentPath, extensionTestsPath } = values;
const flags = ["user-data-dir", "extensions-dir"].map((name) => `--${name}=${values[name]}`);
const home = path.dirname(values["user-data-dir"]);

const { page, open, close } = await startCodeServer(home, [...flags, "--disable-workspace-trust"]);
try {
  process.exitCode = await new Promise((resolve, reject) => {
    // Each test reports or times out, so a long silence means that the editor itself is stuck.
    const watchdog = setTimeout(
      () => reject(new Error("The editor stopped answering.")),
      5 * PATIENCE,
    ).unref();
    const log = (level, parts) => {
      watchdog.refresh();
      // The suite's report, without the workbench's notes on its own start.
      if (level === "error" || /^ {2}[✔✘]/.test(parts[0])) console.log(...parts);
    };
    page.on("crash", () => reject(new Error("The browser crashed.")));
    Promise.all([
      page.exposeFunction("codeAutomationExit", resolve),
      page.exposeFunction("codeAutomationLog", log),
    ])
      .then(() => open(positionals[0], { extensionDevelopmentPath, extensionTestsPath }))
      .catch(reject);
  });
} finally {
  await close();
}
