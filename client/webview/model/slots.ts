// A slot is one place in a drawing. A call has one for each time that it is evaluated, except that
// the rounds of a loop share theirs.
import { siteKey, type LineageGraph, type LineageNode } from "../../../engine/plan/graph";
import { counter } from "./collections";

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

export function nodesById({ nodes }: LineageGraph): Map<number, LineageNode> {
  return new Map(nodes.map((node) => [node.id, node]));
}

/** For each node's id, how many nodes came before it in its slot. */
export function turnsOf({ nodes, slots }: SlottedGraph): Map<number, number> {
  const nextInSlot = counter();
  return new Map(nodes.map(({ id }) => [id, nextInSlot(slots.get(id)!)]));
}

export function callOf({ site, op }: LineageNode): string {
  return `${site ? siteKey(site) : ""}|${op}`;
}

export function roundOf({ loops = [] }: LineageNode): string {
  return loops.map((loop) => loop.round).join();
}
