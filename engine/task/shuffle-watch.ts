// This file samples the records of a shuffle for the report of a run.
import type { ShuffleFacts } from "../plan/events";
import { preview } from "../records/preview";
import { SAMPLED_PARTITIONS, type Place } from "./place";

const SHOWN_MOVES = 12;
const REPORTED_KEYS = 4;
/** When this many keys have been seen, the rare ones are forgotten. */
const TRACKED_KEYS = 512;
/** Primes, so that data with a round period is not always sampled at the same phase. */
const STRIDES = [1, 7, 61, 509, 4093];
const SAMPLES_PER_STRIDE = 128;

/** The facts of two parts of one task's output, of which `first` has the earlier start. */
export function joinShuffleFacts(first: ShuffleFacts, second: ShuffleFacts): ShuffleFacts {
  const targets = [...new Set([...first.targets, ...second.targets])].sort((a, b) => a - b);
  const sums = (of: "records" | "bytes"): number[] =>
    targets.map(
      (to) => (first[of][first.targets.indexOf(to)] ?? 0) + (second[of][second.targets.indexOf(to)] ?? 0),
    );
  const keys = new Map<string, ShuffleFacts["hotKeys"][number]>();
  for (const hot of [...first.hotKeys, ...second.hotKeys])
    keys.set(hot.key, { ...hot, records: hot.records + (keys.get(hot.key)?.records ?? 0) });
  return {
    partitions: first.partitions,
    targets,
    records: sums("records"),
    bytes: sums("bytes"),
    moves: [...first.moves, ...second.moves].slice(0, SHOWN_MOVES),
    hotKeys: [...keys.values()].sort((a, b) => b.records - a.records).slice(0, REPORTED_KEYS),
  };
}

/** Looks at a thinning sample of a shuffle's records, for the panel's partition view and for finding skew. */
export class ShuffleWatch {
  private readonly moves: ShuffleFacts["moves"] = [];
  private readonly keys = new Map<string, { key: string; to: number; records: number }>();
  private samples = 0;
  private stride = 1;

  constructor(private readonly place: Place) {}

  /** Returns how many records to let pass before the next call. */
  see(record: unknown, to: number, key?: [unknown]): number {
    if (this.place.partition < SAMPLED_PARTITIONS && this.moves.length < SHOWN_MOVES)
      this.moves.push({ ...this.place.sampleOf(record), to });
    if (key) this.count(preview(key[0]), to);
    this.stride = STRIDES[Math.min(Math.floor(++this.samples / SAMPLES_PER_STRIDE), STRIDES.length - 1)]!;
    return this.stride;
  }

  /** Each task of a stage reports these, so they leave out what says nothing. */
  facts(records: readonly number[], bytes: readonly number[]): ShuffleFacts {
    const targets = [...records.keys()].filter((target) => records[target]! > 0);
    return {
      partitions: records.length,
      targets,
      records: targets.map((target) => records[target]!),
      bytes: targets.map((target) => bytes[target]!),
      moves: this.moves,
      hotKeys: this.commonest()
        .slice(0, REPORTED_KEYS)
        .filter((key) => key.records > 1),
    };
  }

  private count(key: string, to: number): void {
    const entry = this.keys.get(key) ?? { key, to, records: 0 };
    entry.records += this.stride;
    this.keys.set(key, entry);
    if (this.keys.size < TRACKED_KEYS) return;
    for (const rare of this.commonest().slice(TRACKED_KEYS / 2)) this.keys.delete(rare.key);
  }

  private commonest(): ShuffleFacts["hotKeys"] {
    return [...this.keys.values()].sort((a, b) => b.records - a.records);
  }
}
