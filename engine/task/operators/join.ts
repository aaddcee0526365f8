// A hash join: one side is held in a table, and the other streams past it without being grouped.
import { KeyTable } from "../../records/key-table";
import { notAPair, type Pair } from "../../records/pair";
import { Gauge } from "../gauge";
import type { Place } from "../place";
import { Buckets, FAN_OUT, SpillSpace, type Spool } from "../spill";
import { CHUNK_RECORDS, type Feed, type Stream } from "../stream";
import type { Task } from "../task";

/** Which results a join gives: those of keys on both sides, and those of keys on one side only. */
export interface JoinKind {
  readonly matches: boolean;
  readonly leftOnly: boolean;
  readonly rightOnly: boolean;
}

/** A side that is too large after this many splits has few keys, and is joined piece by piece. */
const DEEPEST_SPLIT = 3;
/** Small joins always hold the right side, which gives results in the order of the left. */
const WORTH_SWAPPING_BYTES = 16 * 1024;
const BYTES_PER_ROW = 48;

/** Gives `[key, [left, right]]`. */
export function* join(left: Stream, right: Stream, kind: JoinKind, place: Place, level = 0): Feed {
  const { task } = left;
  const holdsLeft = (right.decodedWeight ?? 0) > (left.decodedWeight ?? Infinity) + WORTH_SWAPPING_BYTES;
  const [held, streamed] = holdsLeft ? [left, right] : [right, left];
  const space = new SpillSpace(task);
  const table = new JoinTable(task, kind, holdsLeft, place);

  let heldBuckets: Buckets | undefined;
  const hold = (key: unknown, value: unknown): void => {
    if (heldBuckets) heldBuckets.append(key, value);
    else if (table.add(key, task.keep(value))) table.moveTo((heldBuckets = new Buckets(space, level)));
  };
  yield* held.drain({ kind: "pairs", place, f: hold });

  if (!heldBuckets) {
    yield* table.probe(streamed.feed(), table.keepsUnmatchedStreamed);
    yield* table.unmatched();
    return;
  }
  heldBuckets.flush();
  const streamedBuckets = new Buckets(space, level);
  yield* streamed.drain({ kind: "pairs", place, f: (key, value) => streamedBuckets.append(key, value) });
  streamedBuckets.flush();
  const [lefts, rights] = holdsLeft ? [heldBuckets, streamedBuckets] : [streamedBuckets, heldBuckets];
  for (let bucket = 0; bucket < FAN_OUT; bucket++) {
    const [leftPart, rightPart] = [lefts.spools[bucket]!, rights.spools[bucket]!];
    if (level + 1 < DEEPEST_SPLIT) yield* join(leftPart.stream(), rightPart.stream(), kind, place, level + 1);
    else yield* joinInPieces(task, leftPart, rightPart, kind, place);
  }
  space.release();
}

/** Holds as much of the right side as fits, streams the whole left side past it, and repeats. */
function* joinInPieces(task: Task, left: Spool, right: Spool, kind: JoinKind, place: Place): Feed {
  const rightKeys = new KeyTable(task.codec.classes);
  let table = new JoinTable(task, kind, false, place);
  for (const [key, value] of right.records() as Iterable<Pair>) {
    rightKeys.idOf(key, true);
    if (!table.add(key, value)) continue;
    yield* table.probe(left.chunks(), false);
    yield* table.unmatched();
    table = new JoinTable(task, kind, false, place);
  }
  yield* table.probe(left.chunks(), false);
  yield* table.unmatched();

  if (!kind.leftOnly) return;
  for (const pairs of left.chunks() as Iterable<Pair[]>) {
    yield pairs
      .filter(([key]) => rightKeys.idOf(key, false) < 0)
      .map(([key, value]) => [key, [value, undefined]]);
  }
}

/** The held side. A key's rows are chained by index, so that a key with one row needs no array of its own. */
class JoinTable {
  readonly keepsUnmatchedStreamed: boolean;
  private readonly keepsUnmatchedHeld: boolean;
  private readonly keys: KeyTable;
  private readonly gauge: Gauge;
  /** By row. */
  private values: unknown[] = [];
  private nextRow: number[] = [];
  /** By key id. */
  private firstRow: number[] = [];
  private lastRow: number[] = [];
  private wasMatched = new Uint8Array(0);

  constructor(
    private readonly task: Task,
    private readonly kind: JoinKind,
    private readonly holdsLeft: boolean,
    private readonly place: Place,
  ) {
    this.keepsUnmatchedHeld = holdsLeft ? kind.leftOnly : kind.rightOnly;
    this.keepsUnmatchedStreamed = holdsLeft ? kind.rightOnly : kind.leftOnly;
    this.keys = new KeyTable(task.codec.classes);
    this.gauge = new Gauge(task.memory.allowance, BYTES_PER_ROW);
  }

  /** Returns whether the table is now full. */
  add(key: unknown, value: unknown): boolean {
    const id = this.keys.idOf(key, true);
    const row = this.values.push(value) - 1;
    this.nextRow.push(-1);
    if (id === this.firstRow.length) this.firstRow.push(row);
    else this.nextRow[this.lastRow[id]!] = row;
    this.lastRow[id] = row;
    return this.gauge.add(key, value);
  }

  moveTo(buckets: Buckets): void {
    this.keys.keys.forEach((key, id) => {
      for (let row = this.firstRow[id]!; row >= 0; row = this.nextRow[row]!)
        buckets.append(key, this.values[row]);
    });
    this.keys.clear();
    [this.values, this.nextRow, this.firstRow, this.lastRow] = [[], [], [], []];
  }

  *probe(feed: Feed, keepsUnmatched: boolean): Feed {
    const { task, keys, values, firstRow, nextRow } = this;
    const wasMatched = (this.wasMatched = new Uint8Array(keys.size));
    for (const chunk of feed) {
      if (chunk instanceof Promise) {
        yield chunk;
        continue;
      }
      let results: unknown[] = [];
      for (const record of chunk) {
        if (!Array.isArray(record) || record.length !== 2)
          throw task.blame(notAPair(record), this.place, record);
        const key: unknown = task.keep(record[0]);
        const value: unknown = task.keep(record[1]);
        const id = keys.idOf(key, false);
        if (id >= 0) wasMatched[id] = 1;
        else if (keepsUnmatched) results.push(this.result(key, undefined, value));

        let row = id >= 0 && this.kind.matches ? firstRow[id]! : -1;
        do {
          if (row >= 0) results.push(this.result(key, values[row], value));
          if (results.length >= CHUNK_RECORDS) {
            yield results;
            results = [];
          }
        } while (row >= 0 && (row = nextRow[row]!) >= 0);
      }
      yield results;
    }
  }

  /** The held rows that `probe` found no partner for, if the join keeps them. */
  *unmatched(): Feed {
    if (this.keepsUnmatchedHeld) yield this.unmatchedResults();
  }

  private *unmatchedResults(): Generator<unknown> {
    for (const [id, key] of this.keys.keys.entries()) {
      if (this.wasMatched[id]) continue;
      for (let row = this.firstRow[id]!; row >= 0; row = this.nextRow[row]!) {
        yield this.result(key, this.values[row], undefined);
      }
    }
  }

  private result(key: unknown, held: unknown, streamed: unknown): unknown {
    return [key, this.holdsLeft ? [held, streamed] : [streamed, held]];
  }
}
