// This file keeps the driver's record of a context's broadcasts and accumulators.
import { bindToCaller } from "../closure";
import { TRAVEL, type Capturer, type LazySite, type Snapshot } from "../closure/contract";
import { StagelightError } from "../support/errors";
import type { AccumulatorValue } from "../plan/events";
import type { Codec } from "../records/codec";
import { DriverAccumulator } from "./accumulator";
import { BroadcastHandle } from "./broadcast";
import type { Merge } from "./running-total";
import { SKIPPED_RECORDS, type Tally } from "./tally";

export interface BroadcastValue {
  readonly id: number;
  readonly snapshot: Snapshot;
}

interface TrackedAccumulator {
  /** A running job reaches its accumulators through its snapshots, so one that is gone can never be read. */
  readonly reference: WeakRef<DriverAccumulator<unknown>>;
  readonly site: LazySite;
}

let lastId = 0;

/** A context's broadcasts and accumulators. Each lives for as long as the program or an RDD refers to it. */
export class SharedVariables {
  readonly skippedRecords: DriverAccumulator<number>;
  private readonly broadcasts = new WeakMap<object, BroadcastValue>();
  private readonly accumulators = new Map<number, TrackedAccumulator>();
  private readonly whenCollected = new FinalizationRegistry<number>((id) => {
    if (!this.accumulators.delete(id)) this.backend.releaseBroadcast(id);
  });

  constructor(
    private readonly backend: { releaseBroadcast(id: number): void },
    private readonly capturer: Capturer,
    private readonly codec: Codec,
  ) {
    this.skippedRecords = new DriverAccumulator(SKIPPED_RECORDS, 0, undefined, codec);
  }

  broadcast<T>(value: T): BroadcastHandle<T> {
    const id = ++lastId;
    const handle = new BroadcastHandle(id, value, () => this.backend.releaseBroadcast(id));
    this.broadcasts.set(handle, { id, snapshot: this.capturer.capture(value) });
    this.whenCollected.register(handle, id);
    return handle;
  }

  accumulator<T>(zero: T, merge: Merge<T> | undefined, site: LazySite): DriverAccumulator<T> {
    const id = ++lastId;
    const digestOfMerge = merge && bindToCaller(() => this.capturer.capture(merge).digest);
    const accumulator = new DriverAccumulator(id, zero, merge, this.codec, digestOfMerge);
    const reference = new WeakRef(accumulator as DriverAccumulator<unknown>);
    this.accumulators.set(id, { reference, site });
    this.whenCollected.register(accumulator, id);
    return accumulator;
  }

  /** Captures a call's arguments, and tells the accumulators among them that their merges have been copied. */
  capture(args: readonly unknown[]): Snapshot {
    const snapshot = this.capturer.capture(args);
    for (const handle of snapshot.handles) if (handle instanceof DriverAccumulator) handle.noteCaptured();
    return snapshot;
  }

  /** Refuses another context's handle: its accumulator would never hear of what this one's tasks add. */
  assertOwns(handle: object): void {
    const refuse = (what: string): never => {
      throw new StagelightError(
        `This ${what} belongs to another Context. Make one with the RDD's own Context.`,
      );
    };
    if (handle instanceof BroadcastHandle && !this.broadcasts.has(handle)) refuse("broadcast");
    if (handle instanceof DriverAccumulator && !this.accumulators.has(handle[TRAVEL]().id))
      refuse("accumulator");
  }

  broadcastsIn(snapshot: Snapshot): BroadcastValue[] {
    return snapshot.handles.flatMap((handle) => this.broadcasts.get(handle) ?? []);
  }

  record([id, scope, additions, value]: Tally): void {
    if (id === SKIPPED_RECORDS) this.skippedRecords.record(scope, additions, value as number);
    else this.accumulators.get(id)?.reference.deref()?.record(scope, additions, value);
  }

  describeAccumulators(): AccumulatorValue[] {
    return [...this.accumulators].flatMap(([id, { reference, site }]) => {
      const accumulator = reference.deref();
      return accumulator ? [{ id, site: site(), value: accumulator.describe() }] : [];
    });
  }
}

export function usesAccumulator(snapshot: Snapshot): boolean {
  return snapshot.handles.some((handle) => handle instanceof DriverAccumulator);
}
