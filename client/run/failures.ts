import type { Failure } from "../../engine/plan/events";
import type { Site } from "../../engine/plan/graph";
import type { Run } from "./run";
import type { JobState } from "./state";

export interface TracedFailure extends Failure {
  /** The transformation and the action that led to it, unless they are on the line that is blamed. */
  readonly callers: readonly Caller[];
}

export interface Caller {
  readonly name: string;
  readonly site: Site;
}

/** Why each of some jobs failed, and why the program did. Jobs that failed alike count once. */
export function failuresOf(run: Run, jobs: Iterable<JobState> = run.jobs.values()): TracedFailure[] {
  const failures = new Map<string, TracedFailure>();
  for (const job of jobs) {
    if (job.status === "failed" && job.failure)
      failures.set(job.failure.message, trace(run, job, job.failure));
  }
  // A job's failure that the program does not catch is reported again as the program's.
  const repeated = [...failures.keys()].some((message) => run.failure?.message.includes(message));
  return [...failures.values(), ...(run.failure && !repeated ? [{ ...run.failure, callers: [] }] : [])];
}

function trace(run: Run, { info }: JobState, failure: Failure): TracedFailure {
  const blamed = failure.site ?? info.site;
  const node = failure.node === undefined ? undefined : run.nodes.get(failure.node);
  const calls = [
    ...(node && node.kind !== "internal" ? [{ name: node.op, site: node.site }] : []),
    { name: info.action, site: info.site },
  ];
  const callers = calls.flatMap(({ name, site }) =>
    site && (site.file !== blamed?.file || site.line !== blamed.line) ? [{ name, site }] : [],
  );
  return { ...failure, site: blamed, callers };
}
