// This file combines the values of each key, for `reduceByKey` and its kin.
import { KeyTable } from "../../records/key-table";
import { estimateSize } from "../../records/size";
import type { Sink } from "../fuse";
import type { Place } from "../place";
import { ReducerArguments } from "../sharing";
import { Buckets, SpillSpace } from "../spill";
import { inChunks, type Feed, type Stream, type Work } from "../stream";
import type { Task, UserFunction } from "../task";
import { BYTES_PER_KEY } from "./grouped-values";

/** Spark's trio: start from a key's first value, add another value, merge two partial results. */
export interface Combiner {
  readonly create: UserFunction;
  readonly add: UserFunction;
  readonly merge: UserFunction;
}

/** Keys that still share a bucket after this many splits are kept in memory, whatever their size. */
export const DEEPEST_SPLIT = 4;
const SAMPLED_ENTRIES = 8;
const LONGEST_CHECK_INTERVAL = 8192;

export function reducer(merge: UserFunction): Combiner {
  return { create: (value: unknown) => value, add: merge, merge };
}

/** How many keys a table may prepare for: one for each row of a shuffle, in a small part of the task's memory. */
export function expectedKeys({ encoded, task }: Stream): number {
  return Math.min(encoded?.weight ?? 0, task.memory.allowance / BYTES_PER_KEY / 8);
}

/** Combines on the map side, handing on the partial results whenever the table is full. */
export function* combineBeforeShuffle(
  input: Stream,
  place: Place,
  combiner: Combiner,
  write: (key: unknown, value: unknown) => void,
): Work {
  const table = new CombineTable(input, place, combiner, write);
  yield* input.drain(table.sink);
  table.empty();
}

/** One pair for each key. What does not fit is spilled by key as partial results, and merged bucket by bucket. */
export function* combine(input: Stream, place: Place, combiner: Combiner, level = 0): Feed {
  const space = new SpillSpace(input.task);
  let buckets: Buckets | undefined;
  const spill = (key: unknown, value: unknown): void =>
    (buckets ??= new Buckets(space, level)).append(key, value);
  const table = new CombineTable(input, place, combiner, level < DEEPEST_SPLIT ? spill : undefined);
  yield* input.drain(table.sink);

  if (!buckets && level === 0) input.task.piecesAt(place)?.expect(table.values.length);
  if (!buckets) return yield* inChunks(table.values.length, (id) => [table.keys.keys[id], table.values[id]]);
  table.empty();
  buckets.flush();
  for (const spool of buckets.spools)
    yield* combine(spool.stream(), place, reducer(combiner.merge), level + 1);
  space.release();
}

/** The state behind a `combine` sink, whose per-record code is in `loop-code.ts`. */
export class CombineTable {
  readonly keys: KeyTable;
  /** Indexed by key id. */
  values = untypedArray();
  untilCheck = 1;
  readonly create: UserFunction;
  readonly arguments: ReducerArguments;
  readonly sink: Sink;
  private readonly task: Task;
  private checkInterval = 1;

  constructor(
    input: Stream,
    place: Place,
    combiner: Combiner,
    private readonly overflow: ((key: unknown, value: unknown) => void) | undefined,
  ) {
    this.task = input.task;
    this.keys = new KeyTable({ expectedSize: expectedKeys(input) });
    this.arguments = new ReducerArguments(combiner.add, input.isUnshared);
    this.create = this.task.placed(place, combiner.create);
    const f = this.task.placed(place, combiner.add);
    this.sink = { kind: "combine", place, f, state: this, ownsRecords: input.isUnshared };
  }

  /** Partial results may grow or not, so the table is measured afresh, and more often as it fills. */
  checkMemory(latestId: number, latestValue: unknown): void {
    const { keys, values } = this;
    const sampled = Math.min(SAMPLED_ENTRIES, values.length);
    let sampledBytes = 0;
    for (let sample = 0; sample < sampled; sample++) {
      const id = Math.floor(((sample + 0.5) * values.length) / sampled);
      sampledBytes += estimateSize(keys.keys[id]) + estimateSize(values[id]);
    }
    // The latest key is likely a hot one, whose result the sample would miss.
    const bytes = keys.bytes + (sampledBytes * values.length) / sampled + estimateSize(values[latestId]);
    const room = this.task.memory.allowance - bytes;
    const growth = estimateSize(keys.keys[latestId]) + estimateSize(latestValue);
    const interval = room > 0 ? Math.ceil(room / growth / 4) : Infinity;
    this.untilCheck = this.checkInterval = Math.min(
      Math.max(interval, 16),
      2 * this.checkInterval,
      LONGEST_CHECK_INTERVAL,
    );
    if (room < 0 && values.length > 1 && this.overflow) this.empty();
  }

  empty(): void {
    const { keys } = this.keys;
    for (let id = 0; id < keys.length; id++) this.overflow!(keys[id], this.values[id]);
    this.keys.clear();
    this.values = untypedArray();
    this.untilCheck = this.checkInterval = Math.min(this.checkInterval, 16);
  }
}

/** V8 remembers what a `[]` literal's arrays came to hold; after one stage of objects it would box every number. */
function untypedArray(): unknown[] {
  return Array.of();
}
