// This file decides which task runs next, and what follows from each one's end. It has no threads, timers or clock of
// its own: everything reaches it as a call, and is dealt with before that call returns.
import type { BackendJob, TaskObserver } from "../backend/contract";
import { StagelightError } from "../support/errors";
import type { Split } from "../formats/contract";
import type { Bundle } from "../task/delivery";
import { TaskAttempt } from "./task-attempt";
import { cutOf } from "./cut";
import type { Eviction } from "./eviction";
import { launchOrder } from "./launch-order";
import { splitsOf, type LocalTask, type TaskEnd, type TaskSuccess } from "./messages";
import type { BlockEntry, DataVersion } from "./stored-output";
import { JobPlan, type ActiveStage } from "./job-plan";
import type { BlockStore } from "./store";
import { dependenciesOf, type TaskDependencies } from "./task-dependencies";

/** A block that is lost or damaged this often fails its job. */
const MAX_LOSSES = 4;

/** Whoever runs the tasks. It reports the end of each to `Scheduler.taskEnded`, later. */
export interface Workers {
  /** How many there can be. */
  readonly size: number;
  readonly hasFreeWorker: boolean;
  /** Returns the number of the worker that took it. */
  start(task: LocalTask, bundle: Bundle): number;
  stop(task: number): void;
  /** How many more tasks could run now, if there were workers for them. */
  noteWaiting(tasks: number): void;
}

interface ActiveJob {
  readonly job: BackendJob;
  readonly plan: JobPlan;
  readonly tasks: Set<number>;
  /** What each task that has succeeded has done. */
  readonly finished: Map<number, { stage: ActiveStage; partition: number; written: BlockEntry[] }>;
  /** What its finished results were made from. */
  readonly versions: Set<DataVersion>;
  /** How often each block has turned out to be lost or damaged. */
  readonly losses: Map<BlockEntry, number>;
  readonly splitsRead: Split[];
  readonly settle: () => void;
  /** Set once it has failed and only waits for its tasks to stop. */
  failure?: { readonly error: Error };
  lastServed: number;
}

interface LaunchedTask {
  readonly id: number;
  readonly active: ActiveJob;
  readonly stage: ActiveStage;
  readonly partition: number;
  readonly attempt: TaskAttempt;
  readonly observer: TaskObserver;
  /** Set if a part of it that one thread has finished is not to be used. */
  isTakenBack?: true;
}

export class Scheduler {
  private readonly jobs = new Set<ActiveJob>();
  private readonly tasks = new Map<number, LaunchedTask>();
  private readonly versionsOfResults = new WeakMap<object, Set<DataVersion>>();
  private readonly events: (() => void)[] = [];
  private lastTask = 0;
  /** The last task to have started before room was made on the disk. */
  private lastTaskOnFullDisk = 0;

  constructor(
    private readonly store: BlockStore,
    private readonly eviction: Eviction,
    private readonly workers: Workers,
    private readonly maxAttempts: number,
  ) {}

  get isIdle(): boolean {
    return this.jobs.size === 0 && this.tasks.size === 0;
  }

  /** Gives the parts of input files that the job has read. */
  submit(job: BackendJob): Promise<readonly Split[]> {
    return new Promise((resolve, reject) => {
      job.signal.throwIfAborted();
      const versions = this.versionsOfResults.get(job.consistency) ?? new Set();
      this.versionsOfResults.set(job.consistency, versions);
      const cancel = (): void => this.handle(() => this.fail(active, job.signal.reason));
      const settle = (): void => {
        job.signal.removeEventListener("abort", cancel);
        if (active.failure) reject(active.failure.error);
        else resolve(active.splitsRead);
      };
      const active: ActiveJob = {
        job,
        plan: new JobPlan(job, this.store),
        versions,
        settle,
        tasks: new Set(),
        finished: new Map(),
        losses: new Map(),
        splitsRead: [],
        lastServed: 0,
      };
      job.signal.addEventListener("abort", cancel);
      this.handle(() => {
        this.jobs.add(active);
        this.replan([active]);
      });
    });
  }

  /** Ends that come twice, or for a task that is unknown, are ignored. */
  taskEnded(id: number, end: TaskEnd): void {
    this.handle(() => this.ended(id, end));
  }

  /** Takes back what some tasks of one job have done, so that they run again. False if that job is over. */
  redo(tasks: readonly number[]): boolean {
    const running = tasks.flatMap((id) => this.tasks.get(id) ?? []);
    for (const task of running) task.isTakenBack = true;
    const active = [...this.jobs].find(({ finished }) => tasks.some((id) => finished.has(id)));
    if (!active) return running.length > 0;
    this.handle(() => {
      for (const { stage, partition, written } of tasks.flatMap((id) => active.finished.get(id) ?? [])) {
        stage.remaining.add(partition);
        for (const entry of written) this.store.drop(entry);
      }
      this.replan(this.jobs);
    });
    return true;
  }

  /** To be called when a worker has become free or wanted, other than by the end of a task. */
  workersChanged(): void {
    this.handle(() => undefined);
  }

  /** To be called when blocks have come or gone other than by a task or by eviction. */
  storeChanged(): void {
    this.handle(() => this.replan(this.jobs));
  }

  /** An observer may cancel a job while it is told of a task, so an event waits for the one before it. */
  private handle(event: () => void): void {
    if (this.events.push(event) > 1) return;
    try {
      for (const next of this.events) {
        next();
        this.advance();
      }
    } finally {
      this.events.length = 0;
    }
  }

  private ended(id: number, reported: TaskEnd): void {
    const task = this.tasks.get(id);
    if (!task) return;
    const end: TaskEnd = task.isTakenBack && reported.type === "succeeded" ? { type: "stopped" } : reported;
    const { active, stage, partition } = task;
    this.tasks.delete(id);
    active.tasks.delete(id);
    stage.running.delete(partition);
    task.attempt.release();
    if (end.type !== "succeeded" || active.failure) this.store.freeAllOf(id);
    else active.finished.set(id, { stage, partition, written: task.attempt.written });

    this.guarded(active, () => {
      if (active.failure || end.type === "stopped") task.observer.failed();
      else if (end.type === "succeeded") this.succeeded(task, end);
      else this.failed(task, end);
    });
  }

  private succeeded(
    { active, stage, partition, attempt, observer }: LaunchedTask,
    success: TaskSuccess,
  ): void {
    const { isCurrent, invalidatedOthers } = attempt.commit(success);
    if (isCurrent) {
      stage.remaining.delete(partition);
      for (const split of splitsOf(attempt.data)) active.splitsRead.push(split);
      observer.ended(success.report.metrics);
    } else {
      observer.failed();
    }
    const result = Array.isArray(success.output) ? success.output : undefined;
    if (isCurrent && result) for (const version of attempt.versions) active.versions.add(version);
    if (invalidatedOthers) this.replan(this.jobs);
    if (isCurrent) active.job.accept(partition, success.report, result);
  }

  /** Throws if the task is not to be tried again. */
  private failed(task: LaunchedTask, { failure, damagedFile }: TaskEnd & { type: "failed" }): void {
    const { id, active, stage, partition } = task;
    const error = active.job.explain(stage.plan, failure);
    task.observer.failed(error);
    if (damagedFile !== undefined) {
      // Damaged input is not the reader's fault, so it counts against the block.
      const entry = task.attempt.entryOfFile(damagedFile);
      if (!entry) return;
      this.store.dropDamaged(entry);
      this.replan(this.jobs);
      if (increment(active.losses, entry) >= MAX_LOSSES) throw error;
    } else if (failure.isPermanent && isDiskFull(error)) {
      if (this.eviction.clearDisk()) this.lastTaskOnFullDisk = this.lastTask;
      if (id > this.lastTaskOnFullDisk) throw error;
    } else if (failure.isPermanent || increment(stage.failures, partition) >= this.maxAttempts) {
      throw error;
    }
  }

  private replan(jobs: Iterable<ActiveJob>): void {
    for (const active of jobs) {
      if (active.failure) continue;
      this.guarded(active, () => {
        for (const version of active.versions)
          if (!version.isCurrent) throw new StagelightError(INDETERMINATE);
        active.plan.update();
      });
    }
  }

  /** Gives each free worker a task, of the job that has the fewest going, and settles the jobs that are over. */
  private advance(): void {
    for (const active of this.jobs) if (!active.failure) active.plan.retireFinished();
    this.eviction.trim();
    const candidates = [...this.jobs];
    while (this.workers.hasFreeWorker && candidates.length > 0) {
      const [active] = candidates.sort((a, b) => a.tasks.size - b.tasks.size || a.lastServed - b.lastServed);
      if (!this.guarded(active!, () => this.launchNext(active!))) candidates.shift();
    }
    const waiting = candidates.map(({ failure, plan }) => (failure ? 0 : plan.waitingTasks));
    this.workers.noteWaiting(waiting.reduce((sum, tasks) => sum + tasks, 0));
    for (const active of this.jobs) {
      const hasNothingToLaunch = active.failure !== undefined || active.plan.stages.length === 0;
      if (active.tasks.size > 0 || !hasNothingToLaunch) continue;
      this.jobs.delete(active);
      active.plan.release();
      active.settle();
    }
  }

  private launchNext(active: ActiveJob): boolean {
    if (active.failure) return false;
    // Threads take different stages while they can, since each thread that runs a stage must compile it anew.
    const ready = active.plan.stages.filter(({ isReady }) => isReady);
    for (const stage of ready.sort((a, b) => a.running.size - b.running.size)) {
      if (!stage.hasStarted)
        stage.remaining = new Set(launchOrder(this.store, stage.plan.head, [...stage.remaining]));
      for (const partition of stage.remaining) {
        // Another job may have computed this block, or a cached one that it needs, or may be at it now.
        const entry = stage.output?.entries[partition];
        if (entry?.block) stage.remaining.delete(partition);
        const isDoneOrRunning = entry?.block || entry?.isBusy || stage.running.has(partition);
        if (isDoneOrRunning) continue;
        const found = dependenciesOf(this.store, stage.plan.head, partition);
        if (found.cached.some(({ entry }) => entry.isBusy)) continue;
        this.launch(active, stage, partition, found);
        return true;
      }
    }
    return false;
  }

  private launch(active: ActiveJob, stage: ActiveStage, partition: number, found: TaskDependencies): void {
    const { job } = active;
    const bundle = (stage.bundle ??= job.bundle(stage.plan, stage.rdds));
    if (!stage.hasStarted) job.observer.stageStarted(stage.plan, stage.remaining.size);
    stage.hasStarted = true;

    const cut = cutOf(bundle.program, found, job.action, this.workers.size);
    const id = (active.lastServed = ++this.lastTask);
    const attempt = new TaskAttempt(this.store, this.eviction, found, stage.output?.entries[partition]);
    const spec = { program: bundle.program.id, partition, attempt: increment(stage.launches, partition) - 1 };
    let worker: number;
    try {
      worker = this.workers.start({ id, cut, ...spec, ...attempt.data }, bundle);
    } catch (error) {
      attempt.release();
      throw error;
    }
    const observer = job.observer.taskStarted(stage.plan, partition, spec.attempt, worker);
    this.tasks.set(id, { id, active, stage, partition, attempt, observer });
    active.tasks.add(id);
    stage.running.add(partition);
  }

  /** Whatever goes wrong on one job's behalf fails that job alone. */
  private guarded<T>(active: ActiveJob, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.fail(active, error);
      return undefined;
    }
  }

  private fail(active: ActiveJob, error: unknown): void {
    if (active.failure) return;
    active.failure = { error: error as Error };
    for (const id of active.tasks) this.workers.stop(id);
  }
}

function isDiskFull({ cause }: Error): boolean {
  const code = (cause as NodeJS.ErrnoException | undefined)?.code;
  return code === "ENOSPC" || code === "EDQUOT";
}

function increment<Key>(counts: Map<Key, number>, key: Key): number {
  const count = (counts.get(key) ?? 0) + 1;
  counts.set(key, count);
  return count;
}

const INDETERMINATE =
  "A partition had to be computed again and came out different, and part of this action's result was made from " +
  "the old one. A function in the lineage is not deterministic: seed it, or call checkpoint() on its RDD.";
