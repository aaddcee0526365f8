// What the panel can show of a file: each job, the RDDs that no job uses, or everything.
import type { Edge, LineageGraph, LineageJob } from "../../../engine/plan/graph";
import { ancestry } from "../../../engine/plan/stages";
import { counter } from "./collections";
import type { SlottedGraph } from "./slots";
import { usesOf } from "./uses";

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
  /** What tells it from other jobs of the same action, as a helper function has. */
  readonly subject?: string;
  /** The ids of the jobs of a run that it shows. */
  readonly ran: readonly number[];
}

/** With a run, the views also hold the jobs that the analyser did not foresee. */
export function viewsOf(graph: SlottedGraph, observed?: SlottedGraph): View[] {
  const views = jobViews(graph, observed);
  const whole = { ...wholeScope(graph), repeated: false };
  if (whole.loose.length > 0) views.push({ ...whole, key: "unused", kind: "unused", jobs: [], ran: [] });
  if (views.length > 1) {
    views.push({ ...whole, key: "file", kind: "file", ran: observed?.jobs.map(({ id }) => id) ?? [] });
  }
  return views;
}

export function wholeScope(graph: SlottedGraph): Scope {
  const read = new Set(graph.nodes.flatMap((node) => node.inputs.map((edge) => edge.from)));
  for (const job of graph.jobs) read.add(job.target);
  return {
    jobs: usesOf(graph).map(({ calls }) => calls.at(-1)!),
    loose: graph.nodes.map((node) => node.id).filter((id) => !read.has(id)),
  };
}

function jobViews(predicted: SlottedGraph, observed?: SlottedGraph): View[] {
  const nextOfAction = counter();
  return usesOf(predicted, observed).map(({ calls, ran, subject }): View => {
    const last = calls.at(-1)!;
    const key = `${last.action}#${nextOfAction(last.action)}`;
    return {
      key,
      kind: "job",
      repeated: calls.length > 1,
      subject,
      jobs: [last],
      loose: [],
      ran: ran.map(({ id }) => id),
    };
  });
}

/** The checkpoints at which a lone job's lineage ends. */
export function cutsOf({ jobs, loose }: Scope): readonly number[] {
  return (jobs.length === 1 && loose.length === 0 && jobs[0]!.cutAt) || [];
}

/** The ids of the nodes in a scope, in order, and their inputs. */
export function lineageOf(
  graph: LineageGraph,
  { jobs, loose }: Scope,
  cuts: readonly number[],
): { ids: number[]; inputsOf: (id: number) => readonly Edge[] } {
  const cut = new Set(cuts);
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
