import type { RunEvent } from "../../../engine/plan/events";
import { siteKey, type Site } from "../../../engine/plan/graph";

/** Finds the moment at which one action is done and the program reaches an action that has not run yet. */
export class Until {
  private readonly target: string;
  private readonly reached = new Set<string>();
  /** The target's jobs that have not ended. */
  private readonly running = new Set<number>();

  constructor(target: Site) {
    this.target = siteKey(target);
  }

  isPassedBy(event: RunEvent): boolean {
    if (event.type === "job-ended" || event.type === "job-failed") this.running.delete(event.job);
    if (event.type !== "job-started" || !event.job.site) return false;

    const action = siteKey(event.job.site);
    const targetIsDone = this.reached.has(this.target) && this.running.size === 0;
    if (targetIsDone && !this.reached.has(action)) return true;
    this.reached.add(action);
    if (action === this.target) this.running.add(event.job.id);
    return false;
  }
}
