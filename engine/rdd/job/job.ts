// This file runs one call of an action, as one or more requests to the back end.
import type { BackendJob, StagePlan } from "../../backend/contract";
import { captureSite, reviveError } from "../../closure";
import { isPrimitive } from "../../records/copy";
import type { LazySite, Snapshot } from "../../closure/contract";
import { assertUnchanged } from "../../formats";
import type { FileStatus, Split } from "../../formats/contract";
import { blame, StagelightError } from "../../support/errors";
import { guardSignals } from "../../process/lifetime";
import type { StageInfo } from "../../plan/events";
import { span } from "../../plan/flows";
import type { ActionName } from "../../plan/actions";
import { isWatched, publish } from "../../process/publish";
import { resultTooLarge } from "../../task/actions";
import type { Tally, TaskActionName, TaskFailure } from "../../task/program";
import { NOTHING, type Need } from "../../usage/need";
import { needOfAction, needOfInput } from "../../usage/operator-needs";
import { checkSignal } from "../arguments";
import type { ActionOptions } from "../types";
import type { Driver } from "../driver";
import { failedNodes, failureOf, JobTrace, stagesOf } from "./trace";
import { noteReturned } from "../lineage/copies";
import { lineageOf, nodeOf, type RddNode } from "../lineage/node";
import { fieldsInto, planFields, WHOLE, type StageFields } from "./fields";
import { definitionsOf } from "./definitions";
import { assertMemosAgree } from "./memo-agreement";
import { prepareLineage } from "./prepare";
import { previewResult } from "./result-preview";
import { bundleStage, ship, shipClasses } from "./shipping";

/** What the workers do for an action, or for one step of it. */
export interface TaskAction {
  readonly name: TaskActionName;
  readonly snapshot?: Snapshot;
  readonly parameters?: unknown;
  /** Set for work that the engine needs done first. */
  readonly helper?: StageInfo["helper"];
  /** The line to blame for its failures, if not the action's. */
  readonly site?: LazySite;
}

let lastJob = -1;

/** Runs `body` as one call of an action. It starts at once, so that arguments are snapshotted at the call. */
export async function runAction<Result>(
  rdd: object,
  action: ActionName,
  options: ActionOptions | undefined,
  body: (job: Job) => Promise<Result>,
): Promise<Result> {
  const job = new Job(nodeOf(rdd), action, captureSite());
  try {
    job.cancelOn(options?.signal);
    const result = await body(job);
    job.succeed(result);
    return result;
  } catch (error) {
    throw job.fail(error);
  }
}

/** One call of an action. */
export class Job {
  readonly id = ++lastJob;
  readonly driver: Driver;
  private readonly controller = new AbortController();
  signal = this.controller.signal;
  /** `AbortSignal.any` holds it weakly, and a timeout that is collected never fires. */
  private userSignal: AbortSignal | undefined;
  private readonly trace = new JobTrace(this.id);
  /** The input files that its tasks have read so far, each with one of its splits. */
  private readonly inputs = new Map<FileStatus, Split>();
  private hasStarted = false;
  /** Set if a peek does not carry it out. Such a job never starts. */
  isLeftOut = false;

  constructor(
    public target: RddNode,
    readonly action: string,
    readonly site: LazySite,
  ) {
    this.driver = target.driver;
    this.driver.jobs.add(this);
  }

  /** Has the user's signal cancel the job too. */
  cancelOn(userSignal: AbortSignal | undefined): void {
    if (userSignal === undefined) return;
    this.userSignal = checkSignal(this.action, userSignal);
    // Unlike a listener, this lets any number of jobs share one signal without Node's warning of a leak.
    this.signal = AbortSignal.any([this.signal, this.userSignal]);
  }

  cancel(reason: Error): void {
    this.controller.abort(reason);
  }

  capture(...args: unknown[]): Snapshot {
    return this.driver.shared.capture(args);
  }

  /** What every partition of the target gave, in the order of the partitions. */
  run<Result>(action: TaskAction, partitions?: readonly number[]): Promise<Result[]> {
    return this.gather(this.target, action, partitions);
  }

  /** Plans the lineage, and does its helper jobs. */
  prepare(): Promise<void> {
    this.start();
    planFields(this.target, () => WHOLE);
    return prepareLineage(this, this.target);
  }

  async gather<Result>(target: RddNode, action: TaskAction, chosen?: readonly number[]): Promise<Result[]> {
    this.start();
    if (this.driver.peek && !action.helper) await this.driver.peek.admit(this);
    // A helper job may read an RDD outside of this job's own lineage.
    if (action.helper) this.driver.announcer.beforeJob(lineageOf(target));
    // This comes before the helper jobs, so that the shuffles which they write will do for this job too.
    const fields = planFields(target, () => this.needOf(target, action));
    // A checkpoint's own job is the last step of preparing it.
    if (action.helper !== "checkpoint") await prepareLineage(this, target);
    await ship(this.driver, [action.snapshot]);
    await shipClasses(this.driver);

    const partitions = chosen ?? span(0, target.count);
    const results = new Map<number, readonly Uint8Array[]>();
    const unguard = guardSignals();
    try {
      const job = this.backendJobOf(target, action, fields, partitions, results);
      for (const split of await this.driver.backend.run(job)) this.inputs.set(split.file, split);
    } finally {
      unguard();
    }
    // Check the input files once more, since a task notices a change only while it has the file open.
    assertUnchanged(this.driver.backend.fileSystem, [...this.inputs.values()]);
    const values = this.driver.codec.decodeAll(partitions.flatMap((partition) => results.get(partition)!));
    const reachesProgram = !action.helper || action.helper === "merging";
    if (reachesProgram && !values.every(isPrimitive)) noteReturned(target, values);
    return values as Result[];
  }

  succeed(result: unknown): void {
    if (this.isLeftOut) return this.end();
    // An action such as `take(0)` has its answer without running anything.
    if (!this.hasStarted) this.start();
    this.end();
    publish(() => ({ type: "job-ended", job: this.id, result: previewResult(result, this.action) }));
  }

  /** Returns the error, with the action's line if it had none. */
  fail(error: unknown): unknown {
    if (error instanceof StagelightError) blame(error, this.site());
    this.end();
    if (this.hasStarted)
      publish(() => ({
        type: "job-failed",
        job: this.id,
        cancelled: this.signal.aborted,
        failure: failureOf(error),
      }));
    return error;
  }

  /** Plans the lineage and announces the job, unless that has been done. */
  start(): void {
    this.signal.throwIfAborted();
    if (this.hasStarted) return;
    this.driver.peek?.noteJob(this);
    this.driver.assertRunning();
    this.target.planLineage();
    this.hasStarted = true;
    const lineage = lineageOf(this.target);
    this.driver.announcer.beforeJob(lineage);
    publish(() => {
      const cutAt = lineage.filter((node) => node.checkpoint === "written").map((node) => node.id);
      const { id, action, target } = this;
      return {
        type: "job-started",
        job: { id, action, site: this.site(), target: target.id, stages: stagesOf(lineage).length, cutAt },
      };
    });
  }

  private end(): void {
    const { jobs, backend, shared } = this.driver;
    jobs.delete(this);
    if (!this.hasStarted) return;
    publish(() => ({
      type: "totals",
      cache: isWatched() ? backend.cacheUse() : [],
      accumulators: isWatched() ? shared.describeAccumulators() : [],
      skippedRecords: shared.skippedRecords.value,
    }));
  }

  /** What `action` needs of the records of `target`. */
  private needOf(target: RddNode, { name, helper, snapshot }: TaskAction): Need {
    const functions = snapshot?.functions ?? [];
    // All the steps of an action ask for the same, so that none has to write a shuffle again.
    if (!helper && target === this.target) return needOfAction({ name: this.action, functions });
    if (name === "count") return NOTHING;
    const readsKeys = name === "sampleKeys" || name === "countKeys";
    const hasKeyFunction = name === "sampleKeys" && snapshot !== undefined;
    return readsKeys
      ? needOfInput({ name: hasKeyFunction ? "sortBy" : "sortByKey", functions }, NOTHING, 0, 1)
      : WHOLE;
  }

  private backendJobOf(
    target: RddNode,
    action: TaskAction,
    fields: StageFields,
    partitions: readonly number[],
    results: Map<number, readonly Uint8Array[]>,
  ): BackendJob {
    const { driver } = this;
    const { name, snapshot, parameters, helper } = action;
    const { largestResult } = driver.backend.taskMemory;
    let resultSize = 0;
    return {
      action: helper ? `${helper} for ${this.action}` : this.action,
      site: this.site,
      target,
      partitions,
      consistency: helper ? {} : this,
      signal: this.signal,
      observer: this.trace.observer(target, name, helper),
      bundle: (stage, rdds) =>
        bundleStage(
          driver,
          stage,
          rdds as Iterable<RddNode>,
          {
            action: name,
            job: this.id,
            snapshot,
            parameters,
          },
          stage.feeds ? fieldsInto(stage.feeds.rdd as RddNode, stage.feeds.input) : fields,
        ),
      definitions: () => definitionsOf(driver, action),
      explain: (stage, failure) => this.explain(stage, failure, action.site ?? this.site),
      accept: (partition, report, result) => {
        assertMemosAgree(report.memoEntries ?? []);
        for (const tally of driver.codec.decodeAll(report.tallies) as Tally[]) {
          const [accumulator, [owner, id, , at], ...added] = tally;
          if (!helper || owner === "rdd") driver.shared.record(tally);
          // The final merge counts beside the first partition. A sort's key function counts in the sort itself.
          else if (helper === "merging") driver.shared.record([accumulator, [owner, id, 1, at], ...added]);
        }
        if (!result) return;
        if ((resultSize += report.resultSize) > largestResult) throw resultTooLarge(largestResult);
        results.set(partition, result);
      },
    };
  }

  private explain(stage: StagePlan, failure: TaskFailure, actionSite: LazySite): Error {
    const error = reviveError(failure.error, this.driver.capturer.classes);
    const reader = stage.feeds?.rdd as RddNode | undefined;
    const culprit =
      lineageOf(reader ?? (stage.head as RddNode)).find((node) => node.id === failure.node) ?? reader;
    blame(error, (culprit?.site ?? actionSite)());
    failedNodes.set(error, culprit?.id);
    return Object.assign(
      error,
      { partition: failure.partition },
      failure.record !== undefined && { record: failure.record },
    );
  }
}
