import type { Backend } from "../backend";
import type { Capturer, LazySite, Snapshot } from "../closure/contract";
import type { AccumulatorValue } from "../plan/events";
import type { Codec } from "../records/codec";
import { preview } from "../records/preview";
import { DriverAccumulator, type Merge } from "../shared/accumulator";
import { BroadcastHandle } from "../shared/broadcast";
import { SKIPPED_RECORDS, type Tally } from "../task/program";

const broadcastValues = new WeakMap<object, { id: number; snapshot: Snapshot }>();
let lastId = 0;

/** A context's broadcasts and accumulators. */
export class SharedVariables {
  readonly skippedRecords: DriverAccumulator<number>;
  private readonly accumulators = new Map<
    number,
    { accumulator: DriverAccumulator<unknown>; site: LazySite }
  >();
  private readonly collected = new FinalizationRegistry<number>((id) => this.backend.releaseBroadcast(id));

  constructor(
    private readonly backend: Backend,
    private readonly capturer: Capturer,
    private readonly codec: Codec,
  ) {
    this.skippedRecords = new DriverAccumulator(SKIPPED_RECORDS, 0, undefined, codec);
  }

  get hasAccumulators(): boolean {
    return this.accumulators.size > 0;
  }

  broadcast<T>(value: T): BroadcastHandle<T> {
    const id = ++lastId;
    const handle = new BroadcastHandle(id, value, () => this.backend.releaseBroadcast(id));
    broadcastValues.set(handle, { id, snapshot: this.capturer.capture(value) });
    this.collected.register(handle, id);
    return handle;
  }

  accumulator<T>(zero: T, merge: Merge<T> | undefined, site: LazySite): DriverAccumulator<T> {
    const accumulator = new DriverAccumulator(++lastId, zero, merge, this.codec);
    this.accumulators.set(accumulator.id, { accumulator: accumulator as DriverAccumulator<unknown>, site });
    return accumulator;
  }

  record([id, scope, additions, value]: Tally): void {
    if (id === SKIPPED_RECORDS) this.skippedRecords.record(scope, additions, value as number);
    else this.accumulators.get(id)?.accumulator.record(scope, additions, value);
  }

  describeAccumulators(): AccumulatorValue[] {
    return Array.from(this.accumulators, ([id, { accumulator, site }]) => ({
      id,
      site: site(),
      value: preview(accumulator.value),
    }));
  }
}

/** The value behind a handle, if it is a broadcast's. */
export function broadcastOf(handle: object): { id: number; snapshot: Snapshot } | undefined {
  return broadcastValues.get(handle);
}
