// What the panel can show of a file: each job, the RDDs that no job uses, or everything.
import { siteKey, type Edge, type LineageGraph, type LineageJob } from "../../../engine/plan/graph";
import { ancestry } from "../../../engine/plan/stages";
import { counter, groupBy } from "./collections";
import type { SlottedGraph } from "./slots";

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
  /** The RDD that the action reads, if the same line also reads others, as a helper function's does. */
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
    jobs: [...usesOf(graph).values()].map((calls) => calls.at(-1)!),
    loose: graph.nodes.map((node) => node.id).filter((id) => !read.has(id)),
  };
}

export function actionKey({ site, action }: Pick<LineageJob, "site" | "action">): string {
  return site ? siteKey(site) : action;
}

/** One use of an action: its calls on one RDD, or on that RDD's successors in a loop. */
interface Use {
  readonly graph: SlottedGraph;
  readonly calls: readonly LineageJob[];
  ran?: readonly LineageJob[];
}

function usesOf({ jobs, slots }: SlottedGraph): Map<string, LineageJob[]> {
  return groupBy(jobs, (job) => `${actionKey(job)}|${slots.get(job.target)}`);
}

function jobViews(predicted: SlottedGraph, observed?: SlottedGraph): View[] {
  const foreseen = new Map([...usesOf(predicted)].map(([key, calls]) => [key, { graph: predicted, calls }]));
  const uses = observed ? matchUses(foreseen, observed) : [...foreseen.values()];
  const byAction = groupBy(uses, ({ calls }) => actionKey(calls[0]!));
  const nextOfAction = counter();
  return uses.map(({ graph, calls, ran = [] }: Use): View => {
    const last = calls.at(-1)!;
    const target =
      byAction.get(actionKey(last))!.length > 1 && graph.nodes.find(({ id }) => id === last.target);
    return {
      key: `${last.action}#${nextOfAction(last.action)}`,
      kind: "job",
      repeated: calls.length > 1,
      subject: target ? (target.name ?? target.op) : undefined,
      jobs: [last],
      loose: [],
      ran: ran.map(({ id }) => id),
    };
  });
}

/** A branch or an edit hides which RDD an action reads, so a use without a twin takes a free one of its line. */
function matchUses(foreseen: ReadonlyMap<string, Use>, observed: SlottedGraph): Use[] {
  const seen = usesOf(observed);
  const free = [...foreseen].flatMap(([key, use]) => (seen.has(key) ? [] : use));
  const uses = [...foreseen.values()];
  for (const [key, ran] of seen) {
    const sameAction = (use: Use): boolean => !use.ran && actionKey(use.calls[0]!) === actionKey(ran[0]!);
    const use = foreseen.get(key) ?? free.find(sameAction);
    if (use) use.ran = ran;
    else uses.push({ graph: observed, calls: ran, ran });
  }
  return uses;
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
