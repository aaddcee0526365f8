// Follows a stage's partitions back through narrow dependencies, to the calls that made them what they are.
import type { LineageNode } from "../../engine/plan/graph";
import { narrowParents } from "../../engine/plan/narrow-parents";
import type { Run } from "./run";
import { largest, sum, type StageState } from "./state";

/** One of the partitions that `coalesce` merged is to blame by itself if it has this share of their records. */
const DOMINANT_SHARE = 0.85;

interface Partition {
  readonly node: LineageNode;
  readonly index: number;
}

/** The RDD that put so much into one partition of a stage. */
export function originOf(run: Run, stage: StageState, index: number): LineageNode | undefined {
  const recordsOf = ({ node, index }: Partition): number =>
    run.contents.get(node.id)?.partitions.get(index)?.records ?? 0;
  let at = headOf(run, stage, index);
  while (at) {
    const parents = parentsOf(run, at);
    const fullest = largest(parents, recordsOf);
    if (!fullest || shuffledInto(run, at) > recordsOf(fullest)) break;
    const total = sum(parents.map(recordsOf));
    const isMerged = at.node.inputs[0]!.flow === "coalesce" && parents.length > 1;
    if (isMerged && (at.node.partitions === 1 || recordsOf(fullest) <= DOMINANT_SHARE * total)) break;
    at = fullest;
  }
  return at?.node;
}

/** The RDD that gave a stage most of its tasks. */
export function countSetterOf(run: Run, stage: StageState): LineageNode | undefined {
  let node = run.nodes.get(stage.info.head);
  while (node) {
    // A step inside an action takes no count of its own.
    const passing =
      node.kind === "internal" ? node.inputs : node.inputs.filter(({ flow }) => flow !== "shuffle");
    const widest = largest(
      passing.flatMap(({ from }) => run.nodes.get(from) ?? []),
      ({ partitions }) => partitions ?? 0,
    );
    if (!widest || node.inputs[0]!.flow === "coalesce" || 2 * widest.partitions! <= node.partitions!) break;
    node = widest;
  }
  return node;
}

/** The RDDs of a stage whose shuffles one of its tasks reads. */
export function shuffleReadersOf(run: Run, stage: StageState, index: number): LineageNode[] {
  return partitionsUnder(run, stage, index, () => false)
    .filter((partition) => shuffledInto(run, partition) > 0)
    .map(({ node }) => node);
}

/** How many records a task has to read, if the shuffles and earlier jobs tell it before the task does. */
export function recordsToRead(run: Run, stage: StageState, index: number): number | undefined {
  const counted = ({ node, index }: Partition): number | undefined => {
    const contents = run.contents.get(node.id)?.partitions.get(index);
    return contents?.whole ? contents.records : undefined;
  };
  const isKept = (partition: Partition): boolean =>
    Boolean(partition.node.storage ?? partition.node.checkpointed) && counted(partition) !== undefined;

  const sizes = partitionsUnder(run, stage, index, isKept).map((partition) => {
    if (isKept(partition) || partition.node.inputs.length === 0) return counted(partition);
    return run.hasAllShuffles(partition.node) ? shuffledInto(run, partition) : undefined;
  });
  return sizes.every((size) => size !== undefined) ? sum(sizes) : undefined;
}

/** Each partition that one task computes. Nothing behind an `isEnd` is included. */
function partitionsUnder(
  run: Run,
  stage: StageState,
  index: number,
  isEnd: (partition: Partition) => boolean,
): Partition[] {
  const found = new Map<string, Partition>();
  const add = (partition: Partition | undefined): void => {
    if (partition) found.set(`${partition.node.id}/${partition.index}`, partition);
  };
  add(headOf(run, stage, index));
  for (const partition of found.values()) if (!isEnd(partition)) parentsOf(run, partition).forEach(add);
  return [...found.values()];
}

function headOf(run: Run, { info }: StageState, index: number): Partition | undefined {
  const node = run.nodes.get(info.head);
  return node && { node, index };
}

function parentsOf(run: Run, { node, index }: Partition): Partition[] {
  const parents = node.inputs.map(({ from }) => run.nodes.get(from));
  if (!parents.every((parent) => parent !== undefined)) return [];
  const inputs = node.inputs.map(({ flow }, input) => ({ flow: flow!, count: parents[input]!.partitions! }));
  return narrowParents({ count: node.partitions!, inputs }, index).map(({ input, partition }) => ({
    node: parents[input]!,
    index: partition,
  }));
}

function shuffledInto(run: Run, { node, index }: Partition): number {
  return sum(run.shufflesInto(node.id).flatMap((shuffle) => shuffle?.records[index] ?? []));
}
