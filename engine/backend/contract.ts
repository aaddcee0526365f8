// This file declares what the driver asks of a back end: this machine's threads, or Spark.
import type { LazySite, Shipped } from "../closure/contract";
import type { FileSystem, Split } from "../formats/contract";
import type { CacheUse, StageInfo, TaskMetrics } from "../plan/events";
import type { Flow, StorageLevelName } from "../plan/graph";
import type { Stage } from "../plan/stages";
import type { ClassTable } from "../records/classes";
import type { Codec } from "../records/codec";
import type { Tally } from "../shared/tally";
import type { Bundle } from "../task/delivery";
import type { NodeProgram, SourceData, TaskFailure, TaskMemory, TaskReport } from "../task/program";

export interface BackendOptions {
  readonly master: string;
  /** In bytes, as is `maxResultSize`. */
  readonly memory: number;
  readonly maxResultSize: number;
  /** Unset if the user gave none, since Spark's own settings may then decide. */
  readonly maxAttempts: number | undefined;
  readonly tempDir: string;
  readonly sparkConf: Readonly<Record<string, string>>;
  readonly classes: ClassTable;
}

export interface Backend {
  readonly parallelism: number;
  readonly fileSystem: FileSystem;
  readonly taskMemory: TaskMemory;
  /** Settles only when none of the job's tasks is still going. Gives the parts of input files that they have read. */
  run(job: BackendJob): Promise<readonly Split[]>;
  /** Makes the stored partitions of an RDD, which are all there, durable: its lineage is about to be cut. */
  secureCheckpoint(rdd: PlannedRdd): void;
  unpersist(rdd: PlannedRdd): void;
  /** Forgets a shuffle that lacks fields which are now needed. The next job to read it writes it again. */
  dropShuffle(reader: PlannedRdd, input: number): void;
  releaseBroadcast(id: number): void;
  /** Says that tasks will read from S3, so that workers can get ready before the driver has listed the files. */
  expectS3?(): void;
  cacheUse(): CacheUse[];
  /**
   * Lets idle workers end as a Node program does: pending work finishes, and `perWorker` values are closed. It rejects
   * if either fails. With nothing to finish it schedules nothing, so the process can end. Later tasks get new workers.
   */
  endWorkers(): Promise<void>;
  stop(): Promise<void>;
}

/** An RDD whose layout is settled. */
export interface PlannedRdd {
  readonly id: number;
  /** The method that made it, and the line that called that. */
  readonly label: string;
  readonly site: LazySite;
  readonly count: number;
  /** Empty once a checkpoint has cut the lineage. */
  readonly inputs: readonly PlannedInput[];
  readonly storage: StorageLevelName | undefined;
  readonly checkpoint: "wanted" | "written" | undefined;
  /** The object that the user's program holds, for as long as it does. */
  readonly handle: WeakRef<object> | undefined;
  sourceData(partition: number): SourceData;
  preferredLocations(partition: number): string[];
}

export interface PlannedInput {
  readonly rdd: PlannedRdd;
  readonly flow: Flow;
  /** The partitions of `rdd`. */
  readonly count: number;
}

export interface StagePlan {
  readonly head: PlannedRdd;
  /** The shuffle that it writes. The job's last stage has none. */
  readonly feeds?: { readonly rdd: PlannedRdd; readonly input: number };
}

/** A job in Spark's sense: tasks on some partitions of an RDD. An action such as `take` may need several. */
export interface BackendJob {
  /** The method that the user called, and its line. */
  readonly action?: string;
  readonly site?: LazySite;
  readonly target: PlannedRdd;
  readonly partitions: readonly number[];
  /** The same object for jobs whose results are combined, and so must come from one version of the data. */
  readonly consistency: object;
  readonly signal: AbortSignal;
  readonly observer: JobObserver;
  /** `rdds` are those that the stage's tasks may compute or read from the cache. */
  bundle(stage: StagePlan, rdds: Iterable<PlannedRdd>): Bundle;
  /** Takes the report of a task whose work counts, with its result if it is of the last stage. It may throw. */
  accept(
    partition: number,
    report: Omit<TaskReport, "metrics">,
    result: readonly Uint8Array[] | undefined,
  ): void;
  /** Only a back end that reuses the work of earlier runs asks for them. */
  definitions(): Definitions;
  /** The error that the user should see for a failure. */
  explain(stage: StagePlan, failure: TaskFailure): Error;
}

/** What a job's RDDs are made of. */
export interface Definitions {
  /** `closures` are the call's arguments, and what its shuffles route keys by. */
  of(
    rdd: PlannedRdd,
  ): Pick<NodeProgram, "op" | "counted"> & { readonly closures: readonly (Captured | undefined)[] };
  /** By their numbers. */
  readonly classes: () => readonly Captured[];
  /** Set for a helper job that only samples or counts its target. `task` is plain data. */
  readonly preparation: { readonly task: unknown; readonly closure: Captured | undefined } | undefined;
  readonly codec: Codec;
  /** Adds a tally to its accumulator, as if a task had reported it. */
  readonly count: (tally: Tally) => void;
}

/** A snapshot, and those of the broadcasts that it refers to. */
export interface Captured {
  readonly shipped: Shipped;
  readonly broadcasts: () => readonly Captured[];
}

export type StageNotes = Pick<StageInfo, "isReused" | "reusedCaches" | "whyComputed">;
export type Annotator = (stage: Stage, isSkipped: boolean) => StageNotes;

export interface JobObserver {
  /** Has the events of the job's stages say what is reused. */
  annotate(annotator: Annotator): void;
  /** The stages that have work to do; the others of the lineage are skipped. */
  planned(stages: readonly StagePlan[]): void;
  stageStarted(stage: StagePlan, tasks: number): void;
  stageEnded(stage: StagePlan): void;
  taskStarted(stage: StagePlan, partition: number, attempt: number, worker: number): TaskObserver;
}

export interface TaskObserver {
  ended(metrics: TaskMetrics): void;
  /** Without an error, it was stopped or its work was no longer wanted. */
  failed(error?: Error): void;
}
