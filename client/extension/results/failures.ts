import type { Failure } from "../../../engine/plan/events";
import type { Run } from "../../run/run";

/** Why the program failed, and why each job did. A job's failure that also ended the program is there once. */
export function failuresOf(run: Run): Failure[] {
  const failures = new Map<string, Failure>();
  for (const { status, failure, info } of run.jobs.values()) {
    if (status === "failed" && failure) failures.set(failure.message, { site: info.site, ...failure });
  }
  if (run.failure && !failures.has(run.failure.message)) failures.set(run.failure.message, run.failure);
  return [...failures.values()];
}

export function describeFailure({ name, message, record, partition }: Failure): string {
  const headline = `${name}: ${message}`;
  if (record === undefined || message.includes(record)) return headline;
  return `${headline}\nRecord${partition === undefined ? "" : ` in partition ${partition}`}: ${record}`;
}
