// This file holds one side of a hash join, and matches the other side's pairs against it.
import type { PairBatch } from "../../records/encoded-values";
import { KeyTable } from "../../records/key-table";
import { LazyRecords } from "../../records/lazy-records";
import { mixedArray } from "../../records/mixed-array";
import { ValueList } from "../../records/value-list";
import { notInlined } from "../../support/not-inlined";
import { Gauge } from "../gauge";
import type { Place } from "../place";
import type { Copier } from "../sharing";
import type { Buckets } from "../spill";
import { CHUNK_RECORDS, type Feed, type Stream } from "../stream";
import type { Task } from "../task";
import { BYTES_PER_KEY, BYTES_PER_ROW, GroupedValues } from "./grouped-values";
import { pairBatches } from "./pair-batches";

/** Which results a join gives: those of keys on both sides, and those of keys on one side only. */
export interface JoinKind {
  readonly matches: boolean;
  readonly leftOnly: boolean;
  readonly rightOnly: boolean;
}

/** One evaluation of a join. */
export interface JoinSpec {
  readonly kind: JoinKind;
  readonly place: Place;
  /** For the keys and values that are in more than one result. */
  readonly copier: Copier;
}

/**
 * A held value that stays encoded is decoded for each match. That beats moving it through the garbage collector only
 * if there are this many, and each has at most so many primitives.
 */
const KEPT_ENCODED = { rows: 16_384, width: 8 };
/** In place of a held row: the streamed row has no partner. It is also the id of an unknown key. */
const NO_ROW = -1;

/** The side of a join that is held. */
export class JoinTable {
  readonly keys: KeyTable;
  readonly held: GroupedValues;
  private readonly gauge: Gauge;
  /** By key id, if the join keeps the held rows that have no partner. */
  private wasMatched: Uint8Array | undefined;

  /** `rows` is how many will come, if that is known. */
  constructor(
    task: Task,
    private readonly spec: JoinSpec,
    private readonly holdsLeft: boolean,
    rows = 0,
  ) {
    // Most held sides have one row for each key.
    this.keys = new KeyTable({ expectedSize: Math.min(rows, task.memory.allowance / BYTES_PER_KEY) });
    this.gauge = new Gauge(task.memory.allowance, BYTES_PER_ROW);
    const widestEncoded = rows >= KEPT_ENCODED.rows ? KEPT_ENCODED.width : -1;
    this.held = new GroupedValues(task, this.keys, this.gauge, widestEncoded);
  }

  get isFull(): boolean {
    return this.gauge.isPastLimit;
  }

  moveTo(buckets: Buckets): void {
    this.held.moveTo(buckets);
    this.keys.clear();
  }

  /** Gives the results of the streamed rows in their order, and then those of the held rows that have no partner. */
  *probe(streamed: Stream, keepsUnmatchedStreamed: boolean): Feed {
    const { keys, held, holdsLeft } = this;
    const { kind, place } = this.spec;
    if (holdsLeft ? kind.leftOnly : kind.rightOnly) this.wasMatched = new Uint8Array(keys.size);
    if (held.rows > keys.size || this.wasMatched) held.sort();
    const pieces = streamed.task.piecesAt(place);
    const matches = new Matches(held, held.rows === keys.size, kind.matches, keepsUnmatchedStreamed);

    for (const batch of pairBatches(streamed, place)) {
      if (batch instanceof Promise) {
        yield batch;
        continue;
      }
      const count = batch.keys.length;
      const ids = keys.idsOf(batch.keys, count, false);
      if (this.wasMatched) markMatched(this.wasMatched, ids, count);
      for (matches.nextRow = 0; matches.nextRow < count;) {
        Matches.findNext(matches, ids, count);
        if (!pieces?.skips(matches.count)) yield this.resultsOf(batch, ids, matches);
      }
    }
    if (this.wasMatched) yield this.unmatchedResults(this.wasMatched);
  }

  private resultsOf(batch: PairBatch, ids: Int32Array, matches: Matches): LazyRecords {
    const { holdsLeft, held } = this;
    const { copier } = this.spec;
    const [keys, streamedValues] = [mixedArray(matches.count), mixedArray(matches.count)];
    const hasBigints = readStreamed(batch, matches.streamedRows, copier, keys, streamedValues);
    const heldValues = readHeld(held.values, matches.heldRows, copier, keys);
    if (holdsLeft && (hasBigints || this.keys.hasBigints))
      useHeldKeys(this.keys, ids, matches.streamedRows, keys);
    const [lefts, rights] = holdsLeft ? [heldValues, streamedValues] : [streamedValues, heldValues];
    return new LazyRecords({ keys, lefts, rights }, 0, keys.length, resultAt);
  }

  private *unmatchedResults(wasMatched: Uint8Array): Generator<unknown> {
    const { copier } = this.spec;
    for (const [id, key] of this.keys.keys.entries()) {
      if (wasMatched[id]) continue;
      for (const value of this.held.groupOf(id, key))
        yield [copier.copy(key), this.holdsLeft ? [value, undefined] : [undefined, value]];
    }
  }
}

/** The rows that make up the next results of a streamed batch. */
class Matches {
  count = 0;
  /** After the last result's row comes `nextRow`. */
  readonly streamedRows = new Int32Array(CHUNK_RECORDS + 1);
  readonly heldRows = new Int32Array(CHUNK_RECORDS);
  /** The streamed row to go on from, and how many of its partners it has met. */
  nextRow = 0;
  private partnersMet = 0;

  /** With `oneRowEach`, a key's id is the row of its only value. Without, `held` must be sorted. */
  constructor(
    private readonly held: GroupedValues,
    private readonly oneRowEach: boolean,
    private readonly keepsMatched: boolean,
    private readonly keepsUnmatched: boolean,
  ) {}

  /** `ids` are those of the batch's keys. */
  static readonly findNext = notInlined((matches: Matches, ids: Int32Array, rows: number): void => {
    const { streamedRows, heldRows, oneRowEach, keepsMatched, keepsUnmatched } = matches;
    const { starts, sorted } = matches.held;
    let { nextRow: row, partnersMet } = matches;
    // By an id's sign bit, so that the processor need not guess which rows have a partner.
    const keptBits = (keepsMatched ? 1 : 0) | (keepsUnmatched ? 2 : 0);
    let count = 0;
    while (row < rows && count < CHUNK_RECORDS) {
      const id = ids[row]!;
      streamedRows[count] = row;
      if (oneRowEach || id === NO_ROW || !keepsMatched) {
        heldRows[count] = id;
        count += (keptBits >> (id >>> 31)) & 1;
        row++;
        continue;
      }
      const at = starts[id]! + partnersMet++;
      heldRows[count++] = sorted[at]!;
      if (at + 1 < starts[id + 1]!) continue;
      partnersMet = 0;
      row++;
    }
    matches.nextRow = streamedRows[count] = row;
    matches.partnersMet = partnersMet;
    matches.count = count;
  });
}

function resultAt(table: object, row: number): unknown {
  const { keys, lefts, rights } = table as Record<"keys" | "lefts" | "rights", readonly unknown[]>;
  return [keys[row], [lefts[row], rights[row]]];
}

function markMatched(wasMatched: Uint8Array, ids: Int32Array, count: number): void {
  for (let row = 0; row < count; row++) if (ids[row]! >= 0) wasMatched[ids[row]!] = 1;
}

/**
 * Fills `keys` and `values`, and returns whether a key is a bigint. A row's last result can have its key and value
 * themselves, and the others get copies.
 */
const readStreamed = notInlined(
  (batch: PairBatch, rows: Int32Array, copier: Copier, keys: unknown[], values: unknown[]): boolean => {
    let value: unknown;
    let hasBigints = false;
    for (let at = 0, previous = NO_ROW; at < keys.length; previous = rows[at++]!) {
      const row = rows[at]!;
      const key = batch.keys[row];
      if (row !== previous) value = batch.values.at(row, key);
      const isLast = rows[at + 1] !== row;
      keys[at] = isLast ? key : copier.copy(key);
      values[at] = isLast ? value : copier.copy(value);
      hasBigints ||= typeof key === "bigint";
    }
    return hasBigints;
  },
);

const readHeld = notInlined(
  (list: ValueList, rows: Int32Array, copier: Copier, keys: readonly unknown[]): unknown[] => {
    ValueList.prefetch(list, rows, 0, keys.length);
    const values = mixedArray(keys.length);
    let value: unknown;
    for (let at = 0, previous = NO_ROW; at < keys.length; previous = rows[at++]!) {
      const row = rows[at]!;
      if (row !== previous) value = row === NO_ROW ? undefined : list.at(row, keys[at]);
      values[at] = copier.copy(value);
    }
    return values;
  },
);

/** Where `5n` meets `5`, a match has the left side's key, even if that side is held. */
const useHeldKeys = notInlined(
  (table: KeyTable, ids: Int32Array, streamedRows: Int32Array, keys: unknown[]): void => {
    for (let at = 0; at < keys.length; at++) {
      const id = ids[streamedRows[at]!]!;
      if (id >= 0 && typeof keys[at] !== "object") keys[at] = table.keys[id];
    }
  },
);
