import type { StageInfo } from "../../../engine/plan/events";
import type { Site } from "../../../engine/plan/graph";
import type { Run } from "../../run/run";

/** A stage in the user's terms: the calls that it runs, and the place of the one that it works for. */
export function nameStage(run: Run, { nodes, feeds, helper, job }: StageInfo): { name: string; site?: Site } {
  const steps = nodes.flatMap((id) => run.nodes.get(id) ?? []).filter((node) => node.kind !== "internal");
  const action = run.jobs.get(job)?.info;
  const fed = feeds && run.nodes.get(feeds.node);
  const goal = fed && fed.kind !== "internal" ? fed : { op: helper ?? action?.action, site: action?.site };

  const calls = [...steps.map((node) => node.op), goal.op ?? []].flat();
  const shown = calls.length > 4 ? [calls[0], "…", ...calls.slice(-2)] : calls;
  return { name: shown.join(" → "), site: goal.site };
}
