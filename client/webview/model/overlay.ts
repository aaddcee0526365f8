// What a run adds to a diagram: facts on its cards and progress on its stages. It goes by slots, so it
// fits the run's own lineage and a predicted one alike.
import type { LineageJob, LineageNode } from "../../../engine/plan/graph";
import type { Stage } from "../../../engine/plan/stages";
import { factsOf, type Facts } from "../../run/facts";
import { countOf, formatBytes, formatCount, formatDuration } from "../../run/format";
import { durationOf, sum, type JobState, type StageState } from "../../run/state";
import { groupBy } from "./collections";
import { headOf, type Card, type Diagram, type Group } from "./diagram";
import type { Observation } from "./observation";
import { turnsOf, type SlottedGraph } from "./slots";
import { describeStages } from "./words";

const HELPER_NAMES = { sampling: "Sampling", counting: "Counting", checkpoint: "Checkpoint" };

export interface Progress {
  readonly status: StageState["status"] | "waiting";
  /** From 0 to 1. */
  readonly share: number;
  readonly retried: boolean;
  readonly text: string;
}

/** The turn of each observed node in its slot, and the diagram's number for each shuffle in each turn. */
interface Numbering {
  readonly turns: ReadonlyMap<number, number>;
  readonly numbers: ReadonlyMap<string, number>;
}

export class Overlay {
  /** The jobs of the run that the diagram shows, in order. */
  readonly jobs: readonly JobState[];
  private readonly nodesBySlot: Map<string | undefined, LineageNode[]>;
  private readonly groupOf = new Map<StageState, Group | undefined>();
  private readonly stagesByGroup: Map<Group | undefined, StageState[]>;
  private readonly troubled: Map<string | undefined, string>;
  private numbering?: Numbering;

  /** `calls` holds the run's jobs for each action on show. */
  constructor(
    readonly observation: Observation,
    readonly observed: SlottedGraph,
    readonly calls: ReadonlyMap<LineageJob, readonly JobState[]>,
    private readonly drawn: SlottedGraph,
    private readonly diagram: Diagram,
  ) {
    this.jobs = [...calls.values()].flat().sort((a, b) => a.info.id - b.info.id);
    this.nodesBySlot = groupBy(observed.nodes, (node) => observed.slots.get(node.id));
    const groupByRoute = new Map<string | LineageJob | undefined, Group>(
      diagram.groups.map((group) => [headOf(group).step.job, group]),
    );
    for (const { feeds, group } of diagram.stages) if (feeds) groupByRoute.set(routeOf(feeds, drawn), group);
    for (const [action, jobs] of calls) {
      for (const stage of jobs.flatMap((job) => job.stages)) {
        const { feeds, helper } = stage.info;
        if (!helper) this.groupOf.set(stage, groupByRoute.get(feeds ? routeOf(feeds, observed) : action));
      }
    }
    const stages = this.jobs.flatMap((job) => job.stages);
    this.stagesByGroup = groupBy(stages, (stage) => this.groupOf.get(stage));
    const failures = this.jobs.flatMap(({ status, failure }) =>
      status === "failed" && failure?.node !== undefined
        ? { node: failure.node, title: `Failed: ${failure.message}` }
        : [],
    );
    this.troubled = new Map(
      [...observation.findings(), ...failures].map(({ node, title }) => [observed.slots.get(node), title]),
    );
  }

  /** The RDDs of the run that a card stands for. A job that ran has its own, of all that the call made. */
  nodesOf({ step }: Card): readonly LineageNode[] {
    const made = this.nodesBySlot.get(step.slot) ?? [];
    if (this.drawn !== this.observed) return made;
    const own = new Set(step.nodes.map(({ id }) => id));
    return made.filter(({ id }) => own.has(id));
  }

  factsOf(card: Card): Facts {
    return factsOf(this.observation.run, this.nodesOf(card));
  }

  /** The title of a finding or a failure that blames the card's call. */
  findingAt({ step }: Card): string | undefined {
    return this.troubled.get(step.slot);
  }

  /** The bytes that went from one card to the next, in this job or an earlier one, if any did. */
  describeShuffle(from: Card, to: Card): string | undefined {
    const { run } = this.observation;
    const input = this.diagram.stages.find(({ group }) => group === from.group)?.feeds?.input ?? 0;
    const shuffled = this.nodesOf(to).filter(({ id }) => run.shufflesInto(id)[input]);
    if (shuffled.length === 0) return undefined;
    const bytes = sum(shuffled.map(({ id }) => run.shufflesInto(id)[input]!.totalBytes));
    return `${shuffled.every((node) => run.hasShuffle(node, input)) ? "" : "≥ "}${formatBytes(bytes)}`;
  }

  /** `Stage 2`, as the diagram numbers it. A round of a loop that has no number there is named by its round. */
  nameOf(stage: StageState): string {
    const { feeds, helper } = stage.info;
    if (helper) return HELPER_NAMES[helper];
    const group = this.groupOf.get(stage);
    if (!group) return "Stage";
    const isInLoop = group.numbers.length > 0 && headOf(group).step.repeats !== 1;
    if (!feeds || (!isInLoop && group.numbers.length <= 1)) return describeStages(group);
    const { turns, numbers } = (this.numbering ??= this.numberShuffles());
    const turn = turns.get(feeds.node)!;
    const number = numbers.get(`${routeOf(feeds, this.observed)}/${turn}`);
    return number ? `Stage ${number}` : `Round ${turn + 1}`;
  }

  stagesOf(group: Group): readonly StageState[] {
    return this.stagesByGroup.get(group) ?? [];
  }

  progressOf(group: Group): Progress | undefined {
    const stages = this.stagesOf(group);
    if (stages.length > 0) return progressOf(stages, this.observation.now);
    if (this.observation.stale || this.jobs.length === 0) return undefined;
    const waiting = this.jobs.at(-1)!.status === "running";
    return waiting ? { status: "waiting", share: 0, retried: false, text: "waiting" } : undefined;
  }

  private numberShuffles(): Numbering {
    const drawnTurns = turnsOf(this.drawn);
    const numbers = this.diagram.stages.flatMap(({ feeds, number }): [string, number][] =>
      feeds && number ? [[`${routeOf(feeds, this.drawn)}/${drawnTurns.get(feeds.node)}`, number]] : [],
    );
    return { turns: turnsOf(this.observed), numbers: new Map(numbers) };
  }
}

/** The progress of one stage, or of the same stage in every round. */
export function progressOf(stages: readonly StageState[], now: number): Progress {
  const byUrgency = ["running", "failed", "cancelled", "done", "skipped"] as const;
  const status = byUrgency.find((each) => stages.some((stage) => stage.status === each))!;
  const [done, total] = [sum(stages.map((stage) => stage.done)), sum(stages.map((stage) => stage.total))];
  const retried = status !== "failed" && stages.some((stage) => stage.failed > 0);
  const text = {
    running: `${formatCount(done)} of ${countOf(total, "task")}`,
    done: formatDuration(sum(stages.map((stage) => durationOf(stage, now)))),
    failed: "failed",
    cancelled: "stopped",
    skipped: "skipped",
  }[status];
  return {
    status,
    share: total > 0 ? done / total : 0,
    retried,
    text: retried && status === "done" ? `retried · ${text}` : text,
  };
}

function routeOf({ node, input }: NonNullable<Stage["feeds"]>, { slots }: SlottedGraph): string {
  return `${slots.get(node)}/${input}`;
}
