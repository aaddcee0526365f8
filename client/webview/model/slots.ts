// A slot is one place in a drawing. A call has one for each time that it is evaluated, except that
// the rounds of a loop share theirs. Slots also tie a run's RDDs to the predicted ones, whose ids differ.
import { siteKey, type LineageGraph, type LineageNode, type Site } from "../../../engine/plan/graph";
import { counter, groupBy } from "./collections";

/** A call that was not predicted is taken to be in a loop if it is evaluated more often than this. */
const MOST_SEPARATE_EVALUATIONS = 4;

export interface SlottedGraph extends LineageGraph {
  /** By the id of the node. */
  readonly slots: ReadonlyMap<number, string>;
}

export function slotPredicted(graph: LineageGraph): SlottedGraph {
  const nextInRound = counter();
  const slots = new Map<number, string>();
  const places = new Map<number, string>();
  const nodes = new Map<number, LineageNode>();
  for (const given of graph.nodes) {
    // Where branches meet there is no call, so the place and round are those of the latest branch.
    const branch = given.site ? undefined : nodes.get(Math.max(...given.inputs.map((edge) => edge.from)));
    const node = branch ? { ...given, loops: branch.loops } : given;
    const loops = node.loops?.map((loop) => siteKey(loop.site)).join() ?? "";
    const place = branch ? places.get(branch.id)! : `${callOf(node)}|${loops}`;
    slots.set(node.id, `${place}|${node.op}|${nextInRound(`${place}|${node.op}|${roundOf(node)}`)}`);
    places.set(node.id, place);
    nodes.set(node.id, node);
  }
  return { nodes: [...nodes.values()], jobs: graph.jobs, slots };
}

/**
 * Gives a run's nodes the slots and names of their predicted twins, matched by call and order
 * of evaluation. `locate` says where a call of the run stands in the source now.
 */
export function slotObserved(
  observed: LineageGraph,
  predicted: SlottedGraph,
  locate: (site: Site) => Site | undefined,
): SlottedGraph {
  const located = observed.nodes.map((node) => ({ ...node, site: node.site && locate(node.site) }));
  const predictedCalls = groupBy(predicted.nodes, callOf);
  const slots = new Map<number, string>();
  const nodes: LineageNode[] = [];
  for (const [call, evaluations] of groupBy(located, callOf)) {
    const twinAt = twinFinder(predictedCalls.get(call) ?? []);
    const looped = evaluations.length > MOST_SEPARATE_EVALUATIONS;
    evaluations.forEach((node, index) => {
      const twin = twinAt(index);
      slots.set(node.id, twin ? predicted.slots.get(twin.id)! : `${call}|observed|${looped ? "" : index}`);
      nodes.push(twin ? inUsersTerms(node, twin) : node);
    });
  }
  return { nodes: nodes.sort((a, b) => a.id - b.id), jobs: observed.jobs, slots };
}

/** For each node's id, how many nodes came before it in its slot. */
export function turnsOf({ nodes, slots }: SlottedGraph): Map<number, number> {
  const nextInSlot = counter();
  return new Map(nodes.map(({ id }) => [id, nextInSlot(slots.get(id)!)]));
}

/** The predicted graph, with what a run has settled: counts, partitioners and undecided edges. */
export function settle(predicted: SlottedGraph, observed: SlottedGraph): SlottedGraph {
  const evaluations = groupBy(observed.nodes, ({ id }) => observed.slots.get(id));
  const turns = turnsOf(predicted);
  const nodes = predicted.nodes.map((node): LineageNode => {
    const twin = evaluations.get(predicted.slots.get(node.id))?.[turns.get(node.id)!];
    if (twin?.inputs.length !== node.inputs.length) return node;
    const inputs = node.inputs.map(({ from }, input) => ({ ...twin.inputs[input]!, from }));
    return { ...twin, id: node.id, inputs, loops: node.loops };
  });
  return { ...predicted, nodes };
}

/** A loop may run more rounds than were predicted; the further ones repeat the last. */
function twinFinder(twins: readonly LineageNode[]): (index: number) => LineageNode | undefined {
  const last = twins.at(-1);
  const lastRound = last?.loops?.length ? twins.filter((twin) => roundOf(twin) === roundOf(last)) : [];
  return (index) => twins[index] ?? lastRound[(index - twins.length) % lastRound.length];
}

/** Only the analyser knows variables, so its reason reads better wherever the run bore it out. */
function inUsersTerms(node: LineageNode, twin: LineageNode): LineageNode {
  const borneOut = node.inputs.every((edge, input) => edge.dependency === twin.inputs[input]?.dependency);
  return {
    ...node,
    name: node.name ?? twin.name,
    nameSite: twin.nameSite,
    reason: borneOut ? twin.reason : node.reason,
  };
}

function callOf({ site, op }: LineageNode): string {
  return `${site ? siteKey(site) : ""}|${op}`;
}

function roundOf({ loops = [] }: LineageNode): string {
  return loops.map((loop) => loop.round).join();
}
