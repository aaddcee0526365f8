import { join } from "node:path";
import { SHARE_ENV, Worker } from "node:worker_threads";
import { describeError, type PortableError } from "../closure";
import { StagelightError } from "../errors";
import type { ClassTable } from "../records/classes";
import { Inventory, type Bundle } from "../task/delivery";
import type { TaskFailure } from "../task/program";
import type { FromWorker, LocalTask, TaskEnd, ToWorker, WorkerSetup } from "./messages";
import type { SharedPages } from "./page-pool";

export interface ThreadOptions {
  readonly pages: SharedPages;
  readonly heapBytes: number;
  readonly classes: ClassTable;
}

/** Records are made and dropped by the million, and with this much room few of them survive a collection. */
const YOUNG_GENERATION_MB = 96;
/** A chain of operators is opened by recursion, so this allows some hundred thousand of them. */
const STACK_MB = 64;

/** The driver's end of one worker thread. While it has no work it does not keep the process alive. */
export class Thread {
  readonly inventory = new Inventory();
  task: LocalTask | undefined;
  isAlive = true;
  /** Whether it has `perWorker` values to close. */
  hasOpenValues = false;
  private readonly worker: Worker;
  private readonly unprinted = new Int32Array(new SharedArrayBuffer(4));
  private readonly processes = new Set<number>();
  private lastWords: TaskFailure | undefined;
  private wasKilled = false;
  private onClosed: ((error?: PortableError) => void) | undefined;

  constructor(
    private readonly options: ThreadOptions,
    private readonly onEnd: (task: number, end: TaskEnd) => void,
  ) {
    this.worker = new Worker(join(__dirname, "worker.cjs"), {
      workerData: { pages: options.pages, unprinted: this.unprinted } satisfies WorkerSetup,
      // The user's code arrives compiled, so the driver's loaders would only slow the start.
      execArgv: [],
      argv: process.argv.slice(2),
      env: SHARE_ENV,
      resourceLimits: {
        maxYoungGenerationSizeMb: YOUNG_GENERATION_MB,
        maxOldGenerationSizeMb: Math.ceil(options.heapBytes / 2 ** 20),
        stackSizeMb: STACK_MB,
      },
    });
    this.worker.on("message", (message: FromWorker) => this.receive(message));
    this.worker.on("error", (error: Error) => (this.lastWords ??= this.crashOf(error)));
    this.worker.on("exit", () => this.exited());
    this.worker.unref();
  }

  run(task: LocalTask, bundle: Bundle): void {
    this.task = task;
    this.send({ type: "run", task, delivery: this.inventory.deliveryFor(bundle) });
  }

  /** Closes its `perWorker` values, and gives the error of one that failed to. */
  closeValues(): Promise<PortableError | undefined> {
    if (!this.hasOpenValues || !this.isAlive || this.task) return Promise.resolve(undefined);
    this.hasOpenValues = false;
    this.send({ type: "close" });
    return new Promise((resolve) => (this.onClosed = resolve));
  }

  /** Its task, if it has one, ends as stopped once the thread is gone. */
  kill(): Promise<unknown> {
    this.isAlive = false;
    this.wasKilled = true;
    this.killProcesses();
    return this.worker.terminate();
  }

  killProcesses(): void {
    for (const pid of this.processes) {
      try {
        process.kill(pid, "SIGKILL");
      } catch {
        // It has just ended by itself.
      }
    }
    this.processes.clear();
  }

  private send(message: ToWorker): void {
    this.worker.ref();
    this.worker.postMessage(message);
  }

  private receive(message: FromWorker): void {
    switch (message.type) {
      case "ended":
        this.hasOpenValues = message.hasOpenValues;
        if (!this.wasKilled) this.end(message.end);
        return;
      case "dying":
        this.lastWords ??= message.failure;
        return;
      case "print":
        return void process[message.stream].write(message.bytes, () => {
          Atomics.sub(this.unprinted, 0, message.bytes.length);
          Atomics.notify(this.unprinted, 0);
        });
      case "process":
        return void (message.isRunning
          ? this.processes.add(message.pid)
          : this.processes.delete(message.pid));
      case "closed":
        if (!this.task) this.worker.unref();
        return this.onClosed?.(message.error);
    }
  }

  private end(end: TaskEnd): void {
    const { task } = this;
    this.task = undefined;
    this.worker.unref();
    if (task) this.onEnd(task.id, end);
  }

  private exited(): void {
    this.isAlive = false;
    this.killProcesses();
    this.onClosed?.();
    if (this.wasKilled) return this.end({ type: "stopped" });
    this.end({
      type: "failed",
      failure: this.lastWords ?? this.crashOf(new StagelightError("A worker thread exited.")),
    });
  }

  private crashOf(error: Error & { code?: string }): TaskFailure {
    const megabytes = Math.round(this.options.heapBytes / 2 ** 20);
    const outOfMemory =
      `A task ran out of its ${megabytes} MB of heap. A callback may be holding a whole partition; ` +
      `use more partitions, keep less, or raise the memory option, which the heap grows with.`;
    const explained = error.code === "ERR_WORKER_OUT_OF_MEMORY" ? new StagelightError(outOfMemory) : error;
    return {
      error: describeError(explained, this.options.classes),
      isPermanent: false,
      partition: this.task?.partition ?? 0,
    };
  }
}
