// Which lineage a view draws: the run's or the predicted one.
import type { LineageJob } from "../../../engine/plan/graph";
import { diagramOf, type Diagram } from "./diagram";
import type { SlottedGraph } from "./slots";
import { settle } from "./twins";
import type { Scope, View } from "./views";

export interface Drawn {
  readonly graph: SlottedGraph;
  readonly diagram: Diagram;
  readonly actions: readonly LineageJob[];
}

/** A job that ran is drawn as it ran. A view of more than one job may hold calls that did not run. */
export function drawnFor(predicted: SlottedGraph, observed: SlottedGraph | undefined, view: View): Drawn {
  if (!observed) return draw(predicted, view);
  if (view.kind !== "job") return draw(settle(predicted, observed), view);
  const ran = observed.jobs.find(({ id }) => id === view.ran.at(-1));
  return ran ? draw(observed, { jobs: [ran], loose: [] }) : draw(predicted, view);
}

function draw(graph: SlottedGraph, scope: Scope): Drawn {
  return { graph, diagram: diagramOf(graph, scope), actions: scope.jobs };
}
