import type { SortKey } from "../records/order";
import type { Partitioner } from "./partitioner";

/** Any record. As a constraint it makes TypeScript infer `[word, 1]` as a pair rather than as an array. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type -- Every value but null and undefined is meant.
export type Rec = {} | null | undefined | void | [Rec] | [Rec, Rec];

/** A partition count, which stands for a `HashPartitioner` of that size, or a `Partitioner`. */
export type By = number | Partitioner;

/** Maps a record to what it is ordered by. */
export type KeyOf<T> = (record: T) => SortKey;

/** What a function of a whole partition may return. */
export type Records<T> = Iterable<T> | AsyncIterable<T> | PromiseLike<Iterable<T> | AsyncIterable<T>>;

/** A slice of an RDD. A user's own source may add fields of its own. */
export interface Partition {
  readonly index: number;
}

export interface Stats {
  readonly count: number;
  readonly sum: number;
  readonly mean: number;
  readonly min: number;
  readonly max: number;
  /** Of the records as a whole population, as is `stdev`. */
  readonly variance: number;
  readonly stdev: number;
  /** Of the records as a sample, dividing by `count - 1`, as is `sampleStdev`. */
  readonly sampleVariance: number;
  readonly sampleStdev: number;
}
