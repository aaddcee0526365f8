// This file holds the pairs of one input of a group or a join, and sorts their values by key.
import { doubled } from "../../records/doubled";
import { EncodedPairs } from "../../records/encoded-values";
import type { KeyTable } from "../../records/key-table";
import { ShortStrings } from "../../records/short-strings";
import { estimateSize } from "../../records/size";
import { ValueList } from "../../records/value-list";
import { notInlined } from "../../support/not-inlined";
import type { Gauge } from "../gauge";
import type { Place } from "../place";
import type { Buckets } from "../spill";
import type { Stream, Work } from "../stream";
import type { Task } from "../task";

/** A key's slot in the table. */
export const BYTES_PER_KEY = 64;
/** A value's id, its place in the sorted order, and its place in its group. */
export const BYTES_PER_ROW = 20;

/**
 * The values of one input, each with its key's id. They lie in one list until all have come, and only then
 * are they sorted: an array for each key, grown value by value, is far slower.
 */
export class GroupedValues {
  values = new ValueList();
  rows = 0;
  /** After `sort`: the rows in the order of their ids, and where each id's start among them. */
  sorted = new Int32Array(0);
  starts = new Int32Array(0);
  /** How much more than the gauge says the values will take once they are all decoded. */
  growthOnDecoding = 0;
  private ids = new Int32Array(64);

  /** Values that come encoded stay so, unless they can have more primitives than `widestEncoded`. */
  constructor(
    private readonly task: Task,
    private readonly keys: KeyTable,
    private readonly gauge: Gauge,
    private readonly widestEncoded = Infinity,
  ) {}

  /** Takes in every pair. `overflow` is asked between batches, and once it gives buckets, the rest goes there. */
  *fill(input: Stream, place: Place, overflow: () => Buckets | undefined): Work {
    let buckets = overflow();
    if (!input.encoded) {
      return yield* input.drainPairsInBatches(place, (keys, values, count) => {
        if (buckets) buckets.appendAll(keys, values, count);
        else this.addDecoded(keys, values, count);
        buckets ??= overflow();
      });
    }
    const room = Math.ceil(this.gauge.limit / BYTES_PER_ROW);
    this.ids = new Int32Array(Math.max(this.ids.length, Math.min(input.encoded.weight, room)));
    for (const batch of input.encoded.batches) {
      if (buckets) buckets.appendBatch(batch);
      else this.addEncoded(batch);
      buckets ??= overflow();
    }
  }

  addEncoded(batch: Uint8Array): void {
    // Shared pages stay as they are until the task ends. Any other buffer is used again for the next batch.
    const lasting = batch.buffer instanceof SharedArrayBuffer ? batch : new Uint8Array(batch);
    const pairs = new EncodedPairs(this.task.codec, lasting);
    const { values, count } = pairs;
    if (values.width > this.widestEncoded) {
      const keys = pairs.decodeKeys();
      const decoded = keys.map((key, row) => values.at(row, key));
      return this.addDecoded(keys, decoded, count);
    }
    const keys = pairs.locateKeys() ?? pairs.decodeKeys();
    this.values.pushEncoded(values, count);
    this.addKeys(keys, count);
    this.gauge.bytes += values.bytes + BYTES_PER_ROW * count;
    this.growthOnDecoding += estimateSize(values.at(0, keys.at(0))) * count - values.bytes;
  }

  /** Hands over every pair, and lets go of the values. */
  moveTo(buckets: Buckets): void {
    for (let row = 0; row < this.rows; row++) {
      const key = this.keys.keys[this.ids[row]!];
      buckets.append(key, this.values.at(row, key));
    }
    [this.values, this.ids, this.rows] = [new ValueList(), new Int32Array(64), 0];
  }

  /** Adds the size of each group to `sizes`, by id. */
  countInto(sizes: Int32Array): void {
    const { ids, rows } = this;
    for (let row = 0; row < rows; row++) sizes[ids[row]!]!++;
  }

  sort(): void {
    const starts = (this.starts = new Int32Array(this.keys.size + 1));
    this.countInto(starts);
    for (let id = 1; id < starts.length; id++) starts[id]! += starts[id - 1]!;
    this.sorted = sortedRows(this.ids, this.rows, starts);
  }

  /** One id's values, after `sort`. */
  groupOf(id: number, key: unknown): unknown[] {
    const rows = this.sorted.subarray(this.starts[id], this.starts[id + 1]);
    return Array.from(rows, (row) => this.values.at(row, key));
  }

  /**
   * Gives what makes the groups of each window of ids. `windowStarts` ends with the number of ids. A window's values
   * are read in the order in which they lie, since reading them group by group would wait for memory at each one.
   */
  *groupsByWindow(windowStarts: readonly number[]): Generator<() => unknown[][], void> {
    const sizes = new Int32Array(this.keys.size);
    this.countInto(sizes);
    const windowOf = new Int32Array(sizes.length);
    const rowStarts = new Int32Array(windowStarts.length);
    for (let id = 0, window = 0, rows = 0; id < sizes.length; id++) {
      if (id === windowStarts[window + 1]) window++;
      windowOf[id] = window;
      rowStarts[window] = rowStarts[window + 1] = rows += sizes[id]!;
    }
    const sorted = rowsByWindow(this.ids, this.rows, windowOf, rowStarts);
    for (let window = 0; window + 1 < windowStarts.length; window++) {
      const rows = sorted.subarray(2 * rowStarts[window]!, 2 * rowStarts[window + 1]!);
      yield () => GroupedValues.gather(this, rows, sizes, windowStarts[window]!, windowStarts[window + 1]!);
    }
  }

  /** The groups of the ids `from` up to `to`, from their part of `rowsByWindow`. It counts their `sizes` down to 0. */
  private static readonly gather = notInlined(
    (source: GroupedValues, rows: Int32Array, sizes: Int32Array, from: number, to: number): unknown[][] => {
      const { values } = source;
      const { keys } = source.keys;
      const groups = new Array<unknown[]>(to - from);
      for (let id = from; id < to; id++) groups[id - from] = new Array<unknown>(sizes[id]!);
      for (let at = 0; at < rows.length; at += 2) {
        const id = rows[at + 1]!;
        const group = groups[id - from]!;
        group[group.length - sizes[id]!--] = values.at(rows[at]!, keys[id]);
      }
      return groups;
    },
  );

  private addDecoded(keys: readonly unknown[], values: readonly unknown[], count: number): void {
    for (let row = 0; row < count; row++) {
      this.values.push(this.task.keep(values[row]));
      this.gauge.add(values[row]);
    }
    this.addKeys(keys, count);
  }

  private addKeys(keys: readonly unknown[] | ShortStrings, count: number): void {
    const known = this.keys.size;
    const ids =
      keys instanceof ShortStrings
        ? this.keys.addShortStrings(keys, count)
        : this.keys.idsOf(keys, count, true);
    while (this.rows + count > this.ids.length) this.ids = doubled(this.ids);
    if (count === 1) this.ids[this.rows] = ids[0]!;
    else this.ids.set(ids.subarray(0, count), this.rows);
    this.rows += count;
    const added = this.keys.size - known;
    if (added > 0) this.gauge.bytes += added * (BYTES_PER_KEY + estimateSize(this.keys.keys[known]));
  }
}

/** Fills each group from its end, which keeps the order of its rows, and so turns `ends` into the groups' starts. */
function sortedRows(ids: Int32Array, rows: number, ends: Int32Array): Int32Array<ArrayBuffer> {
  const sorted = new Int32Array(rows);
  for (let row = rows - 1; row >= 0; row--) sorted[--ends[ids[row]!]!] = row;
  return sorted;
}

/** As `sortedRows`, where `ends` are those of the windows. Each row is followed by its id, which saves a far read. */
function rowsByWindow(ids: Int32Array, rows: number, windowOf: Int32Array, ends: Int32Array): Int32Array {
  const sorted = new Int32Array(2 * rows);
  for (let row = rows - 1; row >= 0; row--) {
    const at = 2 * --ends[windowOf[ids[row]!]!]!;
    sorted[at] = row;
    sorted[at + 1] = ids[row]!;
  }
  return sorted;
}
