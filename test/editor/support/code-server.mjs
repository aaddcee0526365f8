// code-server is VS Code's own workbench and extension host, shown here in a headless Chromium.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";
import { PATIENCE } from "./suite.mjs";

const OFFLINE = [
  "--disable-background-networking",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

export function installInCodeServer(vsix, home, flags) {
  const { node, args, env } = commandLine(home, flags);
  execFileSync(node, [...args, "--install-extension", vsix], { env, stdio: "pipe" });
}

/** Serves on loopback, and keeps all its files under `home`. */
export async function startCodeServer(home, flags, { size, scale } = {}) {
  const { node, args, env } = commandLine(home, flags);
  const server = spawn(node, [...args, "--bind-addr=127.0.0.1:0", "--disable-proxy"], {
    env,
    detached: true,
  });
  const exited = once(server, "exit");
  // The server leads a process group, which holds its extension hosts too.
  const killServer = () => server.exitCode ?? server.signalCode ?? process.kill(-server.pid, "SIGKILL");
  process.once("exit", killServer);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit(1));

  let browser;
  async function close() {
    await browser?.close();
    killServer();
    await exited;
  }

  try {
    const host = await addressOf(server);
    const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu", ...OFFLINE] });
    const page = await browser.newPage({ viewport: size, deviceScaleFactor: scale });
    page.setDefaultTimeout(PATIENCE);
    /** `paths` are the workbench's start-up options that name a file on the server. */
    const open = (folder, paths = {}) => {
      const payload = Object.entries(paths).map(([key, file]) => [
        key,
        `vscode-remote://${host}${encodeURI(file)}`,
      ]);
      const query = `folder=${encodeURIComponent(folder)}&payload=${encodeURIComponent(JSON.stringify(payload))}`;
      return page.goto(`http://${host}/?${query}`);
    };
    return { page, open, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function commandLine(home, flags) {
  const prefix = process.env.CODE_SERVER_PREFIX;
  const [config, temp] = [path.join(home, "code-server.yaml"), path.join(home, "tmp")];
  writeFileSync(config, "auth: none\n");
  mkdirSync(temp, { recursive: true });
  const entry = path.join(prefix, "share/code-server/out/node/entry.js");
  return {
    node: path.join(prefix, "bin/node"),
    args: [entry, `--config=${config}`, "--disable-telemetry", "--disable-update-check", ...flags],
    env: {
      ...process.env,
      ...{ HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, XDG_CACHE_HOME: home, TMPDIR: temp },
      EXTENSIONS_GALLERY: "{}",
      // These would move the server to another port, or hand its work to an editor that is already open.
      ...{ PORT: undefined, VSCODE_IPC_HOOK_CLI: undefined },
    },
  };
}

function addressOf(server) {
  return new Promise((resolve, reject) => {
    let log = "";
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk) => {
        const address = /listening on http:\/\/(127\.0\.0\.1:\d+)/.exec((log += chunk));
        if (address) resolve(address[1]);
      });
    }
    server.on("error", reject).on("exit", () => reject(new Error(`code-server ended:\n${log}`)));
  });
}
