// A use of an action is its calls on one RDD, or on that RDD's successors in a loop.
import { siteKey, type LineageJob, type LineageNode } from "../../../engine/plan/graph";
import { ancestry } from "../../../engine/plan/stages";
import { groupBy } from "./collections";
import { nodesById, type SlottedGraph } from "./slots";

export interface Use {
  /** The graph that `calls` belong to: the run's, if the analyser did not foresee them. */
  readonly graph: SlottedGraph;
  readonly calls: readonly LineageJob[];
  ran: readonly LineageJob[];
  /** Set if the action has other uses. */
  subject?: string;
}

export function actionKey({ site, action }: Pick<LineageJob, "site" | "action">): string {
  return site ? siteKey(site) : action;
}

export function usesOf(predicted: SlottedGraph, observed?: SlottedGraph): Use[] {
  const uses = [...callsByUse(predicted).values()].map((calls): Use => ({
    graph: predicted,
    calls,
    ran: [],
  }));
  if (observed) uses.push(...shareOut(observed, uses));
  for (const alike of groupBy(uses, ({ calls }) => actionKey(calls[0]!)).values()) {
    if (alike.length > 1) subjectsOf(alike).forEach((subject, index) => (alike[index]!.subject = subject));
  }
  return uses;
}

function callsByUse(graph: SlottedGraph): Map<string, LineageJob[]> {
  return groupBy(graph.jobs, (job) => useKey(job, graph));
}

function useKey(job: LineageJob, { slots }: SlottedGraph): string {
  return `${actionKey(job)}|${slots.get(job.target)}`;
}

/** Gives each foreseen use its jobs of the run, and returns uses for the rest. */
function shareOut(observed: SlottedGraph, foreseen: readonly Use[]): Use[] {
  const seen = callsByUse(observed);
  for (const use of foreseen) {
    const key = useKey(use.calls[0]!, use.graph);
    use.ran = seen.get(key) ?? [];
    seen.delete(key);
  }
  return [...seen.values()].flatMap((ran) => {
    const use = foreseen.find((each) => each.ran.length === 0 && mayHaveBeen(each, ran[0]!, observed));
    if (use) use.ran = ran;
    return use ? [] : { graph: observed, calls: ran, ran };
  });
}

/** A branch hides which RDD an action reads, and an edit may add a call before the action or remove one. */
function mayHaveBeen({ graph, calls }: Use, job: LineageJob, observed: SlottedGraph): boolean {
  const call = calls.at(-1)!;
  if (actionKey(call) !== actionKey(job)) return false;
  const nodes = nodesById(graph);
  if (nodes.get(call.target)?.kind === "unknown") return true;
  if (graph.jobs.some((other) => actionKey(other) === actionKey(call) && !calls.includes(other)))
    return false;
  const slot = observed.slots.get(job.target);
  const isInSlot = (id: number): boolean => graph.slots.get(id) === slot;
  return (
    ancestry(call.target, (id) => nodes.get(id)?.inputs ?? []).some(isInSlot) ||
    ![...nodes.keys()].some(isInSlot)
  );
}

/** The names of the nearest RDDs in which the uses differ: a helper's own variables are the same for all. */
function subjectsOf(uses: readonly Use[]): string[] {
  const graphs = new Map(
    [...new Set(uses.map(({ graph }) => graph))].map((graph) => [graph, nodesById(graph)]),
  );
  const nodeOf = (use: number, id: number | undefined): LineageNode | undefined =>
    graphs.get(uses[use]!.graph)!.get(id ?? -1);
  let nodes = uses.map(({ calls }, use) => nodeOf(use, calls.at(-1)!.target));
  while (nodes.every((node) => node !== undefined)) {
    const names = nodes.map((node) => node.name ?? node.op);
    if (new Set(names).size === uses.length) return names;
    nodes = nodes.map((node, use) => nodeOf(use, node.inputs[0]?.from));
  }
  return uses.map((_, use) => `call ${use + 1}`);
}
