// This file starts worker threads as they are needed, and picks the one for each task.
import type { Bundle } from "../task/delivery";
import { reportWorkerEnds, warnOfLostWork } from "../worker/report-end";
import { splitsOf, type LocalTask } from "./messages";
import type { Workers } from "./scheduler";
import { Thread, type ThreadListener, type ThreadOptions } from "./thread";

/** A thread takes several times this long to start, so work that is over sooner is better off without. */
const GROW_DELAY_MS = 15;
/** A task that reads this much of files is sure to outlast that. */
const LONG_READ_BYTES = 512 * 1024;
/** This many threads may be started before it is known whether there is work for them. */
const MOST_THREADS_AHEAD = 4;
/** One thread receives bytes about as fast as this many parse them. */
const THREADS_PER_S3_THREAD = 4;

/** Up to `size` threads. One is started at once, and the others when work has to wait for them. */
export class ThreadPool implements Workers {
  private readonly threads: (Thread | undefined)[];
  /** Threads that have given up their place, but may still be running. */
  private readonly stopping = new Map<Thread, Promise<unknown>>();
  private waitingTasks = 0;
  private hasLongTasks = false;
  private growTimer: NodeJS.Timeout | undefined;

  constructor(
    readonly size: number,
    private readonly options: ThreadOptions,
    private readonly listener: ThreadListener,
  ) {
    this.threads = new Array<undefined>(size).fill(undefined);
    // The first thread warms up while the program is still defining its job.
    this.threads[0] = new Thread(options, listener);
  }

  get hasFreeWorker(): boolean {
    return this.nextPlace() >= 0;
  }

  start(task: LocalTask, bundle: Bundle): number {
    const place = this.nextPlace();
    if (!this.threads[place]?.isAlive) this.threads[place] = new Thread(this.options, this.listener);
    this.threads[place].run(task, bundle);
    this.hasLongTasks ||=
      splitsOf(task).reduce((bytes, { start, end }) => bytes + end - start, 0) > LONG_READ_BYTES;
    return place;
  }

  noteWaiting(tasks: number): void {
    this.waitingTasks = tasks;
    if (tasks === 0 || !this.threads.some(isVacant)) return;
    if (this.hasLongTasks) this.grow();
    else if (this.threads.some(isReady))
      this.growTimer ??= setTimeout(() => this.grow(), GROW_DELAY_MS).unref();
  }

  stop(task: number): void {
    for (const thread of this.threads) if (thread?.task?.id === task) void this.retire(thread, thread.stop());
  }

  releaseBroadcast(id: number): void {
    for (const thread of this.living) thread.deliveries.releaseBroadcast(id);
  }

  expectS3(): void {
    this.startThreads(MOST_THREADS_AHEAD - this.living.length);
    for (const thread of this.threads.slice(0, THREADS_PER_S3_THREAD)) thread?.shareS3Thread();
  }

  async endIdle(): Promise<void> {
    const threads = this.living.filter((thread) => isFree(thread) && thread.needsEnding);
    const ends = await Promise.all(threads.map((thread) => this.retire(thread, thread.end())));
    reportWorkerEnds(ends, this.options.classes);
  }

  /** Settles once no thread can write another file. */
  async stopAll(): Promise<void> {
    await Promise.all([...this.living.map((thread) => thread.kill()), ...this.stopping.values()]);
  }

  /** For when the process is about to end, and cannot wait. */
  killAll(): void {
    if (!process.exitCode && this.living.some((thread) => thread.hasPendingWork))
      warnOfLostWork("The process exited");
    for (const thread of [...this.threads, ...this.stopping.keys()]) {
      if (thread?.task) void thread.kill();
      else thread?.killProcesses();
    }
  }

  /** Frees a thread's place for a new one, and remembers the thread until `ending` settles. */
  private retire<T>(thread: Thread, ending: Promise<T>): Promise<T> {
    this.threads[this.threads.indexOf(thread)] = undefined;
    this.stopping.set(thread, ending);
    return ending.finally(() => this.stopping.delete(thread));
  }

  private get living(): Thread[] {
    return this.threads.filter((thread): thread is Thread => thread?.isAlive === true);
  }

  /** A task waits for whichever thread is free first. Only if none is ready does one go to a thread that is starting. */
  private nextPlace(): number {
    const { threads } = this;
    if (threads.some(isReady)) return threads.findIndex((thread) => isReady(thread) && isFree(thread));
    const starting = threads.findIndex((thread) => thread?.isAlive);
    if (starting < 0) return threads.findIndex(isVacant);
    return this.living.every(isFree) ? starting : -1;
  }

  /** Starts as many threads as the waiting tasks can use. */
  private grow(): void {
    this.growTimer = undefined;
    this.startThreads(this.waitingTasks - this.living.filter(isFree).length);
  }

  private startThreads(wanted: number): void {
    try {
      for (let place; wanted > 0 && (place = this.threads.findIndex(isVacant)) >= 0; wanted--)
        this.threads[place] = new Thread(this.options, this.listener);
    } catch {
      // The system allows no more threads for now, so the tasks go on waiting for those that there are.
    }
  }
}

function isFree(thread: Thread | undefined): boolean {
  return thread?.task === undefined;
}

function isReady(thread: Thread | undefined): boolean {
  return thread !== undefined && thread.isAlive && thread.hasStarted;
}

function isVacant(thread: Thread | undefined): boolean {
  return !thread?.isAlive && isFree(thread);
}
