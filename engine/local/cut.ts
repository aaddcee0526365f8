// This file decides whether a task's partition is cut into pieces, which idle threads can share. It goes by the job
// and its data, never by what is running, since a sum of pieces is rounded otherwise than a sum of the whole.
import type { PlannedRdd } from "../backend/contract";
import { compressionOfName } from "../formats/decompress";
import type { Split } from "../formats/contract";
import { PIECES_VARIABLE } from "../plan/events";
import { operatorNamed } from "../plan/operators";
import { byKey } from "../plan/rules";
import type { Cut, Program, TaskActionName } from "../task/program";
import { rowsIn } from "./block";
import { LARGE_SHARE } from "./launch-order";
import type { TaskDependencies } from "./task-dependencies";

/** More pieces would even out the threads' work no further, and fewer are not worth sharing. */
const PIECES = { least: 4, most: 32 };
const SMALLEST_PIECE = { records: 2048, bytes: 128 * 1024 };
/** Each piece ends a batch for every partition that it writes to, and these must not become tiny. */
const SMALLEST_PIECE_PER_TARGET = { records: 256, bytes: 16 * 1024 };
/** About how much text one byte of a compressed file gives. */
const USUAL_COMPRESSION = 5;
/** Each piece of `top` and its kin sends this many records at most. */
const MOST_BEST = 1024;

/** `rounded` output may differ from that of the whole in the rounding of its sums, and `exact` output in nothing. */
type Fidelity = "exact" | "rounded";

/** The actions whose driver's half takes any number of results from one partition. */
const ACTIONS_IN_PIECES: Partial<Record<TaskActionName, Fidelity>> = {
  collect: "exact",
  count: "exact",
  best: "exact",
  lookup: "exact",
  sum: "rounded",
  stats: "rounded",
};

/** The size of a partition's input, and the mean of those of its RDD. */
interface InputSize {
  readonly unit: Cut["unit"];
  readonly size: number;
  readonly mean: number;
}

const meanTextBytes = new WeakMap<PlannedRdd, number>();

/** `action` is the method that the user called. */
export function cutOf(
  program: Program,
  found: TaskDependencies,
  action: string | undefined,
  threads: number,
): Cut | undefined {
  const input = inputSizeOf(found);
  const setting = process.env[PIECES_VARIABLE];
  if (!input || input.size < PIECES.least * SMALLEST_PIECE[input.unit] || setting === "off") return undefined;
  const carriesState = program.hasAccumulators || found.cached.length > 0;
  if (carriesState) return undefined;

  const rdds = [...found.rdds];
  const operatorOf = ({ id }: PlannedRdd): string => program.nodes.get(id)!.op;
  const at = rdds.findIndex((rdd) => !worksRecordByRecord(rdd, operatorOf(rdd)));
  // Every thread computes the RDD that is cut, and all above it, so these must give the same records each time.
  const isRepeatable = rdds.slice(at).every((rdd) => givesSameRecords(rdd, operatorOf(rdd)));
  const fidelity = fidelityOf(program, action);
  // Watch caches merges, and so leaves their stages whole. It must give the sums that a run gives.
  const merges = rdds.some((rdd) => operatorNamed(operatorOf(rdd))?.shuffle === "combined");
  const isAllowed = isRepeatable && (fidelity === "exact" || (fidelity === "rounded" && !merges));

  const { count } = rdds[at]!;
  const isOutsized = count === 1 || input.size >= LARGE_SHARE * input.mean;
  const leavesThreadsIdle = isOutsized || (count < threads && fidelity === "exact");
  const { unit, size } = input;
  const targets = program.output.kind === "shuffle" ? program.output.reader.count : 1;
  const smallest = Math.max(SMALLEST_PIECE[unit], targets * SMALLEST_PIECE_PER_TARGET[unit]);
  const pieces = Math.min(PIECES.most, Math.floor(size / smallest));
  if (!isAllowed || !leavesThreadsIdle || pieces < PIECES.least) return undefined;
  const nodes = rdds.slice(0, at + 1).map(({ id }) => id);
  const isForced = setting === "forced";
  return { nodes, unit, size, pieces, isEager: isForced || setting === "eager", isForced };
}

function worksRecordByRecord({ inputs }: PlannedRdd, name: string): boolean {
  // A union that keeps its partitioner reads several partitions in one task.
  if (name === "union") return inputs.every(({ flow }) => flow !== "one-to-one");
  if (name === "partitionBy") return inputs[0]!.flow !== "shuffle";
  const operator = operatorNamed(name);
  // `mapAsync` promises a limit to the calls that one task has under way.
  return operator?.dependsOn === "record" && !operator.callsOut;
}

/** Whether the number and order of its records follow from its inputs, whatever the user's functions give. */
function givesSameRecords({ inputs }: PlannedRdd, name: string): boolean {
  return inputs.every(({ flow }) => flow === "shuffle") || operatorNamed(name)?.rule === byKey;
}

function fidelityOf({ output }: Program, action: string | undefined): Fidelity | undefined {
  if (output.kind === "shuffle") {
    if (operatorNamed(output.reader.op)?.shuffle === "by-key") return "exact";
    return output.mergesAssociatively ? "rounded" : undefined;
  }
  // Other methods count too, but need one number for each partition.
  if (output.action === "count" && action !== "count") return undefined;
  if (output.action === "best" && (output.parameters as { count: number }).count > MOST_BEST)
    return undefined;
  return ACTIONS_IN_PIECES[output.action];
}

/** Only for a task that reads nothing but shuffles, or one partition with a compressed file. */
function inputSizeOf({ sources, shuffles }: TaskDependencies): InputSize | undefined {
  if (sources.length === 0) {
    const blocks = shuffles.flatMap(({ rdd, partition, output }) =>
      output.entries.map(({ block }) => ({ block: block!, partition, count: rdd.count })),
    );
    return {
      unit: "records",
      size: sumOf(blocks, ({ block, partition }) => rowsIn(block, partition)),
      mean: sumOf(blocks, ({ block, count }) => rowsIn(block) / count),
    };
  }
  if (sources.length > 1 || shuffles.length > 0) return undefined;
  const { rdd, partition } = sources[0]!;
  const splits = splitsAt(rdd, partition);
  // Each thread would fetch an object from S3 for itself.
  if (!splits.some(isCompressed) || splits.some(({ file }) => file.version !== undefined)) return undefined;
  if (!meanTextBytes.has(rdd)) {
    const all = Array.from({ length: rdd.count }, (_, each) => splitsAt(rdd, each));
    meanTextBytes.set(rdd, sumOf(all.flat(), textBytesOf) / rdd.count);
  }
  return { unit: "bytes", size: sumOf(splits, textBytesOf), mean: meanTextBytes.get(rdd)! };
}

function splitsAt(source: PlannedRdd, partition: number): readonly Split[] {
  const data = source.sourceData(partition);
  return data && "splits" in data ? data.splits : [];
}

function isCompressed({ file }: Split): boolean {
  return compressionOfName(file.path) !== undefined;
}

function textBytesOf(split: Split): number {
  return (split.end - split.start) * (isCompressed(split) ? USUAL_COMPRESSION : 1);
}

function sumOf<T>(items: readonly T[], amountOf: (item: T) => number): number {
  return items.reduce((sum, item) => sum + amountOf(item), 0);
}
