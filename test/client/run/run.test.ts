import { describe, expect, test } from "vitest";
import { describeFacts, factsBySite } from "../../../client/run/facts";
import { siteKey } from "../../../engine/plan/graph";
import { eventsOf, Lineage, metrics, narrow, pageRank, runOf, site, wide, wordCount } from "./lineage";

const failure = { name: "TypeError", message: "boom" };
const job = { type: "job-started", job: { id: 0, action: "count", target: 0, stages: 1 } };
const stage = (id, tasks, type = "stage-started") => ({
  type,
  stage: { id, job: 0, head: 0, nodes: [0], tasks },
});
const started = (task, stage = 0) => ({
  type: "task-started",
  task,
  stage,
  partition: 0,
  attempt: 0,
  worker: 0,
});
const ended = (task) => ({ type: "task-ended", task, metrics: metrics() });
const statuses = (items) => [...items.values()].map((item) => item.status);

describe("the state of a run", () => {
  test("has each job's result, and each stage's progress and totals", () => {
    const run = runOf(eventsOf(wordCount({ partitions: 3 })));
    expect(run.jobs.get(0)).toMatchObject({ status: "done", result: { summary: "42" }, ended: 1025 });
    expect(run.jobs.get(0).stages).toMatchObject([
      { status: "done", done: 3, total: 3, running: 0, totals: { recordsIn: 30, bytesOut: 300 } },
      { status: "done", done: 2, total: 2 },
    ]);
    expect(run.graph().nodes.map((node) => node.op)).toEqual(["textFile", "map", "reduceByKey"]);
  });

  test("counts a retried task once", () => {
    const run = runOf([
      job,
      stage(0, 2),
      started(0),
      { type: "task-failed", task: 0, failure },
      started(1),
      ended(1),
    ]);
    expect(run.stages.get(0)).toMatchObject({ done: 1, total: 2, failed: 1, totals: { recordsIn: 10 } });
  });

  test("adds the tasks of a stage that starts again", () => {
    const run = runOf([
      job,
      stage(0, 1),
      started(0),
      ended(0),
      { type: "stage-ended", stage: 0 },
      stage(0, 4),
    ]);
    expect(run.jobs.get(0).stages).toMatchObject([{ status: "running", done: 1, total: 5, starts: 2 }]);
  });

  test("blames only the stage whose task failed", () => {
    const run = runOf([
      ...[job, stage(0, 1), stage(1, 1), stage(2, 0, "stage-skipped"), started(0, 0), started(1, 1)],
      { type: "task-failed", task: 1, failure },
      { type: "job-failed", job: 0, cancelled: false, failure },
    ]);
    expect(statuses(run.stages)).toEqual(["cancelled", "failed", "skipped"]);
    expect(statuses(run.tasks)).toEqual(["stopped", "failed"]);
  });

  test("leaves nothing running when the process is killed", () => {
    const run = runOf([job, stage(0, 1), started(0)]);
    run.end("cancelled");
    expect([run.jobs, run.stages, run.tasks].flatMap(statuses)).toEqual([
      "cancelled",
      "cancelled",
      "stopped",
    ]);
  });
});

describe("the facts of a call", () => {
  const factsAt = (lineage, line) => factsBySite(runOf(eventsOf(lineage))).get(siteKey(site(line)));

  test("count a partition and a shuffle once, however many jobs computed them", () => {
    expect(describeFacts(factsAt(wordCount().act(5, "count", 2), 3))).toBe("20 records · 200 B shuffled");
  });

  test("add up the rounds of a loop", () => {
    expect(factsAt(pageRank(3), 7)).toMatchObject({ evaluations: 3, records: 60, label: "wide" });
  });

  test("are a lower bound after take, except before a shuffle", () => {
    const lineage = wordCount();
    lineage.jobs[0].action = "take";
    expect([2, 3].map((line) => describeFacts(factsAt(lineage, line)))).toEqual([
      "20 records",
      "≥ 20 records · 200 B shuffled",
    ]);
  });

  test("are a lower bound while a shuffle is half written", () => {
    const events = eventsOf(wordCount());
    const run = runOf(events.slice(0, events.findIndex(({ type }) => type === "task-ended") + 1));
    expect(describeFacts(factsBySite(run).get(siteKey(site(3))))).toBe("≥ 100 B shuffled");
  });

  test("say how often a call that varied was wide", () => {
    const lineage = new Lineage();
    const first = lineage.add(2, "reduceByKey", [wide(lineage.add(1, "parallelize"))]);
    lineage.act(3, "count", lineage.add(2, "reduceByKey", [narrow(first)]));
    expect(factsAt(lineage, 2)).toMatchObject({
      label: "depends",
      reason: "It was wide in 1 of 2 evaluations.",
    });
  });

  test("are empty for an RDD that was never computed", () => {
    const lineage = wordCount();
    lineage.add(9, "filter", [narrow(0)]);
    expect(factsAt(lineage, 9)).toMatchObject({ label: "narrow", records: null, shuffledBytes: null });
  });
});
