// This file merges the partitions' results, with the user's function as it was when the action was called.
import { bindToCaller } from "../../closure";
import { ANY_CAPTURED, ANY_RECORD, takeCensus, UNEQUAL } from "../../closure/census";
import type { Snapshot } from "../../closure/contract";
import { BroadcastHandle } from "../../shared/broadcast";
import { StagelightError } from "../../support/errors";
import type { TaskActionName } from "../../task/program";
import { checkFunction } from "../arguments";
import type { Job } from "../job/job";
import { copied, LineageHoldings, noteResults, type Holdings } from "../lineage/copies";
import { internalRecords } from "../lineage/sources";
import { mapByValue, ValueMap } from "./value-map";

/**
 * The last step of an action such as `reduce`. It runs on the driver, unless the function's variables have changed
 * since the call, or it may compare an object with a copy: then one more task runs it from the snapshot.
 */
export class FinalMerge<T> {
  readonly snapshot: Snapshot;
  private readonly capture: () => Snapshot;

  constructor(
    private readonly job: Job,
    private readonly merge: (a: T, b: T) => T,
    private readonly zeros: readonly [T] | [] = [],
  ) {
    checkFunction(job.action, merge);
    this.capture = bindToCaller(() => job.capture(...zeros, merge));
    this.snapshot = this.capture();
  }

  /** All of `partials` as one value, merged in order. There must be at least one. */
  async reduce(partials: readonly T[]): Promise<T> {
    if (partials.length === 1 || this.canRunOnDriver(partials))
      return partials.reduce((a, b) => this.call(a, b));
    return (await this.runOnWorker<T>("reduce", partials))[0]!;
  }

  /** The same from a copy of the zero. `adding` is the snapshot that made the partial results. */
  async fold(start: T, partials: readonly T[], adding: Snapshot): Promise<T> {
    // A task gives nothing if it ends with a zero that the callbacks look for.
    if (partials.length === 0) return this.job.target.count > 0 ? this.zeros[0]! : start;
    if (this.canRunOnDriver([start, ...partials], adding))
      return partials.reduce((a, b) => this.call(a, b), start);
    const merged = await this.runOnWorker<T>("aggregate", partials, adding);
    return merged.length > 0 ? merged[0]! : this.zeros[0]!;
  }

  /** The values of each key as one, merged in order. */
  async reduceByKey<K>(partials: readonly [K, T][]): Promise<ReadonlyMap<K, T>> {
    if (!this.canRunOnDriver(partials.map(([, value]) => value)))
      return mapByValue(await this.runOnWorker<[K, T]>("reduceByKey", partials));
    const totals = new ValueMap<K, T>();
    for (const [key, value] of partials)
      totals.set(key, totals.has(key) ? this.call(totals.get(key)!, value) : value);
    return mapByValue([...totals]);
  }

  private canRunOnDriver(values: readonly T[], maker = this.snapshot): boolean {
    // The values are copies, and only a worker notices that one is compared with another or with its original.
    if (this.snapshot.mayCompare) {
      const { copies } = this.holdingsOfResults(maker);
      const anyShape = [ANY_RECORD, ANY_CAPTURED, UNEQUAL].some((kind) => copies.has(kind));
      const { shapes, isComplete } = takeCensus(copies.size > 0 ? values : []);
      if (!isComplete || [...shapes.values()].some((shape) => anyShape || copies.has(shape))) return false;
    }
    return isUnchanged(this.snapshot, this.capture);
  }

  private runOnWorker<Result>(
    name: TaskActionName,
    partials: readonly unknown[],
    maker = this.snapshot,
  ): Promise<Result[]> {
    const { job, snapshot } = this;
    const source = internalRecords(job.driver, partials, job.site);
    noteResults(source, this.holdingsOfResults(maker));
    return job.gather(source, { name, snapshot, helper: "merging" });
  }

  private holdingsOfResults(maker: Snapshot): Holdings {
    return copied(new LineageHoldings().inAction(this.job.target, "reduce", maker));
  }

  private call(a: T, b: T): T {
    const { merge, job } = this;
    const merged = merge(a, b);
    if (!(merged instanceof Promise)) return merged;
    throw new StagelightError(
      `${job.action}'s function returned a promise. Do async work in mapAsync first.`,
    );
  }
}

/** Whether a value on the driver is sure to behave as its snapshot does on a worker. */
export function isUnchanged(snapshot: Snapshot, captureAgain: () => Snapshot): boolean {
  // The digest does not cover a broadcast's value, which the program may have changed too.
  if (snapshot.handles.some((handle) => handle instanceof BroadcastHandle)) return false;
  try {
    return captureAgain().digest === snapshot.digest;
  } catch {
    // It could be captured before, so it has changed.
    return false;
  }
}
