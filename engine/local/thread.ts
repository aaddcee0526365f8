// This file is the driver's end of one worker thread.
import { join } from "node:path";
import type { Worker } from "node:worker_threads";
import { describeError } from "../closure";
import { openS3Channel } from "../formats";
import { killProcess } from "../process/kill";
import { StagelightError } from "../support/errors";
import type { ClassTable } from "../records/classes";
import { DeliveryTracker, type Bundle } from "../task/delivery";
import type { TaskFailure } from "../task/program";
import { PostponedCheck } from "./postponed-check";
import type { FromWorker, LocalTask, TaskEnd, ToWorker, WorkerSetup } from "./messages";
import { newWorker } from "./new-worker";
import type { SharedPages } from "./page-pool";
import { print } from "../worker/printing";
import { CLOSING_MS, outOfHeap, within } from "../worker/limits";
import { failForLostWork, throwUncaught, warnOfLostWork } from "../worker/report-end";
import type { Death, WorkerEnd } from "../worker/task-worker";

export interface ThreadOptions {
  readonly pages: SharedPages;
  readonly heapBytes: number;
  readonly classes: ClassTable;
}

export interface ThreadListener {
  workerStarted(): void;
  taskEnded(task: number, end: TaskEnd): void;
  wantsAssistants(task: number, count: number): void;
  checkPostponed(check: PostponedCheck): void;
  /** The thread is gone before it has checked these tasks. False if it is too late to run them again. */
  redo(tasks: readonly number[]): boolean;
}

/** A thread that is blocked in a system call cannot be ended; after this long, its task counts as stopped anyway. */
const KILLING_MS = 500;

/** Far longer than a comparison of captured values takes, unless the thread is stuck. */
const CHECKING_MS = 10_000;

const UNCHECKED =
  "A worker was stopped before it had checked that this action's tasks left their captured values alone. Run the action again.";

/** While it has no work it does not keep the process alive. */
export class Thread {
  readonly deliveries = new DeliveryTracker();
  task: LocalTask | undefined;
  /** False once it has died, or been told to. */
  isAlive = true;
  hasStarted = false;
  needsEnding = false;
  private readonly worker: Worker;
  private readonly setup: WorkerSetup;
  private readonly processes = new Set<number>();
  /** The check is put off for as long as the thread gets tasks of the same program. */
  private postponedCheck: PostponedCheck | undefined;
  private readonly requestedChecks: PostponedCheck[] = [];
  private sharesS3Thread = false;
  private death: Death | undefined;
  private crash: Error | undefined;
  private onEnded: ((end: WorkerEnd) => void) | undefined;

  constructor(
    private readonly options: ThreadOptions,
    private readonly listener: ThreadListener,
  ) {
    this.worker = newWorker(join(__dirname, "worker.cjs"), options.heapBytes);
    this.setup = {
      pages: options.pages,
      unprinted: sharedNumber(),
      hasOpenValues: sharedNumber(),
      hasPendingWork: sharedNumber(),
    };
    this.worker.postMessage(this.setup);
    this.worker.on("message", (message: FromWorker) => this.receive(message));
    this.worker.on("error", (error: Error) => (this.crash ??= error));
    this.worker.on("exit", () => this.exited());
    this.worker.unref();
  }

  run(task: LocalTask, bundle: Bundle): void {
    if (task.program !== this.postponedCheck?.program) this.askForCheck();
    this.task = task;
    this.send({ type: "run", task, delivery: this.deliveries.deliveryFor(bundle) });
  }

  /** Lets it read through the driver's S3 thread. No answer comes, so this does not keep the process alive. */
  shareS3Thread(): void {
    if (this.sharesS3Thread) return;
    this.sharesS3Thread = true;
    const channel = openS3Channel();
    this.worker.postMessage({ type: "s3Channel", channel } satisfies ToWorker, [channel.port]);
  }

  get hasPendingWork(): boolean {
    return Atomics.load(this.setup.hasPendingWork, 0) === 1;
  }

  /** Lets an idle thread finish its pending work and close its values, and then ends it. */
  async end(): Promise<WorkerEnd> {
    const end = await this.askToEnd("end");
    await this.kill();
    return end;
  }

  /** Kills it in the middle of a task, after a moment in which to close its values, if it has any. */
  async stop(end?: TaskEnd): Promise<void> {
    if (this.hasPendingWork) warnOfLostWork("A worker was stopped");
    // It checks another action's tasks before it starts this one. Cutting that short would repeat their side effects.
    const lastCheck = this.requestedChecks.at(-1);
    if (lastCheck) {
      this.isAlive = false;
      await within(CHECKING_MS, lastCheck.failure);
    }
    if (Atomics.load(this.setup.hasOpenValues, 0) === 1)
      await within(CLOSING_MS, this.askToEnd("closeValues"));
    await this.kill(end);
  }

  /** Its task, if it has one, ends with `end` once the thread is gone. */
  async kill(end: TaskEnd = { type: "stopped" }): Promise<void> {
    [this.isAlive, this.onEnded] = [false, undefined];
    const terminated = this.worker.terminate();
    this.killProcesses();
    await within(KILLING_MS, terminated);
    this.finishTask(end);
  }

  killProcesses(): void {
    for (const pid of this.processes) killProcess(pid);
    this.processes.clear();
  }

  private askToEnd(type: "end" | "closeValues"): Promise<WorkerEnd> {
    this.isAlive = false;
    this.send({ type });
    return new Promise<WorkerEnd>((resolve) => (this.onEnded = resolve));
  }

  private send(message: ToWorker): void {
    this.worker.ref();
    this.worker.postMessage(message);
  }

  private receive(message: FromWorker): void {
    switch (message.type) {
      case "started":
        this.hasStarted = true;
        return this.listener.workerStarted();
      case "taskEnded":
        return this.taskEnded(message);
      case "wantsAssistants":
        return this.task && this.listener.wantsAssistants(this.task.id, message.count);
      case "checked":
        this.requestedChecks.shift()?.settle(message.failure);
        return this.unrefIfIdle();
      case "dying":
        this.death = message.death;
        for (const check of this.takeChecks()) check.settle(message.lostWrite);
        return;
      case "print":
        return print(message, this.setup.unprinted);
      case "process":
        if (message.isRunning) this.processes.add(message.pid);
        else this.processes.delete(message.pid);
        return;
      case "ended":
        return this.onEnded?.(message.end);
    }
  }

  private taskEnded({
    end,
    hasLeftovers,
    needsEnding,
    hasPostponedCheck,
  }: FromWorker & { type: "taskEnded" }): void {
    if (!this.isAlive) return;
    this.needsEnding = needsEnding;
    if (!hasPostponedCheck) {
      this.postponedCheck?.settle(end.type === "failed" && end.failure.isPermanent ? end.failure : undefined);
      this.postponedCheck = undefined;
    } else if (!this.postponedCheck) {
      this.listener.checkPostponed((this.postponedCheck = new PostponedCheck(this.task!.program)));
    }
    this.postponedCheck?.tasks.push(this.task!.id);
    // What a failed attempt left running would add to the next one's accumulators, and repeat its side effects.
    if (end.type === "failed" && hasLeftovers) void this.stop(end);
    else this.finishTask(end);
  }

  private finishTask(end: TaskEnd): void {
    const { task } = this;
    this.task = undefined;
    for (const check of this.isAlive ? [] : this.takeChecks())
      check.settle(
        this.listener.redo(check.tasks) ? undefined : this.failureOf(new StagelightError(UNCHECKED)),
      );
    this.unrefIfIdle();
    if (task) this.listener.taskEnded(task.id, end);
    if (!this.task) this.askForCheck();
  }

  private takeChecks(): PostponedCheck[] {
    const checks = [...this.requestedChecks.splice(0), this.postponedCheck];
    this.postponedCheck = undefined;
    return checks.filter((check) => check !== undefined);
  }

  private askForCheck(): void {
    if (!this.postponedCheck || !this.isAlive) return;
    this.requestedChecks.push(this.postponedCheck);
    this.postponedCheck = undefined;
    this.send({ type: "check" });
  }

  private unrefIfIdle(): void {
    const isIdle = !this.task && this.requestedChecks.length === 0 && !this.onEnded;
    if (isIdle) this.worker.unref();
  }

  private exited(): void {
    const wasExpected = !this.isAlive;
    this.isAlive = false;
    this.killProcesses();
    const { failure, isAfterTask } = this.death ?? {
      failure: this.failureOfCrash(),
      isAfterTask: !this.task,
    };
    this.onEnded?.({ error: failure.error, leftOpen: [] });
    if (wasExpected) return;
    if (isAfterTask) throwUncaught(failure.error, this.options.classes);
    else if (this.hasPendingWork) failForLostWork("A worker died");
    // A task that another's error cut short starts again, without losing one of its attempts.
    this.finishTask(isAfterTask ? { type: "stopped" } : { type: "failed", failure });
  }

  private failureOfCrash(): TaskFailure {
    const { crash = new StagelightError("A worker thread exited.") } = this;
    const isOutOfMemory = (crash as NodeJS.ErrnoException).code === "ERR_WORKER_OUT_OF_MEMORY";
    return this.failureOf(isOutOfMemory ? new StagelightError(outOfHeap(this.options.heapBytes)) : crash);
  }

  private failureOf(error: Error): TaskFailure {
    return {
      error: describeError(error, this.options.classes),
      isPermanent: false,
      partition: this.task?.partition ?? 0,
    };
  }
}

function sharedNumber(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(4));
}
