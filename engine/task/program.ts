// These types say what the driver tells a worker to do, and what it hears back. All of it survives `v8.serialize`.
import type { PortableError } from "../closure";
import type { Copies } from "../closure/census";
import type { MemoEntries } from "../closure/contract";
import type { Split } from "../formats/contract";
import type { TaskMetrics } from "../plan/events";
import type { Flow } from "../plan/graph";
import type { OperatorName } from "../plan/operators";

/** What all tasks of a stage share. */
export interface Program {
  readonly id: number;
  /** The RDDs that its tasks may compute or read from the cache. */
  readonly nodes: ReadonlyMap<number, NodeProgram>;
  /** The RDD whose partitions the tasks compute. */
  readonly head: number;
  readonly output: ShuffleOutput | ActionOutput;
  /** The digests of the closures that it uses. */
  readonly closures: readonly string[];
  /** The digest of each broadcast that those use, by its id. */
  readonly broadcasts: ReadonlyMap<number, string>;
  /** What each closure may meet copies of, by its digest. */
  readonly copies: ReadonlyMap<string, Copies>;
  readonly memory: TaskMemory;
  /** Whether someone wants samples and counts for each RDD. */
  readonly isWatched: boolean;
  readonly hasAccumulators: boolean;
  /** The driver's `process.argv`, from index 2 on. */
  readonly processArguments: readonly string[];
}

export interface TaskMemory {
  /** What one table, sort or set of shuffle buffers may hold before it spills. */
  readonly allowance: number;
  /** What one group may take, since a group cannot be spilled. */
  readonly largestGroup: number;
  readonly largestResult: number;
}

export type SourceKind = "records" | "range" | "files" | "custom";

export interface NodeProgram {
  readonly id: number;
  readonly op: OperatorName | SourceKind;
  /** The digest of the call's arguments, other than RDDs and partitioners. */
  readonly closure: string | undefined;
  readonly count: number;
  readonly inputs: readonly { readonly node: number; readonly flow: Flow; readonly count: number }[];
  readonly counted?: Counted;
  /** For a source: the fields to read, unless all are needed. */
  readonly fields?: SourceFields;
  /** Whether its records may lack fields that the job does not read. */
  readonly isPartial?: boolean;
}

export interface SourceFields {
  readonly names: readonly string[];
  /** Those that callbacks only compare, so that a date may be given as its milliseconds. */
  readonly compared: readonly string[];
}

/** What an operator's helper job has found by counting. */
export interface Counted {
  /** For `zipWithIndex`: the index of each partition's first record. */
  readonly offsets?: readonly number[];
  /** For `sampleByKeyExact`: for each partition, the quota of each key in it, by the key's index among the fractions. */
  readonly quotas?: readonly ReadonlyMap<number, Quota>[];
}

/** How many pairs of one key a partition has, and how many of them are to be drawn. */
export interface Quota {
  readonly total: number;
  readonly wanted: number;
}

export interface ShuffleOutput {
  readonly kind: "shuffle";
  /** The RDD that will read the shuffle, and which of its inputs this is. */
  readonly reader: NodeProgram;
  readonly input: number;
  readonly routing: Routing;
  /** The fields to keep of each pair's value, unless all are needed. */
  readonly carried?: readonly string[];
  /** Whether the reader merges each key's values, and is known to give the same however its merges are grouped. */
  readonly mergesAssociatively: boolean;
}

/** How a record finds its partition. A range's closure holds its bounds, a custom one's the partitioner. */
export type Routing =
  { readonly kind: "hash" | "round-robin" } | { readonly kind: "range" | "custom"; readonly closure: string };

export interface ActionOutput {
  readonly kind: "action";
  readonly action: TaskActionName;
  readonly job: number;
  readonly closure: string | undefined;
  /** Plain data that the engine adds to the user's arguments. */
  readonly parameters: unknown;
}

/** The workers' halves of the actions. Several actions share one. */
export type TaskActionName =
  | "collect"
  | "count"
  | "take"
  | "pick"
  | "lookup"
  | "reduce"
  | "reduceByKey"
  | "aggregate"
  | "best"
  | "foreach"
  | "foreachPartition"
  | "stats"
  | "sum"
  | "histogram"
  | "sketch"
  | "sampleKeys"
  | "countKeys"
  | "save";

/** What a source needs to compute one partition. A user's own source needs nothing. */
export type SourceData =
  | { readonly batches: readonly Uint8Array[] }
  | { readonly splits: readonly Split[] }
  | { readonly start: number; readonly step: number; readonly from: number; readonly to: number }
  | undefined;

export interface TaskSpec {
  readonly program: number;
  readonly partition: number;
  /** From 0. */
  readonly attempt: number;
}

/** How a partition is cut into pieces. */
export interface Cut {
  /** The RDDs that are computed piece by piece, from the stage's head up to the one that is cut. */
  readonly nodes: readonly number[];
  /** What it is cut by: the records that it gives, or the bytes of text that it reads. */
  readonly unit: "records" | "bytes";
  /** A guess at how many of those there are, and the number of pieces that so many make. */
  readonly size: number;
  readonly pieces: number;
  /** Asks for assistants without timing the work. */
  readonly isEager: boolean;
  /** Gets assistants whatever its callbacks do. */
  readonly isForced: boolean;
}

export interface TaskReport {
  readonly metrics: TaskMetrics;
  /** Batches of `Tally` records. */
  readonly tallies: readonly Uint8Array[];
  readonly memoEntries?: readonly MemoEntries[];
  /** Roughly the heap that the action's result will take on the driver. */
  readonly resultSize: number;
}

export { SKIPPED_RECORDS, type Tally } from "../shared/tally";

export interface TaskFailure {
  readonly error: PortableError;
  /** Whether another attempt would only repeat it. */
  readonly isPermanent: boolean;
  /** The RDD whose code failed, or none if it was the action's. */
  readonly node?: number;
  readonly partition: number;
  readonly record?: string;
}
