// This file is the map side of a shuffle. It divides a partition's records among the partitions of the RDD that reads
// the shuffle, which is called its reader. `openShuffle` in pipeline.ts is the reduce side.
import { OPERATORS, type OperatorName } from "../plan/operators";
import { BatchWriter } from "../records/codec";
import { ShapeFinder } from "../records/shape-finder";
import { notInlined } from "../support/not-inlined";
import { IMPLEMENTATIONS } from "./operators";
import { combineBeforeShuffle } from "./operators/combine";
import { writeWithoutRepeats } from "./operators/repeats";
import { evaluationOf } from "./pipeline";
import type { Place } from "./place";
import type { ShuffleOutput } from "./program";
import {
  customPartition,
  hashPartition,
  inheritedRangePartition,
  rangePartition,
  type CustomRouting,
  type Ranges,
} from "./routing";
import { ShuffleWatch } from "./shuffle-watch";
import { batchBytesFor } from "./spill";
import type { Stream, Work } from "./stream";
import type { Task } from "./task";

const UNWATCHED_STRIDE = 256;

type Router = (key: unknown) => number;

export function* writeShuffle(records: Stream, output: ShuffleOutput): Work {
  const { task } = records;
  const { reader, input, routing, carried } = output;
  const place = task.newPlace(["rdd", reader.id, 1 + input, task.spec.partition], reader.closure);
  place.isPartial = reader.isPartial === true || carried !== undefined;
  const evaluation = evaluationOf(task, reader, place);
  const implementation = IMPLEMENTATIONS[reader.op as OperatorName];
  const pairs = implementation.toPairs?.(records, evaluation, input) ?? records;
  const combiner = implementation.combiner?.(evaluation);

  const of = routing.kind === "round-robin" ? "records" : "pairs";
  const writer = new ShuffleWriter(task, output, of, routerFor(task, output, place), place);
  const write = (first: unknown, second?: unknown): void =>
    writer.writerOf(first, second).append(first, second);
  try {
    do {
      if (implementation.ignoresRepeats) yield* writeWithoutRepeats(pairs, place, write);
      else if (combiner) yield* combineBeforeShuffle(pairs, place, combiner, write);
      else if (of === "records") yield* pairs.drain({ kind: "records", place, f: write });
      else yield* pairs.drain({ kind: "shuffle", place, state: writer });
      writer.flush();
    } while (task.pieces?.next());
  } catch (error) {
    throw task.blame(error, place);
  }
}

/** Gives nothing for hashing, which V8 inlines only if it is called by name. */
function routerFor(task: Task, { reader, routing }: ShuffleOutput, place: Place): Router | undefined {
  const { count } = reader;
  switch (routing.kind) {
    case "hash":
      return undefined;
    case "round-robin": {
      // Each task starts elsewhere, so that many short partitions do not all fill the first few.
      let next = hashPartition(task.spec.partition, count);
      return () => (next = (next + 1) % count);
    }
    case "range": {
      const [ranges] = task.closure<[Ranges]>(routing.closure);
      const sorts = OPERATORS[reader.op as OperatorName].helperJob === "sampling";
      return sorts
        ? (key) => rangePartition(key, ranges)
        : (key) => inheritedRangePartition(key, ranges, count);
    }
    case "custom": {
      const [partitioner] = task.closure<[CustomRouting]>(routing.closure);
      return task.placed(place, (key: unknown) => customPartition(key, partitioner, count));
    }
  }
}

/** The state behind a `shuffle` sink, whose per-record code is in `loop-code.ts`. */
export class ShuffleWriter {
  private readonly writers: (BatchWriter | undefined)[];
  private shapes: ShapeFinder | undefined;
  private readonly records: number[];
  private readonly bytes: number[];
  private readonly watch: ShuffleWatch | undefined;
  /** Counts down to the next record that the watch sees. */
  private untilSample = 1;

  constructor(
    private readonly task: Task,
    private readonly output: ShuffleOutput,
    private readonly of: "records" | "pairs",
    private readonly route: Router | undefined,
    place: Place,
  ) {
    const { count } = output.reader;
    this.writers = new Array<undefined>(count).fill(undefined);
    this.records = new Array<number>(count).fill(0);
    this.bytes = new Array<number>(count).fill(0);
    this.watch = task.program.isWatched ? new ShuffleWatch(place) : undefined;
  }

  /** The writer of the partition that this record, or this key and value, go to. */
  writerOf(first: unknown, second: unknown): BatchWriter {
    const { route, writers } = this;
    const target = route ? route(first) : hashPartition(first, writers.length);
    const writer = writers[target];
    return --this.untilSample > 0 && writer
      ? writer
      : ShuffleWriter.sampleOrOpen(this, target, first, second);
  }

  /** What is written next starts afresh, so a piece's batches do not depend on the pieces before it. */
  flush(): void {
    for (const writer of this.writers) writer?.flush();
    this.writers.fill(undefined);
    this.shapes = undefined;
    if (this.watch) this.task.metrics.shuffle = this.watch.facts(this.records, this.bytes);
  }

  /** V8 throws compiled code away at a call that it has never seen made, so this one is made without a watch too. */
  private static readonly sampleOrOpen = notInlined(
    (shuffle: ShuffleWriter, target: number, first: unknown, second: unknown): BatchWriter => {
      const { watch, of } = shuffle;
      if (shuffle.untilSample === 0) {
        const stride =
          of === "pairs" ? watch?.see([first, second], target, [first]) : watch?.see(first, target);
        shuffle.untilSample = stride ?? UNWATCHED_STRIDE;
      }
      return (shuffle.writers[target] ??= shuffle.writerFor(target));
    },
  );

  private writerFor(target: number): BatchWriter {
    const { task } = this;
    const emit = (batch: Uint8Array, rows: number): void => {
      task.host.emit(target, batch);
      this.records[target]! += rows;
      this.bytes[target]! += batch.length;
      task.metrics.recordsOut += rows;
      task.metrics.bytesOut += batch.length;
    };
    this.shapes ??= new ShapeFinder(task.codec.classes, this.output.carried);
    return new BatchWriter(task.codec, this.of, emit, batchBytesFor(task, this.writers.length), this.shapes);
  }
}
