import { fusePull, fusePush, type RowKind, type RowOperator, type Sink, type TakeBatch } from "./fuse";
import type { Place } from "./place";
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

export interface Origin {
  readonly feed: Feed;
  /** Whether the feed may still give a `Wait`. */
  mayWait(): boolean;
  /** Set if the feed is decoded from batches of this weight, and so gives records that nothing else refers to. */
  readonly decodedWeight?: number;
}

/** The records of one partition, not yet computed: an origin, and row operators that are still to be fused. */
export class Stream {
  private isDrained = false;

  constructor(
    readonly task: Task,
    private readonly origin: Origin,
    private readonly rows: readonly RowOperator[] = [],
  ) {}

  static decoded(task: Task, chunks: Iterable<unknown[], void>, decodedWeight: number): Stream {
    return new Stream(task, { feed: chunks, mayWait: () => false, decodedWeight });
  }

  /** The output of an operator that waits only when its inputs do. */
  static after(inputs: readonly Stream[], feed: Feed): Stream {
    return new Stream(inputs[0]!.task, { feed, mayWait: () => inputs.some((input) => input.mayWait()) });
  }

  /** The encoded size, for records that come straight from a shuffle or a spill. */
  get decodedWeight(): number | undefined {
    return this.rows.every((row) => row.kind === "count") ? this.origin.decodedWeight : undefined;
  }

  /** Whether nothing else refers to the records, so that their consumer may hold and change them. */
  get isUnshared(): boolean {
    return this.decodedWeight !== undefined;
  }

  mayWait(): boolean {
    return !this.isDrained && this.origin.mayWait();
  }

  apply(kind: RowKind, place: Place, f: UserFunction): Stream {
    return this.with({
      kind,
      place,
      f: kind.startsWith("flat") ? this.placedGenerator(place, f) : this.task.placed(place, f),
    });
  }

  counted(place: Place): Stream {
    return this.with({ kind: "count", place });
  }

  /** Computes every record into `sink`, or as many as it wants. */
  *drain(sink: Sink): Work {
    const loopFor = this.loops((takesSamples) => fusePush(this.task, this.rows, sink, takesSamples));
    for (const item of this.origin.feed) {
      if (item instanceof Promise) yield item;
      else if (loopFor()(item)) break;
    }
    this.isDrained = true;
  }

  drainPairsInBatches(place: Place, f: TakeBatch): Work {
    return this.drain({ kind: "batches", place, f, ownsRecords: this.isUnshared });
  }

  /** The records as lazy chunks, each of which must be used up before the next is asked for. */
  *feed(): Generator<Iterable<unknown> | Wait, void> {
    const loopFor = this.loops((takesSamples) => fusePull(this.task, this.rows, takesSamples));
    const onlyCounts = this.rows.every((row) => row.kind === "count");
    for (const item of this.origin.feed) {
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
    if (this.rows.length < STEPS_PER_LOOP) return new Stream(this.task, this.origin, [...this.rows, row]);
    return Stream.after([this], this.feed()).with(row);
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

/** Made records in chunks that are small enough to die young. */
export function* inChunks(count: number, recordAt: (index: number) => unknown): Generator<unknown[], void> {
  for (let start = 0; start < count; start += CHUNK_RECORDS) {
    const chunk = new Array<unknown>(Math.min(CHUNK_RECORDS, count - start));
    for (let offset = 0; offset < chunk.length; offset++) chunk[offset] = recordAt(start + offset);
    yield chunk;
  }
}

export const CHUNK_RECORDS = 1024;
