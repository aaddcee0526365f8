import { cpSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const REPOSITORY = fileURLToPath(new URL("../../..", import.meta.url));
export const VSIX = path.join(REPOSITORY, "stagelight.vsix");
export const TYPESCRIPT_LIB = path.join(REPOSITORY, "node_modules/typescript/lib");

/** No welcome pages, no network, and nothing typed on a test's behalf. */
const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: "off" },
  "editor.suggestOnTriggerCharacters": false,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "files.simpleDialog.enable": true,
  "git.enabled": false,
  "js/ts.tsserver.automaticTypeAcquisition.enabled": false,
  "json.schemaDownload.enable": false,
  "npm.fetchOnlinePackageInfo": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "typescript.disableAutomaticTypeAcquisition": true,
  "update.mode": "none",
  "window.dialogStyle": "custom",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "stagelight.env": { TYPESCRIPT_LIB },
};

/**
 * A throwaway profile, and a copy of some jobs as the workspace. It is outside the repository, whose
 * node_modules would supply the types that the extension must bring itself.
 */
export function createSandbox({ jobs = "test/editor/jobs", settings = {} } = {}) {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), "stagelight-")));
  const [workspace, userData, extensions] = [path.basename(jobs), "data", "extensions"].map((name) =>
    path.join(root, name),
  );
  cpSync(path.join(REPOSITORY, jobs), workspace, { recursive: true });
  mkdirSync(path.join(userData, "User"), { recursive: true });
  writeFileSync(path.join(userData, "User/settings.json"), JSON.stringify({ ...SETTINGS, ...settings }));
  return { root, workspace, userData, extensions };
}
