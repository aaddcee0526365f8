// The editor under test: code-server if CODE_SERVER_PREFIX says where it is, else a downloaded VS Code.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { downloadAndUnzipVSCode, resolveCliPathFromVSCodeExecutablePath } from "@vscode/test-electron";
import { _electron } from "playwright-core";
import { installInCodeServer, startCodeServer } from "./code-server.mjs";
import { VSIX } from "./sandbox.mjs";

const useCodeServer = Boolean(process.env.CODE_SERVER_PREFIX);

/** What `runTests` starts. */
export async function editorForTests() {
  return useCodeServer ? fileURLToPath(new URL("code-server-launcher.mjs", import.meta.url)) : download();
}

/** Installs the package and opens the sandbox's workspace, untrusted at first unless `trusted`. */
export async function openWindow(
  sandbox,
  { trusted = false, size = { width: 1500, height: 900 }, scale = 1 } = {},
) {
  const flags = [`--user-data-dir=${sandbox.userData}`, `--extensions-dir=${sandbox.extensions}`];
  if (trusted) flags.push("--disable-workspace-trust");
  if (useCodeServer) {
    installInCodeServer(VSIX, sandbox.root, flags);
    const { page, open, close } = await startCodeServer(sandbox.root, flags, { size, scale });
    await open(sandbox.workspace).catch((error) => close().then(() => Promise.reject(error)));
    return { page, close, trusted };
  }

  const executablePath = await download();
  execFileSync(
    resolveCliPathFromVSCodeExecutablePath(executablePath),
    [...flags, "--install-extension", VSIX],
    {
      shell: process.platform === "win32",
    },
  );
  const args = [...flags, "--no-sandbox", "--skip-release-notes", `--force-device-scale-factor=${scale}`];
  const app = await _electron.launch({ executablePath, args: [...args, sandbox.workspace] });
  const page = await app.firstWindow();
  await page.setViewportSize(size);
  return { page, close: () => app.close(), trusted };
}

function download() {
  return downloadAndUnzipVSCode().catch((cause) => {
    throw new Error("VS Code could not be downloaded. Set CODE_SERVER_PREFIX: see docs/editor.md.", {
      cause,
    });
  });
}
