// What a run adds to a diagram: facts on its cards and progress on its stages. It goes by slots, so it
// fits the run's own lineage and a predicted one alike.
import type { LineageNode } from "../../../engine/plan/graph";
import type { ShuffleContents } from "../../run/contents";
import { factsOf, type Facts } from "../../run/facts";
import { countOf, formatCount, formatDuration } from "../../run/format";
import { durationOf, sum, type JobState, type StageState } from "../../run/state";
import { groupBy } from "./collections";
import { headOf, type Card, type Diagram, type Group } from "./diagram";
import type { Observation } from "./observation";
import type { SlottedGraph } from "./slots";
import { actionKey } from "./views";

export interface Progress {
  readonly status: StageState["status"] | "waiting";
  /** From 0 to 1. */
  readonly share: number;
  readonly retried: boolean;
  readonly text: string;
}

export class Overlay {
  private readonly nodesBySlot: Map<string | undefined, LineageNode[]>;
  private readonly stagesByGroup: Map<Group | undefined, StageState[]>;
  private readonly troubled: Map<string | undefined, string>;

  /** `jobs` are those of the run that the diagram shows. */
  constructor(
    readonly observation: Observation,
    readonly observed: SlottedGraph,
    readonly jobs: readonly JobState[],
    drawn: SlottedGraph,
    diagram: Diagram,
  ) {
    this.nodesBySlot = groupBy(observed.nodes, (node) => observed.slots.get(node.id));
    const groupByRoute = new Map(
      diagram.stages.map(({ feeds, group }) => {
        const { job } = headOf(group).step;
        return [feeds ? `${drawn.slots.get(feeds.node)}/${feeds.input}` : job && actionKey(job), group];
      }),
    );
    const stages = jobs.flatMap((job) => job.stages.filter((stage) => !stage.info.helper));
    this.stagesByGroup = groupBy(stages, ({ info: { feeds, job } }) =>
      groupByRoute.get(
        feeds
          ? `${observed.slots.get(feeds.node)}/${feeds.input}`
          : observation.actionKeyOf(observation.run.jobs.get(job)!),
      ),
    );
    this.troubled = new Map(
      observation.findings().map(({ node, title }) => [observed.slots.get(node), title]),
    );
  }

  /** The RDDs that the card's call made in the run. */
  nodesOf({ step }: Card): readonly LineageNode[] {
    return this.nodesBySlot.get(step.slot) ?? [];
  }

  factsOf(card: Card): Facts {
    return factsOf(this.observation.run, this.nodesOf(card));
  }

  /** The title of a finding that blames the card's call. */
  findingAt({ step }: Card): string | undefined {
    return this.troubled.get(step.slot);
  }

  /** The shuffles that a group's stages wrote, in this job or an earlier one. */
  shufflesOf(group: Group): ShuffleContents[] {
    const feeds = this.stagesByGroup.get(group)?.flatMap((stage) => stage.info.feeds ?? []) ?? [];
    return [
      ...new Set(feeds.flatMap(({ node, input }) => this.observation.run.shufflesInto(node)[input] ?? [])),
    ];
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
