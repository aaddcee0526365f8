// This file declares every message between Node and the bridge in the JVM. Comments say what a message's blobs are.
import type { ResourceLimits } from "node:worker_threads";
import type { PortableError } from "../closure";
import type { Shipped } from "../closure/contract";
import type { Printed } from "../worker/printing";
import type { StorageLevelName } from "../plan/graph";
import type { Program, SourceData, TaskFailure, TaskReport, TaskSpec } from "../task/program";
import type { WorkerEnd } from "../worker/task-worker";
import type { WireFrame } from "./frames";

/** Asks the JVM, and waits for its answer. */
export type JvmCall<Request> = <Reply>(request: Request, blobs?: readonly Uint8Array[]) => WireFrame<Reply>;

/** Served on the driver and on executors. A write carries its bytes, as does the answer to a read. */
export type FileRequest =
  | { verb: "resolve" | "stat" | "list" | "open" | "create" | "makeFolder" | "remove"; path: string }
  | { verb: "rename" | "copyPermissions"; path: string; to: string }
  | { verb: "serves"; scheme: string }
  | { verb: "locate"; path: string; start: number; length: number }
  | { verb: "read"; stream: number; position: number; length: number }
  | { verb: "write" | "close"; stream: number };

export type FileCall = { type: "file" } & FileRequest;

/** Its blob, if it has one, is a worker's `FailureDetails`. */
export interface SparkFailure {
  readonly message: string;
  readonly isPermanent: boolean;
}

export interface FailureDetails {
  readonly stage: number;
  readonly failure: TaskFailure;
  readonly inputs?: readonly InputRead[];
}

/** One partition of a source, as it travels to an executor. */
export interface SourcePartition {
  readonly data: SourceData;
  /** The `ctime` that each of its plain files has on the driver, by path. */
  readonly changeTimes: ReadonlyMap<string, number | undefined>;
}

/** A partition of a file source that a task has read. */
export interface InputRead {
  readonly node: number;
  readonly partition: number;
}

/** An input file of which an executor has its own copy. */
export interface InputCopy {
  readonly node: number;
  readonly path: string;
  readonly host: string;
  readonly digest: string;
}

/** A cached or checkpointed partition that a task has read or computed. */
export interface KeptUse {
  readonly node: number;
  readonly partition: number;
  /** Equal for partitions of equal records. */
  readonly fingerprint: number;
  readonly isComputed: boolean;
}

/** What comes with the result of a task. */
export interface ResultReport extends TaskReport {
  readonly kept: readonly KeptUse[];
}

// From the job's process to Spark's driver.

export type DriverCall =
  | { type: "start"; defaults: Record<string, string>; secrets: Record<string, string> }
  | { type: "cacheUse" }
  | FileCall;

/** The answer to `start`. */
export interface Cluster {
  readonly parallelism: number;
  readonly coresPerExecutor: number;
  readonly ui: string | null;
  /** The command that runs Node on an executor. */
  readonly node: string;
  /** The scheme of paths that name none. */
  readonly defaultScheme: string;
}

/** A new object that the JVM holds until it is released. Its fields name others by their ids. */
export type Definition =
  /** Its bytes. */
  | { type: "largeValue" }
  /** The bytes of each entry. */
  | { type: "archive"; entries: readonly ArchiveEntry[] }
  /** An input is an RDD or, if it is shuffled, a stage. For a source, each `SourcePartition`. */
  | { type: "rdd"; node: number; callSite: SparkCallSite; inputs: number[]; slices: Slice[] }
  /** Its `StageDescription`. */
  | { type: "stage"; head: number; callSite: SparkCallSite; largeValues: number[]; archives: number[] };

export type Command =
  | (Definition & { id: number })
  | { type: "setup"; node: string; script: string; environment: EnvironmentVariables; archives: number[] }
  | { type: "persist"; id: number; level: StorageLevelName }
  | { type: "unpersist" | "checkpoint" | "cutLineage" | "evict" | "release"; id: number }
  /** `broadcasts` lists the ids of those that workers should keep, as JSON. */
  | {
      type: "submit";
      job: number;
      stage: number;
      partitions: readonly number[];
      callSite: SparkCallSite;
      broadcasts: string;
    }
  | { type: "cancel"; job: number }
  | { type: "endWorkers" };

export interface ArchiveEntry {
  readonly path: string;
  readonly isExecutable?: boolean;
  readonly linkTo?: string;
}

/** What Spark's pages show for an RDD, a stage or a job. */
export interface SparkCallSite {
  readonly label: string;
  readonly short: string;
  readonly long: string;
}

export interface Slice {
  readonly parents: readonly { input: number; partition: number }[];
  readonly hosts: readonly string[];
}

// From Spark's driver to the job's process.

/** These come through Spark's listener bus, and so may lag behind the other events. */
export type ListenerEvent =
  | { type: "stageStarted"; job: number; stage: number; tasks: number }
  | { type: "stageEnded"; job: number; stage: number }
  | { type: "taskStarted"; job: number; stage: number; task: number; partition: number; attempt: number }
  | { type: "taskEnded"; task: number; succeeded: boolean; failure?: SparkFailure }
  | { type: "eventsEnded"; job: number };

export type JobEvent =
  | ListenerEvent
  /** The action's batches, and last a `ResultReport` without its tallies. */
  | { type: "result"; job: number; partition: number }
  | { type: "jobEnded"; job: number; failure?: SparkFailure };

export type DriverEvent =
  | JobEvent
  /** Each is a `Note`. A worker's name is its executor's, a slash and a number. */
  | { type: "notes"; worker: string }
  /** All of its notes have come. It is `killed` when Spark no longer wants its task. */
  | { type: "workerGone"; worker: string; how: "killed" | "asked to end" | "died" }
  | { type: "executorGone"; executor: string }
  | { type: "workersEnded" };

// Between an executor and a Node worker.

export type EnvironmentVariables = Readonly<Record<string, string>>;

/** Holds the `WorkerOptions` as JSON. A command line would show the job's arguments to all users of a host. */
export const OPTIONS_VARIABLE = "STAGELIGHT_WORKER";

export interface WorkerOptions {
  readonly limits: ResourceLimits;
  /** What to say when a task exceeds them. */
  readonly outOfHeap: string;
}

/** A `Bundle`, with each large closure replaced by the id under which it can be fetched. */
export interface StageDescription {
  readonly program: Program;
  readonly closures: readonly (Shipped | LargeValue)[];
  readonly classes: readonly (Shipped | LargeValue)[];
  /** The driver's values of the environment variables that the closures name. */
  readonly environment: EnvironmentVariables;
}

export interface LargeValue {
  readonly digest: string;
  readonly id: number;
}

/** The `StageDescription`, and then the `SourcePartition` of each of `sources`. */
export interface Assignment extends Omit<TaskSpec, "program"> {
  readonly type: "task";
  readonly stage: number;
  readonly task: number;
  /** The RDDs that are cached or checkpointed. */
  readonly kept: readonly number[];
  readonly sources: readonly [node: number, partition: number][];
  readonly broadcasts: string;
}

export type WorkerCommand = Assignment | { readonly type: "end" };

export type WorkerCall =
  | { type: "largeValue"; id: number }
  | { type: "openShuffle"; node: number; input: number; partition: number }
  | { type: "openKept"; node: number; partition: number }
  /** The answer carries the next few batches of what was opened. */
  | { type: "pull"; stream: number }
  /** What to keep ahead of the batches in `file`. */
  | { type: "keep"; node: number; partition: number; file: string; lengths: number[] }
  | FileCall;

export type WorkerMessage =
  /** A batch for each target. */
  | { type: "emit"; targets: number[]; weights: number[] }
  /** A `Note`. */
  | { type: "note" }
  /** `isLast` means that the worker is dying. */
  | { type: "end"; failure?: SparkFailure; isLast?: true };

/** What a worker tells the job's process. The JVMs only pass it on. */
export type Note =
  | ({ type: "print" } & Printed)
  /** It has something to do at its end. */
  | { type: "needsEnding" }
  /** Work that outlasted a task has begun to be pending, or is done. */
  | { type: "pendingWork"; isPending: boolean }
  /** It ends itself, because a failed attempt has left work running. */
  | { type: "retiring" }
  | { type: "workerEnded"; end: WorkerEnd }
  | { type: "failedAfterTask"; error: PortableError }
  | TaskDone;

export interface TaskDone {
  readonly type: "done";
  readonly stage: number;
  readonly task: number;
  readonly partition: number;
  readonly report: TaskReport;
  /** Equal for outputs of equal records. */
  readonly fingerprint: number;
  readonly inputs: readonly InputRead[];
  readonly copies: readonly InputCopy[];
  /** In the order in which the task got them, so each may have been made from those before it. */
  readonly kept: readonly KeptUse[];
}
