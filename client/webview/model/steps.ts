// Rolls a lineage up into steps, so that a loop is drawn once.
import {
  labelOfNode,
  siteKey,
  type Dependency,
  type Edge,
  type LineageJob,
  type LineageNode,
} from "../../../engine/plan/graph";
import { agreed, counter, groupBy } from "./collections";
import type { SlottedGraph } from "./slots";

/** The evaluations of a call that share a slot, or an action. */
export interface Step {
  /** Stays the same while lines move. */
  readonly key: string;
  readonly slot: string;
  /** The evaluations, in order. An action has one stand-in. */
  readonly nodes: readonly LineageNode[];
  /** The first evaluation, with only those facts that hold for all of them. */
  readonly summary: LineageNode;
  readonly job?: LineageJob;
  /** Only a transformation has one. */
  readonly label: Dependency | null;
  /** How often it is evaluated; `null` in a loop of unknown length. */
  readonly repeats: number | null;
  /** From earlier steps; `from` is an index into the list of steps. */
  readonly inputs: readonly Edge[];
  /** From itself or a later step, in the round before. */
  readonly carried: readonly Edge[];
}

export interface Rolled {
  readonly steps: readonly Step[];
  /** The index of each node's step. */
  readonly stepOf: ReadonlyMap<number, number>;
}

/** `nodes` are in order of id; `actions` says which of them stand in for jobs. */
export function rollUp(
  graph: SlottedGraph,
  nodes: readonly LineageNode[],
  actions: ReadonlyMap<number, LineageJob>,
): Rolled {
  const groups = [...groupBy(nodes, (node) => graph.slots.get(node.id) ?? `action ${node.id}`)];
  const stepOf = new Map(groups.flatMap(([, members], index) => members.map(({ id }) => [id, index])));
  const repeatsOf = repeatCounter(graph);
  const nextOfOp = counter();

  const steps = groups.map(([slot, members], index): Step => {
    const first = members[0]!;
    const edges = mergeEdges(members, stepOf);
    const labels = members.map(labelOfNode);
    const job = actions.get(first.id);
    return {
      key: `${first.op}#${nextOfOp(first.op)}`,
      slot,
      nodes: members,
      summary: {
        ...first,
        partitions: agreed(members.map((node) => node.partitions)),
        partitionsText: agreed(members.map((node) => node.partitionsText)) ?? undefined,
        partitioner: agreed(members.map((node) => node.partitioner)),
        checkpointed: members.some((node) => node.checkpointed),
      },
      job,
      label:
        job || first.kind === "unknown" || first.inputs.length === 0 ? null : (agreed(labels) ?? "depends"),
      repeats: repeatsOf(members),
      inputs: edges.filter((edge) => edge.from < index),
      carried: edges.filter((edge) => edge.from >= index),
    };
  });
  return { steps, stepOf };
}

/** One edge for each input and each step that feeds it in some round. A loop's rounds enter a union as one. */
function mergeEdges(members: readonly LineageNode[], stepOf: ReadonlyMap<number, number>): Edge[] {
  const all = members.flatMap((node) =>
    node.inputs.map((edge, input) => ({
      ...edge,
      input: node.op === "union" && node.inputs.length > 2 ? 0 : input,
      from: stepOf.get(edge.from)!,
    })),
  );
  return [...groupBy(all, ({ input, from }) => `${input} ${from}`).values()].map((edges) => ({
    from: edges[0]!.from,
    dependency: agreed(edges.map((edge) => edge.dependency)) ?? "depends",
    flow: agreed(edges.map((edge) => edge.flow)),
  }));
}

/** The analyser follows only the first rounds of a long loop, so its nodes may be fewer than the rounds. */
function repeatCounter({ nodes }: SlottedGraph): (members: readonly LineageNode[]) => number | null {
  const followed = new Map<string, number>();
  for (const { site, round } of nodes.flatMap((node) => node.loops ?? [])) {
    followed.set(siteKey(site), Math.max(round + 1, followed.get(siteKey(site)) ?? 0));
  }
  return (members) => {
    if (members.length === 1) return 1;
    const loops = members[0]!.loops ?? [];
    if (loops.some((loop) => loop.rounds === null)) return null;
    const cutShort = loops.some((loop) => followed.get(siteKey(loop.site))! < loop.rounds!);
    return cutShort ? loops.reduce((product, loop) => product * loop.rounds!, 1) : members.length;
  };
}
