// This file makes and removes a context's scratch folder, and sweeps away those that killed processes left.
import { lstatSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { isMainThread } from "node:worker_threads";
import { StagelightError } from "../support/errors";
import { publish } from "../process/publish";
import { hashKey } from "../records/keys";

/** Process ids mean nothing across machines and containers that share a folder, so the name holds the host too. */
const PREFIX = `stagelight-${(hashKey(hostname()) >>> 0).toString(36)}-`;

/** A context's private folder for blocks and spills. It is made when it is first needed. */
export class Scratch {
  private made: string | undefined;

  /** Sweeps away this user's folders whose process was killed. */
  constructor(private readonly parent: string) {
    for (const name of namesIn(parent)) if (isAbandoned(parent, name)) discard(join(parent, name));
  }

  get path(): string {
    if (this.made !== undefined) return this.made;
    // It is noted first, since a listener may end the process, whose exit hooks must then find it.
    const path = (this.made = this.make());
    publish(() => ({ type: "scratch", path, held: true }));
    return path;
  }

  /** Removes the files of a task, which all start with its id. */
  removeFilesOf(task: number): void {
    const { made } = this;
    if (made === undefined) return;
    for (const name of namesIn(made)) if (name.startsWith(`${task}-`)) discard(join(made, name));
  }

  remove(): void {
    const path = this.made;
    if (path === undefined) return;
    discard(path);
    this.made = undefined;
    publish(() => ({ type: "scratch", path, held: false }));
  }

  private make(): string {
    try {
      mkdirSync(this.parent, { recursive: true });
      return mkdtempSync(join(this.parent, `${PREFIX}${process.pid}-`));
    } catch (cause) {
      const message = `Cannot make a scratch folder in ${this.parent}: ${(cause as Error).message}. Give the Context another tempDir.`;
      throw new StagelightError(message, { cause });
    }
  }
}

/** Removes scratch data if it can. Failing to is no reason to fail a job, and a later run's sweep tries again. */
export function discard(path: string): void {
  // A worker that is being killed may add a last file while its folder is emptied.
  orNothing(() => rmSync(path, { recursive: true, force: true, maxRetries: 5, retryDelay: 10 }));
}

function namesIn(folder: string): string[] {
  return orNothing(() => readdirSync(folder)) ?? [];
}

function isAbandoned(parent: string, name: string): boolean {
  const pid = name.startsWith(PREFIX) ? Number.parseInt(name.slice(PREFIX.length)) : NaN;
  const stats = pid > 0 ? orNothing(() => lstatSync(join(parent, name))) : undefined;
  if (!stats || stats.uid !== (process.getuid?.() ?? stats.uid)) return false;
  // In a container, each run is apt to get the same process id.
  return pid === process.pid ? isMainThread && stats.mtimeMs < performance.timeOrigin : !isAlive(pid);
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

function orNothing<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch {
    return undefined;
  }
}
