// This file orders a stage's tasks. One that reads far more than the rest starts first, since if it started last,
// the other threads would be idle until it ended.
import type { PlannedRdd } from "../backend/contract";
import { sliceOf } from "./block";
import type { BlockStore } from "./store";
import { dependenciesOf } from "./task-dependencies";

/** A partition counts as large from this many times the mean, and from this many bytes. */
export const LARGE_SHARE = 1.5;
const LARGE_BYTES = 2 ** 20;
/** Measuring costs a search of every map task's block, for each partition. */
const MAX_MEASURED_PARTITIONS = 256;

/** The large partitions by falling size, and then the others in their order. The stage's shuffles must be complete. */
export function launchOrder(
  store: BlockStore,
  head: PlannedRdd,
  partitions: readonly number[],
): readonly number[] {
  if (partitions.length > MAX_MEASURED_PARTITIONS) return partitions;
  const sizes = new Map(partitions.map((partition) => [partition, inputBytes(store, head, partition)]));
  const mean = [...sizes.values()].reduce((sum, size) => sum + size, 0) / sizes.size;
  const threshold = Math.max(LARGE_SHARE * mean, LARGE_BYTES);
  const priority = (partition: number): number =>
    sizes.get(partition)! < threshold ? 0 : sizes.get(partition)!;
  return partitions.toSorted((a, b) => priority(b) - priority(a));
}

/** The bytes that a task would read from shuffles and the cache. */
function inputBytes(store: BlockStore, head: PlannedRdd, headPartition: number): number {
  const { shuffles, cached } = dependenciesOf(store, head, headPartition);
  const slices = [
    ...cached.map(({ entry }) => entry.block && sliceOf(entry.block)),
    ...shuffles.flatMap(({ output, partition }) =>
      output.entries.map(({ block }) => block && sliceOf(block, partition)),
    ),
  ];
  return slices.flatMap((slice) => slice?.batches ?? []).reduce((sum, { length }) => sum + length, 0);
}
