// This file finds why a run was slow, and which line to look at. A false alarm is worse than a miss, so each
// finding has a floor under which it stays quiet.
import { span } from "../../engine/plan/flows";
import { siteKey, type LineageNode, type Site } from "../../engine/plan/graph";
import { loneTaskAdvice, skewAdvice, spillAdvice, tinyTasksAdvice } from "./advice";
import { countOf, formatBytes, formatCount, formatDuration, formatExact, formatShare } from "./format";
import { causeOfTaskCount, causeOfSize, shuffleReadersOf } from "./causes";
import { recordsShuffledInto } from "./partitions";
import type { RunState } from "./run-state";
import { durationOf, largest, sum, type StageState } from "./state";

/** A partition is skewed if it has this many records, and this many times the mean of the others. */
const SKEW = { records: 50_000, ratio: 4 };
/** A key is named as the cause if it makes up this share of the skewed partition. */
const HOT_KEY_SHARE = 0.3;
/** Spilling is heavy from this many bytes, and this share of what the stage read or wrote. */
const SPILL = { bytes: 32 * 2 ** 20, share: 0.25 };
/** A task did all the work if it ran this long, with this share of its stage's time and records. */
const LONE_TASK = { milliseconds: 1000, share: 0.85 };
/** With few records, a task's time may be only its worker starting, so it must run for longer. */
const FEW_RECORDS = { records: 1000, milliseconds: 5000 };
/** Tasks are tiny if a stage has this many, and on average they stay under this time and size. */
const TINY_TASKS = { tasks: 1000, milliseconds: 20, records: 1000 };

export interface Finding {
  readonly kind: "skew" | "spill" | "one-task" | "tiny-tasks";
  /** The call to look at, and the id that its RDD had in the run. */
  readonly site: Site;
  readonly node: number;
  readonly title: string;
  /** What was seen, and what to try. Both are plain text; the first may quote a key. */
  readonly message: string;
  readonly advice: string;
}

interface Symptom extends Pick<Finding, "kind" | "title" | "message" | "advice"> {
  readonly cause: LineageNode;
}

/** What is known so far, of stages that did not finish too: one for each kind and call, the slowest stage's first. */
export function findingsOf(run: RunState): Finding[] {
  const started = [...run.stages.values()].filter((stage) => stage.status !== "skipped");
  started.sort((a, b) => durationOf(b, run.now) - durationOf(a, run.now));
  const findings = new Map<string, Finding>();
  for (const { cause, ...symptom } of started.flatMap((stage) => symptomsOf(run, stage))) {
    if (!cause.site) continue;
    const key = `${symptom.kind} ${siteKey(cause.site)}`;
    if (!findings.has(key)) findings.set(key, { ...symptom, site: cause.site, node: cause.id });
  }
  return [...findings.values()];
}

/** Why a run without findings may still have faults: its data was under the floors. Nothing if it was not. */
export function describeTooSmall(run: RunState): string | undefined {
  const isSmall = ({ totals }: StageState): boolean =>
    Math.max(totals.recordsIn, totals.recordsOut) < SKEW.records;
  const floor = `skew is reported from ${formatExact(SKEW.records)} records in one partition`;
  if ([...run.stages.values()].every(isSmall)) return `This run is too small to judge: ${floor}.`;
  const uneven = [...run.nodes.values()].find((node) => overfullPartition(run, node));
  return uneven && `The shuffle into ${uneven.op} is uneven, but too small to judge: ${floor}.`;
}

function symptomsOf(run: RunState, stage: StageState): Symptom[] {
  const { nodes, feeds } = stage.info;
  const skewsRead = nodes.flatMap((id) => skew(run, id) ?? []);
  return [
    ...(skewsRead.length > 0 ? skewsRead : [loneTask(run, stage)]),
    spill(run, stage),
    tinyTasks(run, stage),
    // Skew is known once the shuffle is written, and the task that suffers from it may never end.
    feeds && skew(run, feeds.node),
  ].filter((symptom) => symptom !== undefined);
}

/** The partition that a node's shuffles filled far more than the others, however few records that took. */
function overfullPartition(
  run: RunState,
  node: LineageNode,
): Record<"partition" | "size" | "total", number> | undefined {
  const count = node.partitions ?? 0;
  const isShuffled = run.shufflesInto(node.id).length > 0 && run.hasAllShuffles(node);
  if (!isShuffled || count < 2) return;
  const sizes = span(0, count).map((index) => recordsShuffledInto(run, { node, index }));
  const partition = largest(sizes.keys(), (index) => sizes[index]!)!;
  const [size, total] = [sizes[partition]!, sum(sizes)];
  const meanOfOthers = (total - size) / (count - 1);
  return size > 0 && size >= SKEW.ratio * meanOfOthers ? { partition, size, total } : undefined;
}

function skew(run: RunState, id: number): Symptom | undefined {
  const cause = run.nodes.get(id);
  const overfull = cause && overfullPartition(run, cause);
  if (!overfull || overfull.size < SKEW.records) return;
  const { partition, size, total } = overfull;
  const keys = run.shufflesInto(id).flatMap((shuffle) => [...(shuffle?.hotKeys.values() ?? [])]);
  const hot = largest(
    keys.filter((key) => key.to === partition && key.records >= HOT_KEY_SHARE * size),
    (key) => key.records,
  );
  const blame = hot ? ` About ${formatCount(Math.min(hot.records, size))} have the key ${hot.key}.` : "";
  return {
    kind: "skew",
    cause,
    title: "Skewed partition",
    message:
      `One of the ${formatCount(cause.partitions!)} partitions of ${cause.op} got ` +
      `${formatShare(size / total)} of the ${countOf(total, "record")}.${blame}`,
    advice: skewAdvice(hot !== undefined),
  };
}

function loneTask(run: RunState, stage: StageState): Symptom | undefined {
  const workers = run.context?.workers ?? 1;
  const done = stage.tasks.filter((task) => task.status === "done");
  const longest = largest(done, (task) => durationOf(task, run.now));
  // A stage that computed only some of its partitions, as for `take`, says nothing about their balance.
  const isWhole = done.length >= (run.nodes.get(stage.info.head)?.partitions ?? 0);
  if (workers < 2 || !longest || !isWhole) return;
  const time = durationOf(longest, run.now);
  const dominates =
    time >= LONE_TASK.share * sum(done.map((task) => durationOf(task, run.now))) &&
    longest.totals!.recordsIn >= LONE_TASK.share * stage.totals.recordsIn;
  const floor = stage.totals.recordsIn < FEW_RECORDS.records ? FEW_RECORDS : LONE_TASK;
  if (time < floor.milliseconds || !dominates) return;
  if (longest.wasAssisted) return;
  // A stage that has one record to work on, or ran beside others, gains nothing from being split.
  if (stage.totals.recordsIn < 2 || busyTime(run, stage) - time > time / 2) return;
  const cause = causeOfSize(run, stage, longest.partition);
  if (!cause) return;
  return {
    kind: "one-task",
    cause,
    title: "One task did all the work",
    message: `One task ran for ${formatDuration(time)} while ${countOf(workers - 1, "other worker")} had little or nothing to do.`,
    advice: loneTaskAdvice(cause),
  };
}

function spill(run: RunState, stage: StageState): Symptom | undefined {
  const { spilledBytes, bytesIn, bytesOut } = stage.totals;
  if (spilledBytes < Math.max(SPILL.bytes, SPILL.share * Math.max(bytesIn, bytesOut))) return;
  const { feeds } = stage.info;
  const { partition, totals } = largest(stage.tasks, (task) => task.totals?.spilledBytes ?? -1)!;
  // A task may spill while it reads a shuffle or while it writes one: the larger is the likelier.
  const whileWriting = feeds !== undefined && totals!.shuffleBytesIn < totals!.bytesOut;
  const cause = whileWriting
    ? run.nodes.get(feeds.node)
    : (shuffleReadersOf(run, stage, partition)[0] ?? causeOfSize(run, stage, partition));
  if (!cause) return;
  return {
    kind: "spill",
    cause,
    title: "Heavy spilling",
    message: `${stage.status === "done" ? "" : "At least "}${formatBytes(spilledBytes)} did not fit in memory and went to disk.`,
    advice: spillAdvice(whileWriting),
  };
}

function tinyTasks(run: RunState, stage: StageState): Symptom | undefined {
  if (stage.done < TINY_TASKS.tasks) return;
  const time = sum(stage.tasks.map((task) => durationOf(task, run.now))) / stage.tasks.length;
  const records = Math.round(stage.totals.recordsIn / stage.done);
  if (time >= TINY_TASKS.milliseconds || records >= TINY_TASKS.records) return;
  const cause = causeOfTaskCount(run, stage);
  if (!cause) return;
  return {
    kind: "tiny-tasks",
    cause,
    title: "Many tiny tasks",
    message: `${countOf(stage.done, "task")} read about ${countOf(records, "record")} each, so starting them cost more than their work.`,
    advice: tinyTasksAdvice(cause),
  };
}

/** The time that all of the run's tasks spent working while the stage ran. */
function busyTime(run: RunState, { started, ended = run.now }: StageState): number {
  const overlaps = [...run.tasks.values()].map(
    (task) => Math.min(task.ended ?? run.now, ended) - Math.max(task.started, started),
  );
  return sum(overlaps.filter((overlap) => overlap > 0));
}
