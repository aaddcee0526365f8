// This file opens the partitions that a lineage starts from.
import { availableParallelism } from "node:os";
import { readSplits, type ReadSpec } from "../../formats";
import type { ReadMetrics, Split } from "../../formats/contract";
import type { Place } from "../place";
import { SKIPPED_RECORDS, type NodeProgram } from "../program";
import { inChunks, Stream, type Feed } from "../stream";
import type { Task } from "../task";
import { mapPartition } from "./partition-function";

interface CustomSource {
  compute(partition: unknown): unknown;
}

export function openSource(task: Task, node: NodeProgram, place: Place): Stream {
  task.defer(() => (task.metrics.recordsIn += place.records));
  const data = task.host.sourceData(node.id, place.partition);
  if (data === undefined) {
    const [source, partitions] = task.closure<[CustomSource, unknown[]]>(node.closure);
    return mapPartition(
      task,
      place,
      (partition: unknown) => source.compute(partition),
      [],
      [partitions[place.partition]],
    );
  }
  if ("splits" in data) {
    const [spec] = task.closure<[ReadSpec]>(node.closure);
    // Samples, and the failing record of a task that is tried again, are to show dates as dates.
    const mayBeShown = task.program.isWatched || task.spec.attempt > 0;
    const comparedFields = mayBeShown ? undefined : node.fields?.compared;
    return openFiles(task, place, data.splits, {
      ...spec,
      fields: spec.fields ?? node.fields?.names,
      comparedFields,
      hasSpareCore: node.count < availableParallelism() && !task.host.pieces?.isAssistant,
      share: task.piecesAt(place),
    });
  }
  const feed =
    "batches" in data
      ? task.codec.decodeEach(data.batches)
      : inChunks(data.to - data.from, (index) => data.start + (data.from + index) * data.step);
  return new Stream(task, { feed, mayWait: () => false });
}

function openFiles(task: Task, place: Place, splits: readonly Split[], spec: ReadSpec): Stream {
  const metrics: ReadMetrics = { bytesRead: 0, skippedRecords: 0 };
  task.defer(() => {
    task.metrics.bytesIn += metrics.bytesRead;
    if (metrics.passedOverLines) (task.metrics.passedOverLines ??= []).push(...metrics.passedOverLines);
    const skipped = metrics.skippedRecords;
    if (skipped > 0) place.tallies.set(SKIPPED_RECORDS, { additions: skipped, value: skipped });
  });

  function* feed(): Feed {
    const chunks = readSplits(task.host.fileSystem, splits, spec, metrics);
    task.defer(() => chunks.return(undefined));
    try {
      for (;;) {
        task.enter(place);
        const next = chunks.next();
        if (next.done) return;
        yield next.value;
      }
    } catch (error) {
      throw task.blame(error, place);
    }
  }

  // A converter may give one object for many cells. All other records are new.
  const converts =
    spec.format === "csv" &&
    Object.values(spec.options.columns ?? {}).some((type) => typeof type === "function");
  return new Stream(task, { feed: feed(), mayWait: () => false, isUnshared: !converts });
}
