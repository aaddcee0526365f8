// This file turns a run's events into its state, for the command line, the editor and the panel.
import { actionNamed } from "../../engine/plan/actions";
import {
  MAX_PASSED_OVER_LINES,
  type AccumulatorValue,
  type CacheUse,
  type Failure,
  type PassedOverLine,
  type RunEvent,
  type StageInfo,
  type TaskMetrics,
} from "../../engine/plan/events";
import type { Edge, LineageGraph, LineageNode } from "../../engine/plan/graph";
import { PEEK_ACTION, type LeftOutAction } from "../../engine/plan/peek";
import type { RecordTable } from "../../engine/plan/record-table";
import { ancestry } from "../../engine/plan/stages";
import { NodeContents, ShuffleContents } from "./contents";
import { addTaskWork, plannedWork } from "./stage-work";
import {
  addTotals,
  noTotals,
  type JobState,
  type StageState,
  type TaskState,
  type RunOutcome,
} from "./state";

type EventOf<Type extends RunEvent["type"]> = Extract<RunEvent, { type: Type }>;

/** The state of one run of a program. Applying an event costs the same however long the run is. */
export class RunState {
  readonly nodes = new Map<number, LineageNode>();
  readonly jobs = new Map<number, JobState>();
  readonly stages = new Map<number, StageState>();
  readonly tasks = new Map<number, TaskState>();
  /** By the id of the node. */
  readonly contents = new Map<number, NodeContents>();
  context?: { readonly master: string; readonly workers: number; readonly memory: number };
  sparkUi?: string;
  cache: readonly CacheUse[] = [];
  accumulators: readonly AccumulatorValue[] = [];
  skippedRecords = 0;
  /** By file and line, since a file may be read many times. */
  readonly passedOverLines = new Map<string, PassedOverLine>();
  escapedCells = 0;
  /** What a peek has fetched, and the actions that it left out on its way. */
  peeked?: RecordTable;
  readonly leftOut: LeftOutAction[] = [];
  /** Why the program as a whole failed. A job's own failure, which the program may catch, is on the job. */
  failure?: Failure;
  /** The time of the latest event. */
  now = 0;

  private readonly shuffles = new Map<number, ShuffleContents[]>();
  /** The ids of the RDDs that have partitions in the cache or a checkpoint. */
  private storedNodes = new Set<number>();

  /** The lineage as it was observed. */
  graph(): LineageGraph {
    return {
      nodes: [...this.nodes.values()].sort((a, b) => a.id - b.id),
      jobs: [...this.jobs.values()].map((job) => job.info),
    };
  }

  /** What was shuffled into a node, by input; an input that was not shuffled has no entry. */
  shufflesInto(node: number): readonly (ShuffleContents | undefined)[] {
    return this.shuffles.get(node) ?? [];
  }

  /** Whether every shuffle into a node has been written to its end. */
  hasAllShuffles(node: LineageNode): boolean {
    return node.inputs.every(({ flow }, input) => flow !== "shuffle" || this.hasShuffle(node, input));
  }

  /** Whether the shuffle of one input has been written to its end. */
  hasShuffle({ id, inputs }: LineageNode, input: number): boolean {
    const parent = this.nodes.get(inputs[input]!.from);
    return (this.shufflesInto(id)[input]?.writers ?? 0) >= (parent?.partitions ?? 0);
  }

  apply(event: RunEvent): void {
    this.now = Math.max(this.now, event.time);
    switch (event.type) {
      case "context-started":
        this.context = { master: event.master, workers: event.workers, memory: event.memory };
        return;
      case "spark-ui":
        this.sparkUi = event.url;
        return;
      case "scratch":
      case "files-used":
        return;
      case "nodes":
        for (const node of event.nodes) this.nodes.set(node.id, node);
        return;
      case "job-started":
        this.jobs.set(event.job.id, { info: event.job, status: "running", started: event.time, stages: [] });
        return;
      case "job-ended":
        return this.endJob(event.job, "done", { result: event.result });
      case "job-failed":
        return this.endJob(event.job, event.cancelled ? "cancelled" : "failed", { failure: event.failure });
      case "stage-started":
        return this.startStage(event.stage);
      case "stage-skipped":
        return this.skipStage(event.stage);
      case "stage-ended":
        return this.endStage(this.stages.get(event.stage), "done");
      case "task-started":
        return this.startTask(event);
      case "task-ended":
        return this.completeTask(event);
      case "task-failed":
        return this.failTask(event);
      case "cells-escaped":
        this.escapedCells += event.cells;
        return;
      case "action-left-out":
        this.leftOut.push(event);
        return;
      case "peeked":
        this.peeked = event.table;
        return;
      case "totals":
        this.storedNodes = new Set(event.cache.map(({ node }) => node));
        ({ cache: this.cache, accumulators: this.accumulators, skippedRecords: this.skippedRecords } = event);
        return;
      case "run-failed":
        this.failure = event.failure;
        return this.end("failed");
    }
  }

  /** Closes whatever is still running, for a process that ended without saying so. */
  end(outcome: RunOutcome, time = this.now): void {
    this.now = time;
    for (const [id, job] of this.jobs) {
      if (job.status === "running") this.endJob(id, outcome === "failed" ? "failed" : "cancelled", {});
    }
  }

  private endJob(id: number, status: JobState["status"], outcome: Partial<JobState>): void {
    const job = this.jobs.get(id);
    if (!job) return;
    Object.assign(job, outcome, { status, ended: this.now });
    const open = job.stages.filter((stage) => stage.status === "running");
    // When one stage is to blame, those that ran beside it were only stopped.
    const culprits = open.filter((stage) => stage.failed > 0);
    for (const stage of open) {
      const bystander = status === "failed" && culprits.length > 0 && !culprits.includes(stage);
      this.endStage(stage, bystander ? "cancelled" : status);
      for (const task of stage.tasks) this.closeTask(task, "stopped");
    }
  }

  private startStage(info: StageInfo): void {
    const stage = this.knownStage(info) ?? this.addStage(info, (node) => this.isStored(node, info.job));
    stage.status = "running";
    stage.ended = undefined;
    stage.total = stage.done + info.tasks;
    stage.starts++;
  }

  private skipStage(info: StageInfo): void {
    if (!this.knownStage(info)) this.addStage(info, () => false).ended = this.now;
  }

  private isStored(node: number, job: number): boolean {
    return this.storedNodes.has(node) || Boolean(this.jobs.get(job)?.info.cutAt?.includes(node));
  }

  private knownStage({ id, job }: StageInfo): StageState | undefined {
    const stage = this.stages.get(id);
    return stage?.info.job === job ? stage : undefined;
  }

  private addStage(info: StageInfo, isStored: (node: number) => boolean): StageState {
    const stage: StageState = {
      info,
      status: "skipped",
      started: this.now,
      ...{ total: 0, done: 0, running: 0, failed: 0, starts: 0 },
      totals: noTotals(),
      tasks: [],
      work: new Map(),
      plannedWork: plannedWork(info, this.nodes, isStored),
    };
    this.stages.set(info.id, stage);
    this.jobs.get(info.job)?.stages.push(stage);
    return stage;
  }

  private endStage(stage: StageState | undefined, status: StageState["status"]): void {
    if (stage?.status === "running") Object.assign(stage, { status, ended: this.now });
  }

  private startTask({ task: id, partition, attempt, worker, time, ...event }: EventOf<"task-started">): void {
    const stage = this.stages.get(event.stage);
    if (!stage) return;
    const task: TaskState = { id, stage, partition, attempt, worker, status: "running", started: time };
    this.tasks.set(id, task);
    stage.tasks.push(task);
    stage.running++;
  }

  private completeTask({ task: id, metrics }: EventOf<"task-ended">): void {
    const task = this.tasks.get(id);
    if (!task || !this.closeTask(task, "done")) return;
    const { stage } = task;
    task.totals = addTotals(noTotals(), metrics);
    task.wasAssisted = metrics.assistants !== undefined;
    addTotals(stage.totals, metrics);
    stage.total = Math.max(stage.total, ++stage.done);
    addTaskWork(stage.work, metrics.partitions);
    this.noteContents(task, metrics);
    for (const passed of metrics.passedOverLines ?? []) {
      if (this.passedOverLines.size < MAX_PASSED_OVER_LINES)
        this.passedOverLines.set(`${passed.file}:${passed.line}`, passed);
    }
  }

  private failTask({ task: id, failure }: EventOf<"task-failed">): void {
    const task = this.tasks.get(id);
    if (!task || !this.closeTask(task, failure ? "failed" : "stopped") || !failure) return;
    task.failure = failure;
    task.stage.failed++;
  }

  /** Returns whether the task was still open. */
  private closeTask(task: TaskState, status: TaskState["status"]): boolean {
    if (task.status !== "running") return false;
    task.status = status;
    task.ended = this.now;
    task.stage.running--;
    return true;
  }

  private noteContents({ stage, partition }: TaskState, metrics: TaskMetrics): void {
    const { feeds, helper, job } = stage.info;
    const action = this.jobs.get(job)?.info.action ?? "";
    const stopsEarly = action === PEEK_ACTION || actionNamed(action)?.stopsEarly;
    const whole = Boolean(feeds ?? helper) || !stopsEarly;
    // A partition is stored whole, however little of it the action needs, and so all before it is computed whole.
    const written = whole ? [] : metrics.partitions.filter(({ stored }) => stored === "written");
    const inputsOf = (id: number): readonly Edge[] => this.nodes.get(id)?.inputs ?? [];
    const beforeStore = new Set(written.flatMap(({ node }) => ancestry(node, inputsOf)));
    for (const facts of metrics.partitions) {
      const contents = this.contents.get(facts.node) ?? new NodeContents();
      this.contents.set(facts.node, contents);
      contents.add(facts, whole || beforeStore.has(facts.node));
      if (facts.stored) this.storedNodes.add(facts.node);
    }
    if (!feeds || !metrics.shuffle) return;
    const shuffles = this.shuffles.get(feeds.node) ?? [];
    this.shuffles.set(feeds.node, shuffles);
    (shuffles[feeds.input] ??= new ShuffleContents(metrics.shuffle.partitions)).add(
      partition,
      metrics.shuffle,
    );
  }
}
