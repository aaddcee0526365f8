// These types are the parts of a run's state. `RunState` updates them in place; everyone else only reads them.
import type { Failure, ResultPreview, StageInfo, TaskMetrics } from "../../engine/plan/events";
import type { LineageJob } from "../../engine/plan/graph";
import type { NodeWork, StageWork } from "./stage-work";

/** How a run or a job ended. */
export type RunOutcome = "done" | "failed" | "cancelled";

export interface Timed {
  readonly started: number;
  ended?: number;
}

export interface JobState extends Timed {
  readonly info: LineageJob;
  status: "running" | RunOutcome;
  /** In the order in which they started or were skipped, helper stages too. */
  readonly stages: StageState[];
  result?: ResultPreview;
  failure?: Failure;
}

export interface StageState extends Timed {
  readonly info: StageInfo;
  status: "running" | "done" | "skipped" | "failed" | "cancelled";
  /** Progress is `done` of `total`; both count tasks. */
  total: number;
  done: number;
  running: number;
  /** Attempts that failed, whether or not a later one succeeded. */
  failed: number;
  /** How often the stage started; more than once if output was lost, or if `take` needed more. */
  starts: number;
  /** Summed over the tasks that succeeded. */
  readonly totals: Totals;
  readonly tasks: TaskState[];
  /** What its finished tasks did with each RDD, and what it set out to do. `workOf` chooses between them. */
  readonly work: Map<number, NodeWork>;
  readonly plannedWork: StageWork;
}

export interface TaskState extends Timed {
  readonly id: number;
  readonly stage: StageState;
  readonly partition: number;
  readonly attempt: number;
  readonly worker: number;
  status: "running" | "done" | "failed" | "stopped";
  totals?: Totals;
  /** Whether other workers computed pieces of it. */
  wasAssisted?: boolean;
  failure?: Failure;
}

export type Totals = Omit<TaskMetrics, "partitions" | "shuffle" | "assistants">;

const MEASURES = [
  "recordsIn",
  "bytesIn",
  "recordsOut",
  "bytesOut",
  "shuffleBytesIn",
  "spilledBytes",
] as const satisfies (keyof Totals)[];

export function noTotals(): Totals {
  return { recordsIn: 0, bytesIn: 0, recordsOut: 0, bytesOut: 0, shuffleBytesIn: 0, spilledBytes: 0 };
}

export function addTotals(sum: Totals, more: Totals): Totals {
  for (const measure of MEASURES) sum[measure] += more[measure];
  return sum;
}

/** Whether a stage did not run because an earlier run had done its work. */
export function isReused({ status, info }: StageState): boolean {
  return status === "skipped" && Boolean(info.isReused);
}

/** How long something took or, if it is still going, has taken by `now`. */
export function durationOf({ started, ended }: Timed, now: number): number {
  return Math.max(0, (ended ?? now) - started);
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

/** The first of the items that measure most. */
export function largest<T>(items: Iterable<T>, measure: (item: T) => number): T | undefined {
  let best: T | undefined;
  let most = -Infinity;
  for (const item of items) {
    const size = measure(item);
    if (size > most) [best, most] = [item, size];
  }
  return best;
}
