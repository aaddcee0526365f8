// A throwaway project on disk, and the built CLI to run in it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { onTestFinished, vi } from "vitest";

export const ROOT = path.resolve(import.meta.dirname, "../../..");
export const CLI = path.join(ROOT, "dist/cli/main.cjs");

/** Each project has a cache and a temporary folder of its own, beside its files. */
export function project(files: Record<string, string>) {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "stagelight-cli-")));
  onTestFinished(() => fs.rmSync(home, { recursive: true, force: true }));
  const [folder, cache, temp] = ["my (project)", "cache", "temp"].map((name) => path.join(home, name));
  for (const each of [folder, temp]) fs.mkdirSync(each);
  const env = { ...process.env, XDG_CACHE_HOME: cache, TMPDIR: temp, FORCE_COLOR: undefined };

  const at = (file: string) => path.join(folder, file);
  const write = (file: string, text: string) => {
    fs.mkdirSync(path.dirname(at(file)), { recursive: true });
    fs.writeFileSync(at(file), text);
  };
  for (const [file, text] of Object.entries(files)) write(file, text);

  const start = (args: string[], options = {}) =>
    watch(spawn(process.execPath, [CLI, ...args], { cwd: folder, env, ...options }));
  return {
    ...{ folder, cache, temp, env, at, write, start },
    read: (file: string) => fs.readFileSync(at(file), "utf8"),
    stagelight: (...args: string[]) => start(args).ended,
  };
}

export function watch(child) {
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  }
  onTestFinished(() => void child.kill("SIGKILL"));
  const streams = [child.stdout, child.stderr].map((stream) => once(stream, "close"));
  return {
    child,
    ended: Promise.all([once(child, "exit"), ...streams]).then(([[code]]) => ({ code, ...output })),
    /** Waits until stdout matches, and gives the match. */
    printed: (pattern: RegExp) => eventually(() => pattern.exec(output.stdout)),
    warned: (pattern: RegExp) => eventually(() => pattern.exec(output.stderr)),
  };
}

export function eventually<T>(check: () => T) {
  return vi.waitUntil(check, { timeout: 60_000, interval: 20 });
}

/** What a run that succeeds quietly gives. */
export function printing(...lines: string[]) {
  return { code: 0, stdout: lines.map((line) => `${line}\n`).join(""), stderr: "" };
}
