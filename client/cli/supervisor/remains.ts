// What a job may leave behind, and how it is cleared away.
import { rmSync } from "node:fs";

/** Windows has none, and needs none: there, Node's child processes die with their parent. */
export const HAS_PROCESS_GROUPS = process.platform !== "win32";

/** How long the processes that a job started get to end in good order, and how often that is checked. */
const FAREWELL = { milliseconds: 300, interval: 10 };

export interface Remains {
  /** The job's process, which is also its process group. */
  readonly pid: number;
  readonly scratch: readonly string[];
}

export async function clearAway({ pid, scratch }: Remains): Promise<void> {
  if (HAS_PROCESS_GROUPS) await endGroup(pid);
  for (const folder of scratch) {
    try {
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    } catch (error) {
      console.error(`warning: Cannot remove the scratch folder: ${(error as Error).message}`);
    }
  }
}

/** Signals the job and all that it started. Returns whether any of them was there. */
export function signalJob(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(HAS_PROCESS_GROUPS ? -pid : pid, signal);
  } catch {
    return false;
  }
}

async function endGroup(pid: number): Promise<void> {
  const deadline = Date.now() + FAREWELL.milliseconds;
  for (let alive = signalJob(pid, "SIGTERM"); alive; alive = signalJob(pid, 0)) {
    if (Date.now() >= deadline) return void signalJob(pid, "SIGKILL");
    await new Promise((resolve) => setTimeout(resolve, FAREWELL.interval));
  }
}
