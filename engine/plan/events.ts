// These types are the events of a run, as plain JSON. The progress bar, `--report` and the panel all read them.
import type { LineageJob, LineageNode, Site } from "./graph";
import type { LeftOutAction } from "./peek";
import type { RecordTable } from "./record-table";

/** The `node:diagnostics_channel` on which the engine publishes each `RunEvent`, synchronously. */
export const EVENT_CHANNEL = "stagelight:events";

/** Nothing is published here. While it has a subscriber, events carry samples, hot keys and counts for each RDD. */
export const FACTS_CHANNEL = "stagelight:facts";

/** Environment variables through which a launcher overrides a job's own options. */
export const OVERRIDES = { master: "STAGELIGHT_MASTER", memory: "STAGELIGHT_MEMORY" } as const;

/** The environment variable that names the folder in which watched runs and peeks keep their output for each other. */
export const STORE_VARIABLE = "STAGELIGHT_STORE";

/** If this environment variable is set, every field of every record is read. The answers are the same. */
export const WHOLE_RECORDS_VARIABLE = "STAGELIGHT_WHOLE_RECORDS";

/**
 * `off` keeps every task on one thread. `eager` lets threads share a task even where that gains no time. `forced` does
 * so even where its callbacks could tell, which lets a test watch the threads.
 */
export const PIECES_VARIABLE = "STAGELIGHT_PIECES";

/** Ids of nodes, jobs, stages and tasks are unique in a process. `time` is in milliseconds since 1970. */
export type RunEvent = RunEventBody & { readonly time: number };

export type RunEventBody =
  | { type: "context-started"; master: string; workers: number; memory: number; isPeek?: boolean }
  /** The address of Spark's own pages, once they are up. */
  | { type: "spark-ui"; url: string }
  /** A folder that whoever supervises the process removes if it dies; `held: false` withdraws that. */
  | { type: "scratch"; path: string; held: boolean }
  /** New RDDs, or new facts about known ones. Each is announced before a job uses it, or at exit. */
  | { type: "nodes"; nodes: LineageNode[] }
  /** Published inside the action's call, before any work. */
  | { type: "job-started"; job: LineageJob }
  | { type: "job-ended"; job: number; result: ResultPreview }
  | { type: "job-failed"; job: number; cancelled: boolean; failure: Failure }
  /** A stage starts again, under the same id, when some of its output was lost. */
  | { type: "stage-started"; stage: StageInfo }
  /** Its output was already there. */
  | { type: "stage-skipped"; stage: StageInfo }
  | { type: "stage-ended"; stage: number }
  | { type: "task-started"; task: number; stage: number; partition: number; attempt: number; worker: number }
  | { type: "task-ended"; task: number; metrics: TaskMetrics }
  /** Without a failure, the task was stopped or its work was no longer wanted. */
  | { type: "task-failed"; task: number; failure?: Failure }
  /** A CSV save put an apostrophe before some cells, so that no spreadsheet runs them. */
  | { type: "cells-escaped"; folder: string; cells: number }
  /** The state after a job. */
  | { type: "totals"; cache: CacheUse[]; accumulators: AccumulatorValue[]; skippedRecords: number }
  /** Only with a store: files that the program has loaded, or reads as input. Each event adds to the list. */
  | { type: "files-used"; kind: "code" | "input"; files: string[] }
  /** In a peek, the program has come to a save or a `foreach`. */
  | ({ type: "action-left-out" } & LeftOutAction)
  /** The first records of the RDD that a peek asked for. The launcher then ends the program. */
  | { type: "peeked"; node: number; table: RecordTable }
  /** From the launcher, not the engine: the program threw, exited with a code, died or could not start. */
  | { type: "run-failed"; failure: Failure };

export interface StageInfo {
  readonly id: number;
  readonly job: number;
  /** `head`, `feeds` and `nodes` are as in `Stage`. */
  readonly head: number;
  readonly feeds?: { readonly node: number; readonly input: number };
  readonly nodes: readonly number[];
  /** How many tasks this start of the stage runs. */
  readonly tasks: number;
  /** Set on the last stage of a helper job. */
  readonly helper?: "sampling" | "counting" | "checkpoint" | "merging" | "malformed";
  /** Set on a skipped stage if it is an earlier run that has done its work. */
  readonly isReused?: boolean;
  /** The cached RDDs among `nodes` that an earlier run has computed. */
  readonly reusedCaches?: readonly number[];
  /** Only with a store: a sentence that says why its shuffle or cached RDD is not taken from an earlier run. */
  readonly whyComputed?: string;
}

export interface TaskMetrics {
  /** Read from files and other sources, shuffles and the cache. */
  recordsIn: number;
  bytesIn: number;
  /** Written to the shuffle, or given to the action. */
  recordsOut: number;
  /** Written to the shuffle or to files, or sent to the driver. */
  bytesOut: number;
  shuffleBytesIn: number;
  spilledBytes: number;
  /** Each partition of an RDD that the task computed. A partition may be computed by several tasks. */
  partitions: PartitionFacts[];
  shuffle?: ShuffleFacts;
  passedOverLines?: PassedOverLine[];
  /** How often another thread joined in and computed pieces of the partition, if any did. */
  assistants?: number;
}

/** A line of a CSV file that lies above or below its table, such as a title. */
export interface PassedOverLine {
  readonly file: string;
  readonly line: number;
  /** Its start, if it is long. */
  readonly text: string;
}

/** A task and a run each keep this many of the lines that were passed over. */
export const MAX_PASSED_OVER_LINES = 1000;

export interface PartitionFacts {
  readonly node: number;
  readonly partition: number;
  /** Too low if the task stopped early, as `take` does; the largest count seen is the best. */
  records: number;
  /** Set if the task read the partition from the cache or a checkpoint, or computed it and wrote it there. */
  stored?: "read" | "written";
  /** Its first few records, for an RDD's first few partitions. */
  samples?: RecordSample[];
}

export interface RecordSample {
  readonly text: string;
  /** Present if the record is a pair. */
  readonly key?: string;
}

export interface ShuffleFacts {
  /** How many partitions the child has. */
  readonly partitions: number;
  /** Those that the task wrote to, and what it wrote to each. */
  readonly targets: number[];
  readonly records: number[];
  readonly bytes: number[];
  /** A few records of the parent's first few partitions, each with the child partition that it went to. */
  readonly moves: (RecordSample & { readonly to: number })[];
  /** The commonest keys in a sample, each with an estimate of its records. */
  readonly hotKeys: { readonly key: string; readonly to: number; readonly records: number }[];
}

export interface CacheUse {
  readonly node: number;
  readonly partitions: number;
  readonly memoryBytes: number;
  readonly diskBytes: number;
}

export interface AccumulatorValue {
  readonly id: number;
  readonly site?: Site;
  /** The variable that holds it. Only the editor knows it. */
  readonly name?: string;
  readonly value: string;
}

/** The start of an action's result, as text. */
export interface ResultPreview {
  /** One line. */
  readonly summary: string;
  /** Present if the result has parts: records, fields or buckets. */
  readonly table?: ResultTable;
}

export interface ResultTable {
  readonly columns: string[];
  readonly rows: string[][];
  readonly totalRows: number;
  /** What a row stands for, if not a record. */
  readonly unit?: "field" | "item" | "bucket";
  /** How many of the records' fields have no column. */
  readonly hiddenColumns?: number;
}

export interface Failure {
  /** The error's type, such as `TypeError`. */
  readonly name: string;
  readonly message: string;
  /** The user's line that is to blame. */
  readonly site?: Site;
  readonly partition?: number;
  /** A short view of the record that caused it. */
  readonly record?: string;
  /** The id of the RDD that a task was computing. */
  readonly node?: number;
  /** Set if the program ended itself, without an error. */
  readonly exitCode?: number;
  /** The launcher's option whose value was refused. */
  readonly option?: keyof typeof OVERRIDES;
}
