// Ties a run's RDDs to the predicted ones, whose ids differ. A predicted RDD is the twin of those that it foresaw.
import type { LineageGraph, LineageNode, Site } from "../../../engine/plan/graph";
import { counter, groupBy } from "./collections";
import { callOf, roundOf, turnsOf, type SlottedGraph } from "./slots";

/** A call that was not predicted is taken to be in a loop if it is evaluated more often than this. */
const MOST_SEPARATE_EVALUATIONS = 4;

/** Gives the twin of a call's next evaluation, from the slots of that evaluation's inputs. */
type TwinFinder = (inputs: string) => LineageNode | undefined;

/** Gives a run's nodes the slots and names of their twins. `locate` says where a call of the run stands now. */
export function slotObserved(
  observed: LineageGraph,
  predicted: SlottedGraph,
  locate: (site: Site) => Site | undefined,
): SlottedGraph {
  const located = observed.nodes.map((node) => ({ ...node, site: node.site && locate(node.site) }));
  const [evaluations, candidates] = [groupBy(located, callOf), groupBy(predicted.nodes, callOf)];
  const untraced = new Set(predicted.nodes.flatMap(({ id, kind }) => (kind === "unknown" ? id : [])));
  const finders = new Map<string, TwinFinder>();
  for (const [call, { length }] of evaluations) {
    const twins = candidates.get(call) ?? [];
    const hasOnePlace = new Set(twins.map(({ id }) => predicted.slots.get(id))).size === 1;
    const isPlain = hasOnePlace && (length <= twins.length || twins[0]!.loops !== undefined);
    finders.set(call, isPlain ? inOrder(twins) : byInputs(twins, predicted, untraced));
  }

  const slots = new Map<number, string>();
  const nextOfCall = counter();
  const nodes = located.map((node) => {
    const call = callOf(node);
    const twin = finders.get(call)!(inputSlots(node, slots));
    const looped = evaluations.get(call)!.length > MOST_SEPARATE_EVALUATIONS;
    slots.set(
      node.id,
      twin ? predicted.slots.get(twin.id)! : `${call}|observed|${looped ? "" : nextOfCall(call)}`,
    );
    return twin ? inUsersTerms(node, twin) : node;
  });
  return { nodes, jobs: observed.jobs, slots };
}

/** The predicted graph, with what a run has settled: counts, partitioners and undecided edges. */
export function settle(predicted: SlottedGraph, observed: SlottedGraph): SlottedGraph {
  const evaluations = groupBy(observed.nodes, ({ id }) => observed.slots.get(id));
  const turns = turnsOf(predicted);
  const nodes = predicted.nodes.map((node): LineageNode => {
    const seen = evaluations.get(predicted.slots.get(node.id))?.[turns.get(node.id)!];
    if (seen?.inputs.length !== node.inputs.length) return node;
    const inputs = node.inputs.map(({ from }, input) => ({ ...seen.inputs[input]!, from }));
    return { ...seen, id: node.id, inputs, loops: node.loops };
  });
  return { ...predicted, nodes };
}

/** A loop may run more rounds than were predicted; the further ones repeat the last. */
function inOrder(twins: readonly LineageNode[]): () => LineageNode | undefined {
  const last = twins.at(-1);
  const lastRound = last?.loops?.length ? twins.filter((twin) => roundOf(twin) === roundOf(last)) : [];
  let index = -1;
  return () => twins[++index] ?? lastRound[(index - twins.length) % lastRound.length];
}

/**
 * A branch may skip one call of a helper, and an edit may remove one, so order alone would give its
 * figures to the next. A twin whose inputs were not traced may stand for any evaluation.
 */
function byInputs(twins: readonly LineageNode[], { slots }: SlottedGraph, untraced: Set<number>): TwinFinder {
  const groups = groupBy(twins, (twin) =>
    twin.inputs.some(({ from }) => untraced.has(from)) ? undefined : inputSlots(twin, slots),
  );
  const next = new Map([...groups].map(([inputs, group]) => [inputs, inOrder(group)]));
  return (inputs) => next.get(inputs)?.() ?? next.get(undefined)?.();
}

function inputSlots({ inputs }: LineageNode, slots: SlottedGraph["slots"]): string {
  return [...new Set(inputs.map(({ from }) => slots.get(from)))].join("\n");
}

/** Only the analyser knows variables, so its reason reads better wherever the run bore it out. */
function inUsersTerms(node: LineageNode, twin: LineageNode): LineageNode {
  const borneOut = node.inputs.every((edge, input) => edge.dependency === twin.inputs[input]?.dependency);
  const reason = borneOut ? twin.reason : node.reason;
  return { ...node, name: node.name ?? twin.name, nameSite: twin.nameSite, reason };
}
