// What the panel can show of a file: each job, the RDDs that no job uses, or everything.
import { siteKey, type Edge, type LineageGraph, type LineageJob } from "../../../engine/plan/graph";
import { ancestry } from "../../../engine/plan/stages";
import { counter, groupBy } from "./collections";

/** The ends of a drawing: actions, and RDDs that nothing reads. */
export interface Scope {
  readonly jobs: readonly LineageJob[];
  readonly loose: readonly number[];
}

export interface View extends Scope {
  /** Stays the same while lines move. */
  readonly key: string;
  readonly kind: "job" | "unused" | "file";
  /** Whether the action is called several times. The last call is drawn, since its lineage is the longest. */
  readonly repeated: boolean;
}

export function viewsOf(graph: LineageGraph): View[] {
  const views = jobViews(graph.jobs);
  const whole = wholeScope(graph);
  if (whole.loose.length > 0)
    views.push({ key: "unused", kind: "unused", repeated: false, ...whole, jobs: [] });
  if (views.length > 1) views.push({ key: "file", kind: "file", repeated: false, ...whole });
  return views;
}

export function wholeScope(graph: LineageGraph): Scope {
  const read = new Set(graph.nodes.flatMap((node) => node.inputs.map((edge) => edge.from)));
  for (const job of graph.jobs) read.add(job.target);
  return {
    jobs: jobViews(graph.jobs).flatMap((view) => view.jobs),
    loose: graph.nodes.map((node) => node.id).filter((id) => !read.has(id)),
  };
}

export function jobViews(jobs: readonly LineageJob[]): View[] {
  const nextOfAction = counter();
  return [...groupBy(jobs, actionKey).values()].map((calls) => {
    const last = calls.at(-1)!;
    const key = `${last.action}#${nextOfAction(last.action)}`;
    return { key, kind: "job", repeated: calls.length > 1, jobs: [last], loose: [] };
  });
}

export function actionKey({ site, action }: Pick<LineageJob, "site" | "action">): string {
  return site ? siteKey(site) : action;
}

/** The ids of the nodes in a scope, in order, and their inputs. A lone job's lineage ends at its checkpoints. */
export function lineageOf(
  graph: LineageGraph,
  { jobs, loose }: Scope,
): { ids: number[]; inputsOf: (id: number) => readonly Edge[] } {
  const cut = new Set(jobs.length === 1 && loose.length === 0 ? jobs[0]!.cutAt : []);
  const inputs = new Map(graph.nodes.map((node) => [node.id, cut.has(node.id) ? [] : node.inputs]));
  const inputsOf = (id: number): readonly Edge[] => inputs.get(id) ?? [];
  const ends = [...jobs.map((job) => job.target), ...loose];
  return { ids: ancestry(ROOT, withRoot(ends, inputsOf)).slice(0, -1), inputsOf };
}

/** The id of an imaginary last node that joins several ends into one lineage. */
export const ROOT = Number.MAX_SAFE_INTEGER;

/** The edges into `ROOT` are wide, so that each end has a stage of its own. */
export function withRoot(
  ends: readonly number[],
  inputsOf: (id: number) => readonly Edge[],
): (id: number) => readonly Edge[] {
  const edges = ends.map((from): Edge => ({ from, dependency: "wide", flow: null }));
  return (id) => (id === ROOT ? edges : inputsOf(id));
}
