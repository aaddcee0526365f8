// This file runs one task at a time on a worker: it rebuilds the task's closures, computes its partition and reports.
import { createRebuilder, describeError } from "../closure";
import type { Handle, Library, Rebuilder, Rebuilt, Shipped } from "../closure/contract";
import { PackageClassFinder } from "../closure/package-classes";
import { PermanentError } from "../support/errors";
import { Codec } from "../records/codec";
import { WorkerAccumulator } from "../shared/accumulator";
import { BroadcastHandle } from "../shared/broadcast";
import { unlistable } from "../shared/handle";
import { PerWorkerHandle, type Lifecycle } from "../shared/per-worker";
import { setRunningTask } from "../shared/running-task";
import type { Merge } from "../shared/running-total";
import type { Tally } from "../shared/tally";
import { runAction } from "./actions";
import type { Delivery } from "./delivery";
import type { TaskHost } from "./host";
import { openHead } from "./pipeline";
import type { Program, TaskFailure, TaskReport, TaskSpec } from "./program";
import { writeShuffle } from "./shuffle";
import { finish } from "./stream";
import { Task } from "./task";

export type TaskOutcome = { readonly report: TaskReport } | { readonly failure: TaskFailure };

export interface TaskOptions {
  /** Lets the runner put off comparing large values. The caller must then call `runPostponedCheck` before it uses a result. */
  readonly mayPostpone: boolean;
  /** Waits for work that the task's callbacks have started and not awaited. */
  finishPendingWork(program: Program): Promise<unknown>;
}

/** A worker of either back end: it holds what the driver has delivered, and runs one task at a time. */
export class TaskRunner {
  private readonly rebuilder: Rebuilder;
  private readonly codec: Codec;
  private readonly programs = new Map<number, Program>();
  private readonly shipped = new Map<string, Shipped>();
  private readonly rebuilt = new Map<string, Rebuilt>();
  private readonly broadcasts = new Map<number, BroadcastHandle<unknown>>();
  /** The digest of the value that each filled broadcast holds. */
  private readonly broadcastDigests = new Map<number, string>();
  private readonly perWorkerValues = new Map<number, PerWorkerHandle<unknown>>();
  /** The values that tasks have used since they were last compared, each with the program that used it last. */
  private readonly unchecked = new Map<Rebuilt, Program>();
  private latestPartition = 0;
  /** The latest error about a changed value, and the RDD whose callback captured that value. */
  private change: { readonly error: unknown; readonly node: number | undefined } | undefined;
  private newestProgram = 0;
  private undefinedClasses: Shipped[] = [];
  private task: Task | undefined;

  constructor(library: Library, locateModule?: (path: string) => string) {
    this.rebuilder = createRebuilder(library, (handle) => this.revive(handle), locateModule);
    this.codec = new Codec(this.rebuilder.classes, new PackageClassFinder(locateModule));
  }

  receive({ program, closures, classes, keptPrograms, obsoleteClosures }: Delivery): void {
    this.programs.set(program.id, program);
    for (const id of this.programs.keys()) if (!keptPrograms.includes(id)) this.programs.delete(id);
    for (const closure of closures) this.shipped.set(closure.digest, closure);
    for (const digest of obsoleteClosures) {
      this.shipped.delete(digest);
      this.rebuilt.delete(digest);
    }
    for (const [id, digest] of this.broadcastDigests) {
      if (this.shipped.has(digest)) continue;
      BroadcastHandle.release(this.broadcast(id));
      this.broadcastDigests.delete(id);
    }
    this.undefinedClasses.push(...classes);
  }

  async run(spec: TaskSpec, host: TaskHost, options: TaskOptions): Promise<TaskOutcome> {
    const task = new Task(spec, this.programs.get(spec.program)!, host, this.codec, this.rebuilt);
    setRunningTask((this.task = task));
    try {
      process.argv.splice(2, Infinity, ...task.program.processArguments);
      await this.load(task.program, spec.partition);
      const { output } = task.program;
      const records = openHead(task);
      await finish(output.kind === "shuffle" ? writeShuffle(records, output) : runAction(records, output));
      await task.cleanUp();
      await options.finishPendingWork(task.program);
      this.latestPartition = spec.partition;
      const used = this.valuesOf(task.program);
      for (const rebuilt of used) rebuilt.assertAgreed();
      for (const rebuilt of used) {
        if (options.mayPostpone && !rebuilt.isCheckDue) this.unchecked.set(rebuilt, task.program);
        else {
          this.unchecked.delete(rebuilt);
          this.assertUnchanged(rebuilt, task.program);
        }
      }
      return { report: this.reportOf(task) };
    } catch (error) {
      const own = this.failureOf(error);
      await task.cleanUp().catch(() => undefined);
      // Another attempt gets fresh copies, which would hide what earlier tasks did to these.
      const failure = this.runPostponedCheck() ?? own;
      // The task may have changed what it captured.
      for (const digest of digestsOf(task.program)) this.rebuilt.delete(digest);
      return { failure };
    } finally {
      setRunningTask((this.task = undefined));
    }
  }

  get hasPostponedCheck(): boolean {
    return this.unchecked.size > 0;
  }

  /** Makes the comparisons that `run` postponed. */
  runPostponedCheck(): TaskFailure | undefined {
    try {
      for (const [rebuilt, program] of this.unchecked) this.assertUnchanged(rebuilt, program);
      return undefined;
    } catch (error) {
      for (const [digest, rebuilt] of this.rebuilt)
        if (this.unchecked.has(rebuilt)) this.rebuilt.delete(digest);
      return { ...this.failureOf(error), partition: this.latestPartition };
    } finally {
      this.unchecked.clear();
    }
  }

  /** Describes an error as a failure of the running task. */
  failureOf(error: unknown): TaskFailure {
    const { task } = this;
    const culprit = task?.culprit?.error === error ? task?.culprit : undefined;
    const blamed = this.change?.error === error ? this.change : culprit?.place;
    return {
      error: describeError(error, this.rebuilder.classes),
      isPermanent: error instanceof PermanentError,
      node: blamed ? blamed.node : task?.program.head,
      partition: culprit?.place.partition ?? task?.spec.partition ?? 0,
      record: culprit?.record,
    };
  }

  private assertUnchanged(rebuilt: Rebuilt, program: Program): void {
    try {
      rebuilt.assertUnchanged();
    } catch (error) {
      const digest = program.closures.find((each) => this.rebuilt.get(each) === rebuilt);
      this.change = { error, node: digest === undefined ? program.head : ownerOf(digest, program) };
      throw error;
    }
  }

  private async load(program: Program, partition: number): Promise<void> {
    if (this.undefinedClasses.length > 0) await this.rebuilder.defineClasses(this.undefinedClasses);
    this.undefinedClasses = [];
    this.forgetMemosBefore(program, partition);
    for (const digest of digestsOf(program)) {
      if (!this.rebuilt.has(digest))
        this.rebuilt.set(digest, await this.rebuilder.rebuild(this.shipped.get(digest)!));
    }
    const used = this.valuesOf(program);
    const { output } = program;
    const isForeach = output.kind === "action" && output.action.startsWith("foreach");
    const [visitor] = isForeach ? (this.rebuilt.get(output.closure!)!.value as unknown[]) : [];
    const copies = new Map([...program.copies].map(([digest, each]) => [this.rebuilt.get(digest)!, each]));
    this.rebuilder.beginTask(used, { visitor, copies });
    for (const rebuilt of used) rebuilt.activate();
    for (const [id, digest] of program.broadcasts) {
      BroadcastHandle.fill(this.broadcast(id), this.rebuilt.get(digest)!.value);
      this.broadcastDigests.set(id, digest);
    }
  }

  /**
   * The driver's copy of a memo stays empty, so no snapshot shows that it was cleared. Each stage starts afresh.
   * So does a memo that may depend on which record comes first, if it has seen the records of a later partition.
   */
  private forgetMemosBefore({ id }: Program, partition: number): void {
    const isNewStage = id > this.newestProgram;
    if (!isNewStage && partition >= this.latestPartition) return;
    this.newestProgram = Math.max(id, this.newestProgram);
    const copiedOnce = new Set(this.broadcastDigests.values());
    for (const [digest, rebuilt] of this.rebuilt) {
      const isStale = !copiedOnce.has(digest) && (isNewStage || rebuilt.dependsOnOrder);
      if (isStale && rebuilt.discardIfFilled()) this.rebuilt.delete(digest);
    }
  }

  private valuesOf(program: Program): Rebuilt[] {
    return digestsOf(program).map((digest) => this.rebuilt.get(digest)!);
  }

  private revive({ kind, id, payload }: Handle): unknown {
    if (kind === "accumulator")
      return unlistable(new WorkerAccumulator(id, payload as Merge<unknown> | undefined));
    if (kind === "broadcast") return this.broadcast(id);
    if (!this.perWorkerValues.has(id))
      this.perWorkerValues.set(id, unlistable(new PerWorkerHandle(payload as Lifecycle<unknown>)));
    return this.perWorkerValues.get(id);
  }

  private broadcast(id: number): BroadcastHandle<unknown> {
    if (!this.broadcasts.has(id))
      this.broadcasts.set(id, unlistable(new BroadcastHandle(id, undefined, refuseUnpersist)));
    return this.broadcasts.get(id)!;
  }

  private reportOf({ places, program, metrics, resultSize }: Task): TaskReport {
    const tallies = places.flatMap(({ scope, tallies }) =>
      Array.from(tallies, ([id, { additions, value }]): Tally => [id, scope, additions, value]),
    );
    if (program.isWatched) {
      metrics.partitions = places
        .filter(({ scope }) => scope[0] === "rdd" && scope[2] === 0)
        .map((place) => place.facts());
    }
    const memoEntries = this.valuesOf(program).flatMap((rebuilt) => rebuilt.takeMemoEntries());
    return { metrics, tallies: this.codec.encodeAll(tallies), memoEntries, resultSize };
  }
}

/** The RDD whose call has a closure. None means the action, or else the RDD that the stage shuffles into. */
function ownerOf(digest: string, { nodes, output }: Program): number | undefined {
  if (output.kind === "action" && output.closure === digest) return undefined;
  return [...nodes.values()].findLast(({ closure }) => closure === digest)?.id;
}

function digestsOf(program: Program): string[] {
  return [...program.broadcasts.values(), ...program.closures];
}

function refuseUnpersist(): never {
  throw new PermanentError("Only the driver can unpersist a broadcast.");
}
