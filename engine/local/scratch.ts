import { existsSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { StagelightError } from "../errors";
import { publish } from "../publish";
import { hashKey } from "../records/keys";

/** Process ids mean nothing across machines and containers that share a folder, so the name holds the host too. */
const PREFIX = `stagelight-${(hashKey(hostname()) >>> 0).toString(36)}-`;

/** A context's private folder for blocks and spills. It is made when it is first needed. */
export class Scratch {
  private made: string | undefined;

  constructor(private readonly parent: string) {}

  get path(): string {
    return (this.made ??= this.make());
  }

  /** Removes the files of a task, which all start with its id. */
  removeFilesOf(task: number): void {
    if (this.made === undefined || !existsSync(this.made)) return;
    for (const name of readdirSync(this.made)) {
      if (name.startsWith(`${task}-`)) rmSync(join(this.made, name), { force: true });
    }
  }

  remove(): void {
    const path = this.made;
    if (path === undefined) return;
    // A worker that is still running may add a file while the folder is emptied.
    rmSync(path, { recursive: true, force: true, maxRetries: 5, retryDelay: 10 });
    this.made = undefined;
    publish(() => ({ type: "scratch", path, held: false }));
  }

  private make(): string {
    let path: string;
    try {
      mkdirSync(this.parent, { recursive: true });
      path = mkdtempSync(join(this.parent, `${PREFIX}${process.pid}-`));
    } catch (cause) {
      const message = `Cannot make a scratch folder in ${this.parent}: ${(cause as Error).message}. Give the Context another tempDir.`;
      throw new StagelightError(message, { cause });
    }
    publish(() => ({ type: "scratch", path, held: true }));
    sweep(this.parent);
    return path;
  }
}

/** Removes this user's folders whose process was killed. */
function sweep(parent: string): void {
  for (const name of readdirSync(parent)) {
    const pid = name.startsWith(PREFIX) ? Number.parseInt(name.slice(PREFIX.length)) : NaN;
    if (!(pid > 0) || isAlive(pid)) continue;
    const path = join(parent, name);
    const owner = lstatSync(path, { throwIfNoEntry: false })?.uid;
    if (owner === (process.getuid?.() ?? owner)) rmSync(path, { recursive: true, force: true });
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}
