// This file builds the stream of one partition from the stage's program. It chains the operators to the stage's
// inputs: sources, cached partitions and the reduce side of shuffles.
import { narrowParents } from "../plan/narrow-parents";
import type { OperatorName } from "../plan/operators";
import { BatchWriter } from "../records/codec";
import { rowsOf } from "../records/columns";
import type { BatchStore } from "./host";
import { blamed, IMPLEMENTATIONS, type Evaluation } from "./operators";
import { combine, reducer } from "./operators/combine";
import { openSource } from "./operators/sources";
import type { Place } from "./place";
import type { NodeProgram } from "./program";
import { ReusedPartitions } from "./reused-partitions";
import { Stream, type Feed } from "./stream";
import type { Task } from "./task";

type Open = (id: number, partition: number) => Stream;

/** The records of the task's own partition. Nothing is computed until the stream is consumed. */
export function openHead(task: Task): Stream {
  const openAnew: Open = (id, partition) => openPartition(task, id, partition, openParent);
  const reused = new ReusedPartitions(task, openAnew);
  const openParent: Open = (id, partition) =>
    reused.open(id, partition) ?? openPartition(task, id, partition, openParent);
  return openAnew(task.program.head, task.spec.partition);
}

function openPartition(task: Task, id: number, partition: number, openParent: Open): Stream {
  const node = task.program.nodes.get(id)!;
  // An RDD may have been marked for the cache after this stage was planned.
  const store = node.isPartial ? undefined : task.host.store(id, partition);
  const isStored = (): boolean => task.host.hasStored(id, partition);
  const newPlace = (): Place =>
    Object.assign(task.newPlace(["rdd", id, 0, partition], node.closure), { isPartial: !!node.isPartial });
  const place = newPlace();
  if (!store && !isStored()) {
    const records = compute(task, node, place, openParent);
    const pieces = task.piecesAt(place);
    if (pieces) records.narrow((feed) => pieces.cut(feed));
    return records;
  }

  // Reading back what was just stored gives every job the same records, whether or not it computed them.
  function* feed(): Feed {
    place.stored = isStored() ? "read" : "written";
    if (place.stored === "read")
      return yield* task.codec.chunksOf(metered(task, task.host.readStored(id, partition), "cache"));
    yield* fill(store!, compute(task, node, newPlace(), openParent), newPlace());
    yield* task.codec.chunksOf(task.host.readStored(id, partition));
  }
  return new Stream(task, { feed: feed(), mayWait: () => !isStored(), isUnshared: true }).counted(place);
}

export function evaluationOf(task: Task, node: NodeProgram, place: Place): Evaluation<unknown[]> {
  return { task, node, place, args: task.closure(node.closure) };
}

function compute(task: Task, node: NodeProgram, place: Place, openParent: Open): Stream {
  if (!(node.op in IMPLEMENTATIONS)) return openSource(task, node, place).counted(place);
  const implementation = IMPLEMENTATIONS[node.op as OperatorName];
  const evaluation = evaluationOf(task, node, place);
  const isShuffled = node.inputs.some(({ flow }) => flow === "shuffle");

  const inputs: Stream[] = [];
  for (const { input, partition } of narrowParents(node, place.partition)) {
    const parent = openParent(node.inputs[input]!.node, partition);
    inputs.push(implementation.toPairs?.(parent, evaluation, input) ?? parent);
  }
  node.inputs.forEach(({ flow }, input) => {
    if (flow === "shuffle") inputs.splice(input, 0, openShuffle(task, node.id, input, place.partition));
  });

  const combiner = implementation.combiner?.(evaluation);
  if (combiner) {
    // What comes out of a shuffle was already combined once, on the map side.
    const combined = combine(concatenate(inputs), place, isShuffled ? reducer(combiner.merge) : combiner);
    inputs.splice(0, Infinity, Stream.after([...inputs], blamed(evaluation, combined)));
  }
  return (implementation.run?.(inputs, evaluation) ?? concatenate(inputs)).counted(place);
}

function openShuffle(task: Task, node: number, input: number, partition: number): Stream {
  const { weight, batches } = task.host.readShuffle(node, input, partition);
  return Stream.ofBatches(task, metered(task, batches, "shuffle"), weight);
}

/** Counts batches as the task's input. */
function* metered(
  task: Task,
  batches: Iterable<Uint8Array>,
  from: "shuffle" | "cache",
): Generator<Uint8Array> {
  for (const batch of batches) {
    task.pieces?.assertWanted();
    task.metrics.bytesIn += batch.length;
    if (from === "shuffle") task.metrics.shuffleBytesIn += batch.length;
    task.metrics.recordsIn += rowsOf(batch);
    yield batch;
  }
}

function* fill(store: BatchStore, records: Stream, place: Place): Feed {
  const writer = new BatchWriter(records.task.codec, "records", (batch) => store.write(batch));
  yield* records.drain({ kind: "records", place, f: (record) => writer.append(record) });
  writer.flush();
  store.close();
}

function concatenate(streams: readonly Stream[]): Stream {
  if (streams.length === 1) return streams[0]!;
  const parts = [...streams];
  function* feed(): Feed {
    for (const part of parts) yield* part.feed();
  }
  return Stream.after(parts, feed());
}
