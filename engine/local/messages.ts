// This file declares the messages between the driver and its worker threads.
import type { S3Channel, Split } from "../formats";
import type { Delivery } from "../task/delivery";
import type { Cut, SourceData, TaskFailure, TaskReport, TaskSpec } from "../task/program";
import type { Death, WorkerEnd } from "../worker/task-worker";
import type { Block, BlockSlice } from "./block";
import type { SharedPages } from "./page-pool";
import type { Printed } from "../worker/printing";

/** A worker's first message. */
export interface WorkerSetup {
  readonly pages: SharedPages;
  /** How many bytes of printed text the driver has yet to write. */
  readonly unprinted: Int32Array;
  /** 1 while the worker has `perWorker` values to close. */
  readonly hasOpenValues: Int32Array;
  /** 1 while work is going on that has outlasted its task. */
  readonly hasPendingWork: Int32Array;
}

/** Maps are keyed by `partitionKey`. */
export interface LocalTask extends TaskSpec {
  /** From 1. It owns the task's pages, and starts the names of its files. */
  readonly id: number;
  readonly scratch: string;
  readonly sources: ReadonlyMap<string, SourceData>;
  readonly shuffles: ReadonlyMap<string, readonly BlockSlice[]>;
  readonly stored: ReadonlyMap<string, BlockSlice>;
  /** The partitions to cache, each with the memory that it may take. */
  readonly toStore: ReadonlyMap<string, number>;
  /** The memory that its shuffle output may take, if it writes a shuffle. */
  readonly shuffleMemory: number | undefined;
  /** Set if its partition is computed in pieces. Each of its threads is then given its `work`. */
  readonly cut?: Cut;
  readonly work?: PieceWork;
}

/** One thread's part in a task that is cut into pieces. */
export interface PieceWork {
  /** From 1, or 0 for the task's own thread. */
  readonly assistant: number;
  /** The memory of its `PieceClaims`. */
  readonly claims: Int32Array;
  /** The length of the one file that all the pieces of its block are written to. */
  readonly fileLength: BigInt64Array;
}

/** A map task's block, or an action's result. */
export type TaskOutput = Block | Uint8Array[];

export function partitionKey(rdd: number, partition: number, input?: number): string {
  return `${rdd}:${partition}:${input ?? ""}`;
}

/** The parts of input files that a task is given. */
export function splitsOf({ sources }: Pick<LocalTask, "sources">): Split[] {
  return [...sources.values()].flatMap((data) => (data && "splits" in data ? data.splits : []));
}

export interface TaskSuccess {
  readonly type: "succeeded";
  readonly report: TaskReport;
  readonly stored: ReadonlyMap<string, Block>;
  readonly output: TaskOutput;
  /** A thread that has computed pieces gives its output here instead, by their numbers. */
  readonly pieces: ReadonlyMap<number, TaskOutput>;
}

export type TaskEnd =
  | TaskSuccess
  /** `damagedFile` is set if the failure was in reading a block, and `piece` if it was in a piece of the thread's own. */
  | {
      readonly type: "failed";
      readonly failure: TaskFailure;
      readonly damagedFile?: string;
      readonly piece?: number;
    }
  | { readonly type: "stopped" };

export type ToWorker =
  | { readonly type: "run"; readonly task: LocalTask; readonly delivery: Delivery | undefined }
  | { readonly type: "check" }
  | { readonly type: "s3Channel"; readonly channel: S3Channel }
  /** Comes just before a thread is killed in the middle of a task. */
  | { readonly type: "closeValues" }
  | { readonly type: "end" };

export type FromWorker =
  | { readonly type: "started" }
  | {
      readonly type: "taskEnded";
      readonly end: TaskEnd;
      readonly hasLeftovers: boolean;
      readonly needsEnding: boolean;
      readonly hasPostponedCheck: boolean;
    }
  | { readonly type: "wantsAssistants"; readonly count: number }
  | { readonly type: "checked"; readonly failure: TaskFailure | undefined }
  | { readonly type: "dying"; readonly death: Death; readonly lostWrite: TaskFailure | undefined }
  | ({ readonly type: "print" } & Printed)
  | { readonly type: "process"; readonly pid: number; readonly isRunning: boolean }
  /** The answer to `end` and to `closeValues`. */
  | { readonly type: "ended"; readonly end: WorkerEnd };
