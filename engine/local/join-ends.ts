// This file joins what the threads of one task have made of its pieces into what one thread would have reported.
import type { PartitionFacts, ShuffleFacts, TaskMetrics } from "../plan/events";
import type { Codec } from "../records/codec";
import type { Cut, Tally, TaskReport } from "../task/program";
import { joinShuffleFacts } from "../task/shuffle-watch";
import { joinBlocks, type Block } from "./block";
import type { TaskEnd, TaskSuccess } from "./messages";

export function joinEnds(ends: readonly TaskEnd[], cut: Cut, codec: Codec): TaskEnd {
  // One thread would have met the error of the earliest piece.
  const failures = ends.filter((end) => end.type === "failed");
  const [failure] = failures.sort((a, b) => (a.piece ?? Number.MAX_VALUE) - (b.piece ?? Number.MAX_VALUE));
  if (failure) return failure;
  if (!ends.every((end) => end.type === "succeeded")) return { type: "stopped" };

  const pieces = ends.flatMap((end) => [...end.pieces]).sort(([a], [b]) => a - b);
  const outputs = pieces.map(([, output]) => output);
  const output = Array.isArray(outputs[0])
    ? (outputs as Uint8Array[][]).flat()
    : joinBlocks(outputs as Block[]);
  const firstPieceOf = ({ pieces }: TaskSuccess): number => Math.min(Number.MAX_VALUE, ...pieces.keys());
  const reports = ends.toSorted((a, b) => firstPieceOf(a) - firstPieceOf(b)).map(({ report }) => report);
  const report = reports.reduce((a, b) => joinReports(a, b, cut, codec));
  const assistants = ends.filter((end) => end.pieces.size > 0).length - 1;
  if (assistants > 0) report.metrics.assistants = assistants;
  return { type: "succeeded", report, output, stored: new Map(), pieces: new Map() };
}

/** `first` includes the task's own thread, which alone is sure to have gone through the whole input. */
function joinReports(first: TaskReport, second: TaskReport, cut: Cut, codec: Codec): TaskReport {
  return {
    metrics: joinMetrics(first.metrics, second.metrics, cut),
    tallies: codec.encodeAll(joinTallies(codec.decodeAll([...first.tallies, ...second.tallies]) as Tally[])),
    memoEntries: [...(first.memoEntries ?? []), ...(second.memoEntries ?? [])],
    resultSize: first.resultSize + second.resultSize,
  };
}

/** A task in pieces has no accumulators, so its only tally is the count of skipped records. */
function joinTallies(tallies: readonly Tally[]): Tally[] {
  const skipped = tallies.reduce((sum, [, , additions]) => sum + additions, 0);
  return tallies.slice(0, 1).map(([accumulator, scope]) => [accumulator, scope, skipped, skipped]);
}

function joinMetrics(first: TaskMetrics, second: TaskMetrics, { nodes, unit }: Cut): TaskMetrics {
  const withShare = (facts: PartitionFacts): PartitionFacts => {
    const other = second.partitions.find(({ node }) => node === facts.node);
    if (!other || !nodes.includes(facts.node)) return facts;
    return { ...other, ...facts, records: facts.records + other.records };
  };
  const shuffles = [first.shuffle, second.shuffle].filter((facts): facts is ShuffleFacts => !!facts);
  return {
    ...first,
    // Each thread reads all the records of a shuffle, but only its own of a file.
    recordsIn: first.recordsIn + (unit === "bytes" ? second.recordsIn : 0),
    recordsOut: first.recordsOut + second.recordsOut,
    bytesOut: first.bytesOut + second.bytesOut,
    partitions: first.partitions.map(withShare),
    ...(shuffles.length > 0 && { shuffle: shuffles.reduce(joinShuffleFacts) }),
  };
}
