import { reviveError } from "../closure";
import type { Bundle } from "../task/delivery";
import type { LocalTask, TaskEnd } from "./messages";
import type { Workers } from "./scheduler";
import { Thread, type ThreadOptions } from "./thread";

/** Up to `size` threads. Each is started when there is first work for it, and again after it has died. */
export class ThreadPool implements Workers {
  private readonly threads: (Thread | undefined)[];
  /** Threads that have given up their place, but may still be running. */
  private readonly stopping = new Map<Thread, Promise<unknown>>();

  constructor(
    size: number,
    private readonly options: ThreadOptions,
    private readonly onEnd: (task: number, end: TaskEnd) => void,
  ) {
    this.threads = new Array<undefined>(size).fill(undefined);
    // The first warms up while the program is still defining its job.
    this.threads[0] = new Thread(options, onEnd);
  }

  get hasFreeWorker(): boolean {
    return this.threads.some(isFree);
  }

  start(task: LocalTask, bundle: Bundle): number {
    const warm = this.threads.findIndex((thread) => thread?.isAlive && isFree(thread));
    const index = warm >= 0 ? warm : this.threads.findIndex(isFree);
    if (warm < 0) this.threads[index] = new Thread(this.options, this.onEnd);
    this.threads[index]!.run(task, bundle);
    return index;
  }

  stop(task: number): void {
    const index = this.threads.findIndex((thread) => thread?.task?.id === task);
    const thread = this.threads[index];
    if (!thread) return;
    this.threads[index] = undefined;
    const stopped = thread.stop().then(() => this.stopping.delete(thread));
    this.stopping.set(thread, stopped);
  }

  releaseBroadcast(id: number): void {
    for (const thread of this.living) thread.inventory.releaseBroadcast(id);
  }

  async closeValues(): Promise<void> {
    const idle = this.living.filter(isFree);
    const error = (await Promise.all(idle.map((thread) => thread.closeValues()))).find(Boolean);
    if (error) throw reviveError(error, this.options.classes);
  }

  /** Settles once no thread can write another file. */
  async stopAll(): Promise<void> {
    await Promise.all([...this.living.map((thread) => thread.kill()), ...this.stopping.values()]);
  }

  /** For when the process is about to end, and cannot wait. */
  killAll(): void {
    for (const thread of [...this.threads, ...this.stopping.keys()]) void thread?.kill();
  }

  private get living(): Thread[] {
    return this.threads.filter((thread): thread is Thread => thread?.isAlive === true);
  }
}

function isFree(thread: Thread | undefined): boolean {
  return thread?.task === undefined;
}
