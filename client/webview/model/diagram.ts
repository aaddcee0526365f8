// What is drawn, without positions: cards, grouped in stages.
import type { Dependency, Edge, LineageJob, LineageNode } from "../../../engine/plan/graph";
import { cutStages, type Stage } from "../../../engine/plan/stages";
import { groupBy } from "./collections";
import { nodesById, type SlottedGraph } from "./slots";
import { rollUp, type Rolled, type Step } from "./steps";
import { cutsOf, lineageOf, ROOT, withRoot, type Scope } from "./views";

export interface Diagram {
  /** Parents first. Each feeds one card, so together they form trees. */
  readonly groups: readonly Group[];
  /** The edges that lead back to the top of a loop. */
  readonly loops: readonly Loop[];
  /** The true stages, with every round of a loop, and the group that draws each. */
  readonly stages: readonly NumberedStage[];
}

/** One stage or, in a loop, the same stage of every round. */
export interface Group {
  readonly key: string;
  readonly numbers: number[];
  /** Parents first; the last is the one whose partitions the tasks compute. */
  readonly cards: Card[];
}

export interface Card {
  readonly key: string;
  readonly step: Step;
  readonly group: Group;
  /** An RDD that several stages compute is drawn in full once. In the others, this is that first card. */
  readonly original?: Card;
  /** A wide input comes from the last card of another group. */
  readonly inputs: Link[];
}

export interface Link {
  readonly from: Card;
  readonly dependency: Dependency;
}

export interface Loop extends Link {
  readonly to: Card;
  readonly rounds: number | null;
}

export interface NumberedStage extends Pick<Stage, "head" | "feeds"> {
  /** From 1. A stage before a checkpoint in a loop is not one of the job's, and has none. */
  readonly number: number | undefined;
  readonly group: Group;
}

export function diagramOf(graph: SlottedGraph, scope: Scope): Diagram {
  const cuts = new Set(cutsOf(scope));
  // A checkpoint in a loop ends the job's stages, but the loop is still drawn whole.
  const rounds = groupBy(graph.slots.values(), (slot) => slot);
  const outsideLoops = [...cuts].filter((id) => rounds.get(graph.slots.get(id)!)?.length === 1);
  const { ids, inputsOf } = lineageOf(graph, scope, outsideLoops);
  const byId = nodesById(graph);
  const firstFreeId = (graph.nodes.at(-1)?.id ?? 0) + 1;
  const actions = new Map(scope.jobs.map((job, index) => [firstFreeId + index, job]));
  const nodes = [
    ...ids.flatMap((id) => (byId.has(id) ? { ...byId.get(id)!, inputs: inputsOf(id) } : [])),
    ...[...actions].map(([id, job]) => standIn(id, job, byId.get(job.target))),
  ];
  for (const node of nodes) byId.set(node.id, node);

  const rolled = rollUp(graph, nodes, actions);
  const { groups, cardOf, groupFeeding } = groupSteps(rolled);
  const ends = [...actions.keys(), ...scope.loose];
  const drawnFrom = (id: number): readonly Edge[] => byId.get(id)?.inputs ?? [];
  const ofJob = stagesOf(ends, (id) => (cuts.has(id) ? [] : drawnFrom(id)));
  const numbers = new Map(ofJob.map((stage, index) => [identityOf(stage), index + 1]));
  const stages = stagesOf(ends, drawnFrom).map(({ head, feeds }): NumberedStage => {
    const step = rolled.stepOf.get(head)!;
    const fed = feeds ? rolled.stepOf.get(feeds.node)! : ROOT;
    const twins = groupFeeding.get(`${step} ${fed}`) ?? [cardOf[step]!.group];
    // Both sides of a self-join have the same head and feed the same step.
    const group = twins[Math.min(feeds?.input ?? 0, twins.length - 1)]!;
    const number = numbers.get(identityOf({ head, feeds }));
    if (number) group.numbers.push(number);
    return { head, feeds, number, group };
  });
  const loops = rolled.steps.flatMap((step, index) =>
    step.carried.map(({ from, dependency }) => ({
      from: cardOf[from]!,
      to: cardOf[index]!,
      dependency,
      rounds: roundsBetween(rolled.steps[from]!, step),
    })),
  );
  return { groups, loops, stages };
}

export function headOf(group: Group): Card {
  return group.cards.at(-1)!;
}

/** The stages of several ends at once. An end's own stage feeds nothing. */
function stagesOf(ends: readonly number[], inputsOf: (id: number) => readonly Edge[]): Stage[] {
  return cutStages(ROOT, withRoot(ends, inputsOf))
    .slice(0, -1)
    .map((stage) => (stage.feeds?.node === ROOT ? { ...stage, feeds: undefined } : stage));
}

function identityOf({ head, feeds }: Pick<Stage, "head" | "feeds">): string {
  return `${head} ${feeds?.node} ${feeds?.input}`;
}

interface Grouping {
  readonly groups: Group[];
  /** The full card of each step. */
  readonly cardOf: Card[];
  /** By the indexes of the head and of the step that it feeds. */
  readonly groupFeeding: Map<string, Group[]>;
}

function groupSteps({ steps }: Rolled): Grouping {
  const read = new Set(steps.flatMap((step) => step.inputs.map((edge) => edge.from)));
  const unread = [...steps.keys()].filter((index) => !read.has(index));
  const ends = unread.toSorted((a, b) => Number(!steps[a]!.job) - Number(!steps[b]!.job));
  const cardOf: Card[] = [];
  const groupFeeding = new Map<string, Group[]>();
  const shuffled = new Map<string, Card>();

  const groups = stagesOf(ends, (index) => steps[index]!.inputs).map(({ head, feeds, nodes }) => {
    const key = feeds ? `${steps[feeds.node]!.key}/${feeds.input}` : steps[head]!.key;
    const group: Group = { key, numbers: [], cards: [] };
    const local = new Map<number, Card>();
    const add = (index: number, inputs: Link[]): Card => {
      const [step, original] = [steps[index]!, cardOf[index]];
      const card = { key: original ? `${step.key} in ${key}` : step.key, step, group, original, inputs };
      cardOf[index] ??= card;
      local.set(index, card);
      group.cards.push(card);
      return card;
    };
    const here = (index: number): Card => local.get(index) ?? add(index, []);

    for (const index of nodes.filter((each) => !cardOf[each])) {
      const inputs = steps[index]!.inputs.map(({ from, dependency }, input) => ({
        from: dependency === "wide" ? shuffled.get(`${index} ${input}`)! : here(from),
        dependency,
      }));
      add(index, inputs);
    }
    const last = here(head);
    if (feeds) shuffled.set(`${feeds.node} ${feeds.input}`, last);
    const route = `${head} ${feeds?.node ?? ROOT}`;
    groupFeeding.set(route, [...(groupFeeding.get(route) ?? []), group]);
    return group;
  });
  return { groups, cardOf, groupFeeding };
}

/** One end of an outer loop's edge may lie in an inner loop, and so repeat more often. */
function roundsBetween(a: Step, b: Step): number | null {
  return a.repeats === null || b.repeats === null ? null : Math.min(a.repeats, b.repeats);
}

function standIn(id: number, job: LineageJob, target: LineageNode | undefined): LineageNode {
  return {
    id,
    kind: "internal",
    op: job.action,
    site: job.site,
    inputs: target ? [{ from: target.id, dependency: "narrow", flow: "one-to-one" }] : [],
    partitions: target?.partitions ?? null,
    partitionsText: target?.partitionsText,
    partitioner: null,
    reason: "An action starts the job. Nothing before it runs until then.",
  };
}
