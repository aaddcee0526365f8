import { reviveError } from "../closure";
import type { Bundle } from "../task/delivery";
import type { LocalTask, TaskEnd } from "./messages";
import type { Workers } from "./scheduler";
import type { Scratch } from "./scratch";
import { Thread, type ThreadOptions } from "./thread";

/** A thread that is blocked in a system call cannot be ended; after this long, its task counts as stopped anyway. */
const KILL_TIMEOUT_MS = 500;

/** Up to `size` threads. Each is started when there is first work for it, and again after it has died. */
export class ThreadPool implements Workers {
  private readonly threads: (Thread | undefined)[];

  constructor(
    size: number,
    private readonly options: ThreadOptions,
    private readonly scratch: Scratch,
    private readonly onEnd: (task: number, end: TaskEnd) => void,
  ) {
    this.threads = new Array<undefined>(size).fill(undefined);
    // The first warms up while the program is still defining its job.
    this.threads[0] = new Thread(options, onEnd);
  }

  get hasFreeWorker(): boolean {
    return this.threads.some(isFree);
  }

  start(task: Omit<LocalTask, "scratch">, bundle: Bundle): number {
    const warm = this.threads.findIndex((thread) => thread?.isAlive && isFree(thread));
    const index = warm >= 0 ? warm : this.threads.findIndex(isFree);
    if (warm < 0) this.threads[index] = new Thread(this.options, this.onEnd);
    this.threads[index]!.run({ ...task, scratch: this.scratch.path }, bundle);
    return index;
  }

  stop(task: number): void {
    const index = this.threads.findIndex((thread) => thread?.task?.id === task);
    if (index < 0) return;
    void within(KILL_TIMEOUT_MS, this.threads[index]!.kill()).then(() =>
      this.onEnd(task, { type: "stopped" }),
    );
    this.threads[index] = undefined;
  }

  releaseBroadcast(id: number): void {
    for (const thread of this.living) thread.inventory.releaseBroadcast(id);
  }

  async closeValues(): Promise<void> {
    const error = (await Promise.all(this.living.map((thread) => thread.closeValues()))).find(Boolean);
    if (error) throw reviveError(error, this.options.classes);
  }

  killProcesses(): void {
    for (const thread of this.living) thread.killProcesses();
  }

  async kill(): Promise<void> {
    await within(KILL_TIMEOUT_MS, Promise.all(this.living.map((thread) => thread.kill())));
  }

  private get living(): Thread[] {
    return this.threads.filter((thread): thread is Thread => thread?.isAlive === true);
  }
}

function isFree(thread: Thread | undefined): boolean {
  return thread?.task === undefined;
}

function within(milliseconds: number, work: Promise<unknown>): Promise<unknown> {
  let timer: NodeJS.Timeout;
  const timeout = new Promise((resolve) => (timer = setTimeout(resolve, milliseconds)));
  return Promise.race([work, timeout]).finally(() => clearTimeout(timer));
}
