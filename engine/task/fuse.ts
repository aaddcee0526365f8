// This file turns a run of row operators, and what consumes them, into one generated loop. Each set of user
// functions gets a loop of its own, so V8 inlines them and never allocates the pairs between them.
import { compile } from "../support/compile";
import { PermanentError } from "../support/errors";
import { notInlined } from "../support/not-inlined";
import { RecentMap } from "../support/recent-map";
import { copyFlat, PROMISE_AS_RECORD } from "../records/copy";
import { LazyRecords } from "../records/lazy-records";
import { mixedArray } from "../records/mixed-array";
import { notAPair } from "../records/pair";
import { preview } from "../records/preview";
import { loopSource, type ChunkKind } from "./loop-code";
import type { CombineTable } from "./operators/combine";
import type { Place } from "./place";
import type { Copier, ReducerArguments } from "./sharing";
import type { ShuffleWriter } from "./shuffle";
import type { Task, UserFunction } from "./task";

export type RowKind = "map" | "filter" | "flatMap" | "keyBy" | "mapValues" | "flatMapValues";

/**
 * `count` passes each record on, and counts it as the output of its place. `flatMapValues` has a `copier` for
 * the key that it repeats.
 */
export type RowOperator =
  | { readonly kind: RowKind; readonly place: Place; readonly f: UserFunction; readonly copier?: Copier }
  | { readonly kind: "count"; readonly place: Place };

/** Where a loop's records end. A sink that `handsOnRecords` lets later callbacks have the very objects. */
export type Sink = { readonly place: Place; readonly handsOnRecords?: boolean } & (
  | { readonly kind: "records"; readonly f: (record: unknown) => boolean | void } // True stops the loop.
  | { readonly kind: "pairs"; readonly f: (key: unknown, value: unknown) => void }
  | { readonly kind: "shuffle"; readonly state: ShuffleWriter }
  | { readonly kind: "fold"; readonly f: UserFunction; readonly state: FoldState }
  | ({ readonly kind: "batches"; readonly f: TakeBatch } & Ownership)
  | ({ readonly kind: "combine"; readonly f: UserFunction; readonly state: CombineTable } & Ownership)
);

interface FoldState {
  value: unknown;
  readonly arguments: ReducerArguments;
}

/** Takes the keys and the values of `count` pairs. The arrays are used again after the call. */
export type TakeBatch = (keys: readonly unknown[], values: readonly unknown[], count: number) => void;

interface Ownership {
  /** Whether nothing else refers to the records. */
  readonly ownsRecords: boolean;
}

/** Feeds a chunk to the sink, and returns whether the sink wants no more. */
export type PushLoop = (chunk: Iterable<unknown>) => boolean;

/** Gives a chunk's results one at a time, as they are asked for. */
export type PullLoop = (chunk: Iterable<unknown>) => Iterable<unknown>;

export function fusePush(
  task: Task,
  rows: readonly RowOperator[],
  sink: Sink,
  takesSamples: boolean,
): PushLoop {
  const loopOver = loopsFor(rows, sink, takesSamples);
  return (chunk) => {
    const loop = loopOver(chunk);
    const progress: Progress = { from: 0, batch: undefined };
    for (;;) {
      const outcome = loop(chunk, task, rows, sink, progress);
      if (outcome !== "paused") return outcome === "satisfied";
    }
  };
}

export function fusePull(task: Task, rows: readonly RowOperator[], takesSamples: boolean): PullLoop {
  const loopOver = loopsFor(rows, undefined, takesSamples);
  return (chunk) => loopOver(chunk)(chunk, task, rows) as Iterable<unknown>;
}

/** Where in its chunk a loop has paused, and the pairs that it had gathered by then. */
interface Progress {
  from: number;
  batch: object | undefined;
}

type FusedLoop = (
  chunk: Iterable<unknown>,
  task: Task,
  rows: readonly RowOperator[],
  sink?: Sink,
  progress?: Progress,
) => Iterable<unknown> | "paused" | "satisfied" | undefined;

/** Later tasks, and later rounds of a loop in the job, find their code already optimised. */
const loops = new RecentMap<string, FusedLoop>(1024);

/** Gives the loop that suits a chunk. */
function loopsFor(
  rows: readonly RowOperator[],
  sink: Sink | undefined,
  takesSamples: boolean,
): (chunk: Iterable<unknown>) => FusedLoop {
  const steps = (sink ? [...rows, sink] : rows)
    .map(({ kind, place }) => `${kind}:${place.closure}`)
    .join(" ");
  const loopOver = (chunks: ChunkKind): FusedLoop =>
    loops.obtain(`${chunks} ${takesSamples} ${steps}`, () =>
      compile(loopSource(chunks, rows, sink, takesSamples), {
        copyFlat,
        mixedArray,
        notInlined,
        notAPair,
        notIterable,
        unawaited,
      }),
    );
  const known: Partial<Record<ChunkKind, FusedLoop>> = {};
  return (chunk) => {
    const kind = Array.isArray(chunk) ? "arrays" : chunk instanceof LazyRecords ? "lazy" : "iterables";
    return (known[kind] ??= loopOver(kind));
  };
}

export function notIterable(result: unknown): Error {
  return new PermanentError(
    `The function must return an array or another iterable, but returned ${preview(result)}.`,
  );
}

function unawaited(promise: Promise<unknown>): Error {
  // The task is about to fail for a better reason than this promise's.
  promise.catch(() => undefined);
  return new PermanentError(PROMISE_AS_RECORD);
}
