// This file holds the workers' halves of the actions. Each turns a partition into a few records for the driver.
import { isDeepStrictEqual } from "node:util";
import { copierOfZero, pathsToMarkers } from "../closure/monitor/monitor";
import { PermanentError } from "../support/errors";
import type { WriteSpec } from "../formats";
import { seededRandom } from "../statistics/random";
import { BatchWriter } from "../records/codec";
import { keysEqual } from "../records/keys";
import { compareKeys } from "../records/order";
import { preview } from "../records/preview";
import {
  addToMoments,
  mergeBigintMoments,
  momentsOfBigint,
  noMoments,
  type BigintMoments,
} from "../statistics/moments";
import { addToSketch, bucketOf, emptySketch } from "../statistics/summaries";
import { Gauge } from "./gauge";
import { combine, reducer } from "./operators/combine";
import { Heap } from "./operators/heap";
import { isThenable, PartitionCall } from "./operators/partition-function";
import { countSampledKeys, type SampleByKeyArguments } from "./operators/sample";
import type { Place } from "./place";
import type { ActionOutput, TaskActionName } from "./program";
import { writeParts, type SaveParameters } from "./save";
import { ReducerArguments } from "./sharing";
import { Stream, type Work } from "./stream";
import type { Task, UserFunction } from "./task";

export function* runAction(records: Stream, output: ActionOutput): Work {
  const { task } = records;
  const place = task.newPlace(["job", output.job, 0, task.spec.partition], output.closure);
  const writer = new BatchWriter(task.codec, "records", (batch) => {
    task.metrics.bytesOut += batch.length;
    task.host.emit(0, batch);
  });
  const gauge = new Gauge(task.memory.largestResult, 0);
  const give = (result: unknown): void => {
    if (gauge.add(result)) throw resultTooLarge(gauge.limit);
    writer.append(result);
  };

  const counted = records.counted(place);
  const each = (f: (record: unknown) => boolean | void): Work => counted.drain({ kind: "records", place, f });
  const action = ACTIONS[output.action] as PartitionAction<unknown[], unknown>;
  try {
    do {
      place.records = 0;
      yield* action(
        { task, place, records: counted, each, give },
        task.closure(output.closure),
        output.parameters,
      );
      writer.flush();
      task.metrics.recordsOut += place.records;
    } while (task.pieces?.next());
  } catch (error) {
    throw task.blame(error, place);
  }
  task.resultSize = gauge.bytes;
}

export function resultTooLarge(limit: number): Error {
  return new PermanentError(
    `The result is larger than maxResultSize (${Math.round(limit / 2 ** 20)} MB in memory). Use take, ` +
      `toLocalIterator or a save action, or give the Context a higher maxResultSize.`,
  );
}

interface ActionInput {
  readonly task: Task;
  readonly place: Place;
  readonly records: Stream;
  /** Calls `f` with each record, until it returns true. */
  readonly each: (f: (record: unknown) => boolean | void) => Work;
  /** Adds to what the driver gets. */
  readonly give: (result: unknown) => void;
}

type PartitionAction<Args = [], Parameters = undefined> = (
  partition: ActionInput,
  args: Args,
  parameters: Parameters,
) => Work;

const collect: PartitionAction = ({ each, give }) => each(give);

const count: PartitionAction<[], number | undefined> = function* (
  { each, place, give },
  _,
  limit = Infinity,
) {
  yield* each(() => place.records >= limit);
  give(place.records);
};

const take: PartitionAction<[], number> = ({ each, place, give }, _, wanted) =>
  each((record) => {
    give(record);
    return place.records >= wanted;
  });

/** The records at some indexes, which are listed for each partition in rising order. */
const pick: PartitionAction<[], Map<number, number[]>> = ({ each, place, give }, _, indexes) => {
  const wanted = indexes.get(place.partition)!.toReversed();
  return each((record) => {
    for (; wanted.at(-1) === place.records - 1; wanted.pop()) give(record);
    return wanted.length === 0;
  });
};

const lookup: PartitionAction<[unknown]> = ({ records, place, give }, [wanted]) =>
  records.drain({
    kind: "pairs",
    place,
    f: (key, value) => (keysEqual(key, wanted) ? give(value) : undefined),
  });

const reduce: PartitionAction<[UserFunction]> = function* ({ task, place, records, each, give }, [f]) {
  const merge = task.placed(place, f);
  const args = new ReducerArguments(f, records.isUnshared);
  let total: unknown;
  yield* each((record) => {
    const merged = place.records === 1 ? record : merge(total, args.second(record));
    total = merged === record ? args.first(record) : merged;
  });
  if (place.records > 0) give(total);
};

const reduceByKey: PartitionAction<[UserFunction]> = ({ place, records, give }, [merge]) =>
  Stream.after([records], combine(records, place, reducer(merge))).drain({ kind: "records", place, f: give });

const aggregate: PartitionAction<[unknown, UserFunction]> = function* (
  { task, place, records, give },
  [zero, add],
) {
  const start = copierOfZero(zero, (value) => task.codec.copy(value))();
  const state = { value: start, arguments: new ReducerArguments(add, records.isUnshared) };
  yield* records.drain({ kind: "fold", place, f: task.placed(place, add), state });
  // A zero such as `NONE` would arrive as a copy, which the merge could not recognise. It adds nothing, so it stays.
  const isMarker = state.value === start && pathsToMarkers(zero).length > 0;
  if (!isMarker || !isDeepStrictEqual(start, zero)) give(state.value);
};

/** The first `count` records in order of key, each as `[key, record]`. */
const best: PartitionAction<[UserFunction?], { count: number; sign: number }> = function* (
  partition,
  [keyOf],
  { count, sign },
) {
  const { task, place, records, give } = partition;
  type Entry = { key: unknown; record: unknown; arrival: number };
  const worstFirst = (a: Entry, b: Entry): number =>
    sign * compareKeys(b.key, a.key) || b.arrival - a.arrival;
  const heap = new Heap(worstFirst);
  const offer = (key: unknown, record: unknown): void => {
    const isFull = heap.items.length === count;
    if (isFull && sign * compareKeys(key, heap.top!.key) >= 0) return;
    const entry = { key: task.keep(key), record: task.keep(record), arrival: place.records };
    if (isFull) heap.replaceTop(entry);
    else heap.push(entry);
  };
  if (keyOf) yield* records.apply("keyBy", place, keyOf).drain({ kind: "pairs", place, f: offer });
  else yield* partition.each((record) => offer(record, record));
  for (const { key, record } of heap.items.sort(worstFirst).reverse()) give([key, record]);
};

const foreach: PartitionAction<[UserFunction]> = function* ({ task, place, records }, [f]) {
  const call = task.placed(place, f);
  for (const chunk of records.feed()) {
    if (chunk instanceof Promise) {
      yield chunk;
      continue;
    }
    for (const record of chunk) {
      const blame = (error: unknown): never => {
        throw task.blame(error, place, record);
      };
      try {
        const result = call(record);
        if (isThenable(result)) yield Promise.resolve(result).catch(blame);
      } catch (error) {
        blame(error);
      }
    }
  }
};

const foreachPartition: PartitionAction<[UserFunction]> = function* ({ task, place, records }, [f]) {
  yield* (yield* PartitionCall.prepare(task, place, [records])).run(f);
};

/** Gives `[the sum of the numbers, that of the bigints]`. */
const sum: PartitionAction = function* ({ each, give }) {
  const ofNumbers = new Float64Array(1);
  let ofBigints: bigint | undefined;
  yield* each((record) => {
    if (typeof record === "bigint") ofBigints = (ofBigints ?? 0n) + record;
    else ofNumbers[0]! += asNumber(record);
  });
  give([ofNumbers[0], ofBigints]);
};

const stats: PartitionAction = function* ({ each, give }) {
  const ofNumbers = noMoments();
  let ofBigints: BigintMoments | undefined;
  yield* each((record) => {
    if (typeof record === "bigint") ofBigints = mergeBigintMoments(ofBigints, momentsOfBigint(record));
    else addToMoments(ofNumbers, asNumber(record));
  });
  give([ofNumbers, ofBigints]);
};

const histogram: PartitionAction<[], number[]> = function* ({ each, give }, _, edges) {
  const counts = new Array<number>(edges.length - 1).fill(0);
  yield* each((record) => {
    const bucket = bucketOf(typeof record === "bigint" ? Number(record) : asNumber(record), edges);
    if (bucket >= 0) counts[bucket]!++;
  });
  give(counts);
};

const sketch: PartitionAction<[], number> = function* ({ each, give }, _, relativeError) {
  const registers = emptySketch(relativeError);
  yield* each((record) => void addToSketch(registers, record));
  give(registers);
};

/** Gives `[records in the partition, an even sample of their keys]`. The arguments are those of the sort. */
const sampleKeys: PartitionAction<unknown[], number> = function* (
  { task, place, records, give },
  [keyOf],
  size,
) {
  const random = seededRandom(place.partition);
  const keys: unknown[] = [];
  // Reservoir sampling by Li's method, which draws how many records to skip and not a number for each.
  let threshold = 1;
  let nextTaken = 1;
  const offer = (key: unknown): void => {
    if (place.records < nextTaken) return;
    keys[keys.length < size ? keys.length : Math.floor(random() * size)] = task.codec.copy(key);
    if (keys.length === size) threshold *= (1 - random()) ** (1 / size);
    nextTaken += 1 + (threshold < 1 ? Math.floor(Math.log(1 - random()) / Math.log1p(-threshold)) : 0);
  };
  const pairs = typeof keyOf === "function" ? records.apply("keyBy", place, keyOf as UserFunction) : records;
  yield* pairs.drain({ kind: "pairs", place, f: offer });
  give([place.records, keys]);
};

const countKeys: PartitionAction<SampleByKeyArguments> = function* ({ place, records, give }, args) {
  give(yield* countSampledKeys(records, place, args));
};

const save: PartitionAction<[WriteSpec], SaveParameters> = function* (
  { task, place, each, give },
  [spec],
  parameters,
) {
  give(yield* writeParts(task, place.partition, each, spec, parameters));
};

function asNumber(record: unknown): number {
  if (typeof record !== "number")
    throw new PermanentError(`This action needs numbers, but got ${preview(record)}.`);
  return record;
}

const ACTIONS = {
  ...{ collect, count, take, pick, lookup, reduce, aggregate, best, foreach, foreachPartition },
  ...{ sum, stats, histogram, sketch, sampleKeys, countKeys, reduceByKey, save },
} satisfies Record<TaskActionName, PartitionAction<never, never>>;
