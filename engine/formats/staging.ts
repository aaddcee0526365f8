// A save works in a hidden folder beside its output, named after the process that owns it. It publishes with
// two renames: the output to `old`, then `new` to the output. Only a kill between them leaves both there.
import { hostname } from "node:os";
import type { FileStatus, FileSystem } from "./contract";
import { childOf, nameOf, parentOf } from "./paths";

export const SUCCESS_FILE = "_SUCCESS";
export const NEW_OUTPUT = "new";
export const OLD_OUTPUT = "old";

/** Whether a process on another machine still lives cannot be asked, so its work is kept for this long. */
const FOREIGN_STAGING_LIFE_MS = 7 * 24 * 60 * 60 * 1000;

export function newStagingPath(output: string): string {
  const unique = Math.random().toString(36).slice(2, 10);
  return `${stagingPrefix(output)}${thisHost()}-${process.pid}-${thisStart()}-${unique}`;
}

/** Puts back the old output of a save that was killed between its renames. Says whether there was one. */
export function restoreInterrupted(fs: FileSystem, output: string): boolean {
  const interrupted = stagingFolders(fs, output).find(
    (staging) => ownerState(staging) !== "alive" && isBetweenRenames(fs, staging.path),
  );
  if (interrupted) fs.rename(childOf(interrupted.path, OLD_OUTPUT), output);
  return interrupted !== undefined;
}

export function isBetweenRenames(fs: FileSystem, staging: string): boolean {
  return [OLD_OUTPUT, NEW_OUTPUT].every((name) => fs.stat(childOf(staging, name)));
}

/** Removes what dead processes left of their saves to `output`. */
export function sweepAbandoned(fs: FileSystem, output: string): void {
  for (const staging of stagingFolders(fs, output)) {
    const state = ownerState(staging);
    const isStale = state === "unknown" && Date.now() - staging.modified > FOREIGN_STAGING_LIFE_MS;
    if (state === "dead" || isStale) fs.remove(staging.path);
  }
}

function stagingFolders(fs: FileSystem, output: string): FileStatus[] {
  if (!fs.stat(parentOf(output))?.isFolder) return [];
  const prefix = nameOf(stagingPrefix(output));
  return fs.list(parentOf(output)).filter(({ path }) => nameOf(path).replace(OWNER, "") === prefix);
}

function stagingPrefix(output: string): string {
  return childOf(parentOf(output), `.${nameOf(output)}.saving-`);
}

const OWNER = /(\w*)-(\d+)-(\w+)-\w*$/;

function ownerState({ path }: FileStatus): "alive" | "dead" | "unknown" {
  const [, host, pid, start] = OWNER.exec(path) ?? [];
  if (host !== thisHost()) return "unknown";
  // In a container, each run is apt to get the same process id.
  if (Number(pid) === process.pid) return start === thisStart() ? "alive" : "dead";
  try {
    process.kill(Number(pid), 0);
    return "alive";
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH" ? "dead" : "alive";
  }
}

function thisHost(): string {
  return hostname().replace(/\W/g, "_").slice(0, 64);
}

function thisStart(): string {
  return Math.floor(performance.timeOrigin).toString(36);
}
