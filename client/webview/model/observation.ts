// A run, tied to the source as it stands now.
import { siteKey, type Site } from "../../../engine/plan/graph";
import type { RunEvent } from "../../../engine/plan/events";
import { findingsOf, type Finding } from "../../run/findings";
import { Run } from "../../run/run";
import type { Printed } from "../protocol";
import { memoLast } from "./collections";
import type { SlottedGraph } from "./slots";
import { slotObserved } from "./twins";

export class Observation {
  readonly run = new Run();
  outcome: "running" | "done" | "failed" | "cancelled" = "running";
  printed: Printed = { tail: [], lines: 0 };
  /** Present once the source was edited. */
  private moved?: ReadonlyMap<string, Site>;
  /** These count the events that change the lineage and the findings, which are dear to work out. */
  private lineageVersion = 0;
  private findingsVersion = 0;
  private quietFor = 0;

  /** The run's own clock, which goes on between events, so that a long task is seen to take long. */
  get now(): number {
    return this.run.now + this.quietFor;
  }

  get stale(): boolean {
    return this.moved !== undefined;
  }

  apply(event: RunEvent): void {
    this.quietFor = 0;
    this.run.apply(event);
    if (event.type === "nodes" || event.type === "job-started") this.lineageVersion++;
    if (event.type === "stage-ended" || event.type === "job-failed") this.findingsVersion++;
  }

  tick(milliseconds: number): void {
    this.quietFor += milliseconds;
  }

  end(outcome: "done" | "failed" | "cancelled"): void {
    this.outcome = outcome;
    this.run.end(outcome, this.now);
    this.findingsVersion++;
  }

  markStale(moved: readonly [from: Site, to: Site][]): void {
    this.moved = new Map(moved.map(([from, to]) => [siteKey(from), to]));
    this.lineageVersion++;
  }

  /** Where a call of the run stands now, unless an edit removed it. */
  locate(site: Site | undefined): Site | undefined {
    return site && this.moved ? this.moved.get(siteKey(site)) : site;
  }

  /** The observed lineage, with today's sites and the slots of `predicted`. */
  graph(predicted: SlottedGraph): SlottedGraph {
    return this.latestGraph(predicted, this.lineageVersion);
  }

  findings(): Finding[] {
    return this.latestFindings(this.findingsVersion);
  }

  private readonly latestGraph = memoLast<[SlottedGraph, number], SlottedGraph>((predicted) => {
    const { nodes, jobs } = this.run.graph();
    const located = jobs.map((job) => ({ ...job, site: this.locate(job.site) }));
    return slotObserved({ nodes, jobs: located }, predicted, (site) => this.locate(site));
  });

  private readonly latestFindings = memoLast<[number], Finding[]>(() => findingsOf(this.run));
}
