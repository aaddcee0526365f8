// This file defines the lazy stream of records that passes from one operator to the next.
import { LazyRecords } from "../records/lazy-records";
import { fusePull, fusePush, type RowKind, type RowOperator, type Sink, type TakeBatch } from "./fuse";
import type { Place } from "./place";
import { Copier, needOfCallback, type CopyNeed } from "./sharing";
import type { Task, UserFunction } from "./task";

/** "Await this, then ask again." Operators pass it up untouched, so each is written once, synchronously. */
export type Wait = Promise<unknown>;

/** Chunks of records, with a `Wait` wherever async code upstream needs one. */
export type Feed = Iterable<Iterable<unknown> | Wait, void>;

/** Work that may have to wait; run it with `yield*`. */
export type Work<T = void> = Generator<Wait, T, unknown>;

/** V8 stops inlining and optimising in functions much longer than this many steps. */
const STEPS_PER_LOOP = 32;
/** Samples are taken by a slower copy of a loop, which handles chunks until this many records have come in. */
const SAMPLING_RECORDS = 64;

interface Encoded {
  readonly batches: Iterable<Uint8Array>;
  readonly weight: number;
}

/** Where a stream's records come from. */
export interface Producer {
  readonly feed: Feed;
  /** Whether the feed may still give a `Wait`. */
  mayWait(): boolean;
  /** Whether nothing else refers to the records, as when they have just been decoded. */
  readonly isUnshared?: boolean;
  /** Set if the feed only decodes these batches. A consumer reads either them or the feed. */
  readonly encoded?: Encoded;
}

/** The records of one partition, not yet computed: a producer, and row operators that are still to be fused. */
export class Stream {
  private isDrained = false;
  /** What the stream's consumer needs of records that share objects. Of one that only pulls, nothing is known. */
  private findCopyNeed = (): CopyNeed => "all";

  constructor(
    readonly task: Task,
    private producer: Producer,
    private readonly rows: readonly RowOperator[] = [],
  ) {}

  static ofBatches(task: Task, batches: Iterable<Uint8Array>, weight: number): Stream {
    const feed = task.codec.chunksOf(batches);
    return new Stream(task, { feed, mayWait: () => false, isUnshared: true, encoded: { batches, weight } });
  }

  /** The output of an operator that waits only when its inputs do. */
  static after(inputs: readonly Stream[], feed: Feed): Stream {
    return new Stream(inputs[0]!.task, { feed, mayWait: () => inputs.some((input) => input.mayWait()) });
  }

  /** For an operator that puts one object in several records of its `output`, which may be made later. */
  static copierFor(output: () => Stream): Copier {
    return new Copier(() => output().findCopyNeed(), true);
  }

  /** The batches of records that come straight from a shuffle or a spill. */
  get encoded(): Encoded | undefined {
    return this.rows.length === 0 ? this.producer.encoded : undefined;
  }

  /** Whether nothing else refers to the records, so that their consumer may hold and change them. */
  get isUnshared(): boolean {
    return this.producer.isUnshared === true && this.rows.every((row) => row.kind === "count");
  }

  mayWait(): boolean {
    return !this.isDrained && this.producer.mayWait();
  }

  apply(kind: RowKind, place: Place, f: UserFunction): Stream {
    const next: Stream = this.with({
      kind,
      place,
      f: kind.startsWith("flat") ? this.placedGenerator(place, f) : this.task.placed(place, f),
      copier: kind === "flatMapValues" ? Stream.copierFor(() => next) : undefined,
    });
    // `map` and `flatMap` give only their function's results. The others pass on the record, or its key.
    const passesRecordOn = kind !== "map" && kind !== "flatMap";
    return this.followedBy(next, () => needOfCallback(f, passesRecordOn, () => next.findCopyNeed()));
  }

  counted(place: Place): Stream {
    const next = this.with({ kind: "count", place });
    return this.followedBy(next, () => next.findCopyNeed());
  }

  /** Puts a part of the producer's feed in its place. The rows that are still to be fused get only that part. */
  narrow(partOf: (feed: Feed) => Feed): void {
    this.producer = { ...this.producer, feed: partOf(this.producer.feed), encoded: undefined };
  }

  /** Computes every record into `sink`, or as many as it wants. */
  *drain(sink: Sink): Work {
    this.findCopyNeed = () => (sink.handsOnRecords ? "all" : "none");
    const loopFor = this.loops((takesSamples) => fusePush(this.task, this.rows, sink, takesSamples));
    for (const item of this.producer.feed) {
      if (item instanceof Promise) yield item;
      else if (loopFor()(item)) break;
    }
    this.isDrained = true;
  }

  drainPairsInBatches(place: Place, f: TakeBatch): Work {
    return this.drain({ kind: "batches", place, f, ownsRecords: this.isUnshared, handsOnRecords: true });
  }

  /** The records as lazy chunks, each of which must be used up before the next is asked for. */
  *feed(): Generator<Iterable<unknown> | Wait, void> {
    const loopFor = this.loops((takesSamples) => fusePull(this.task, this.rows, takesSamples));
    const onlyCounts = this.rows.every((row) => row.kind === "count");
    for (const given of this.producer.feed) {
      const item = onlyCounts && given instanceof LazyRecords ? given.toArray() : given;
      if (item instanceof Promise || this.rows.length === 0) {
        yield item;
      } else if (onlyCounts && Array.isArray(item) && !this.isSampling()) {
        for (const { place } of this.rows) place.records += item.length;
        yield item;
      } else {
        yield loopFor()(item);
      }
    }
    this.isDrained = true;
  }

  private with(row: RowOperator): Stream {
    if (this.rows.length < STEPS_PER_LOOP) return new Stream(this.task, this.producer, [...this.rows, row]);
    // A partition in pieces is drained once for each.
    return Stream.after([this], { [Symbol.iterator]: () => this.feed() }).with(row);
  }

  /** Where the rows were too many for one loop, `next` pulls from this stream, and the search ends. */
  private followedBy(next: Stream, findCopyNeed: () => CopyNeed): Stream {
    if (next.producer === this.producer) this.findCopyNeed = findCopyNeed;
    return next;
  }

  private loops<Loop>(fuse: (takesSamples: boolean) => Loop): () => Loop {
    let sampling: Loop | undefined;
    let fast: Loop | undefined;
    return () => (this.isSampling() ? (sampling ??= fuse(true)) : (fast ??= fuse(false)));
  }

  private isSampling(): boolean {
    if (!this.task.program.isWatched) return false;
    const places = this.rows.filter((row) => row.kind === "count").map((row) => row.place);
    return places.some((place) => place.wantsSamples) && places[0]!.records < SAMPLING_RECORDS;
  }

  /** A generator's body runs between the steps downstream, so it has to enter its place again each time. */
  private placedGenerator(place: Place, f: UserFunction): UserFunction {
    const { task } = this;
    if (!task.program.hasAccumulators) return f;
    return task.placed(place, (record: unknown) => {
      const result = f(record);
      return isIterable(result) && !Array.isArray(result) ? entering(task, place, result) : result;
    });
  }
}

export function isIterable(value: unknown): value is Iterable<unknown> {
  return typeof (value as Partial<Iterable<unknown>> | undefined)?.[Symbol.iterator] === "function";
}

function* entering(task: Task, place: Place, records: Iterable<unknown>): Generator<unknown> {
  for (const record of records) {
    yield record;
    task.enter(place);
  }
}

/** Gives what the promise resolves to. */
export function* wait<T>(promise: PromiseLike<T>): Work<T> {
  let result: T | undefined;
  yield Promise.resolve(promise).then((value) => (result = value));
  return result as T;
}

/** Drives work to its end. If what it waits for fails, so does this. */
export async function finish<T>(work: Work<T>): Promise<T> {
  try {
    for (;;) {
      const step = work.next();
      if (step.done) return step.value;
      await step.value;
    }
  } finally {
    work.return(undefined as T);
  }
}

/** Makes records in chunks that are small enough to die young. */
export function* inChunks(count: number, recordAt: (index: number) => unknown): Generator<unknown[], void> {
  for (let start = 0; start < count; start += CHUNK_RECORDS) {
    const chunk = new Array<unknown>(Math.min(CHUNK_RECORDS, count - start));
    for (let offset = 0; offset < chunk.length; offset++) chunk[offset] = recordAt(start + offset);
    yield chunk;
  }
}

export const CHUNK_RECORDS = 1024;
