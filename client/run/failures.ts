import type { Failure } from "../../engine/plan/events";
import type { Run } from "./run";
import type { JobState } from "./state";

/** Why each of some jobs failed, and why the program did. Jobs that failed alike count once. */
export function failuresOf(run: Run, jobs: Iterable<JobState> = run.jobs.values()): Failure[] {
  const failures = new Map<string, Failure>();
  for (const { status, failure, info } of jobs) {
    if (status === "failed" && failure) failures.set(failure.message, { site: info.site, ...failure });
  }
  // A job's failure that the program does not catch is reported again as the program's.
  const repeated = [...failures.keys()].some((message) => run.failure?.message.includes(message));
  return [...failures.values(), ...(run.failure && !repeated ? [run.failure] : [])];
}
