// Actions that give the user's function every record. The partitions' results merge on the driver, in order.
import { checkFunction } from "../arguments";
import type { Job } from "../job/job";
import { firstOf } from "./take";

export async function reduce<T>(job: Job, merge: (a: T, b: T) => T): Promise<T> {
  checkFunction(job.action, merge);
  const partials = await job.run<T>({ name: "reduce", snapshot: job.capture(merge) });
  return partials.slice(1).reduce((a, b) => merge(a, b), firstOf(job, partials));
}

export async function aggregate<T, U>(
  job: Job,
  zero: U,
  add: (total: U, record: T) => U,
  merge: (a: U, b: U) => U,
): Promise<U> {
  checkFunction(job.action, add);
  checkFunction(job.action, merge);
  const start = job.driver.codec.copy(zero);
  const partials = await job.run<U>({ name: "aggregate", snapshot: job.capture(zero, add) });
  return partials.reduce((a, b) => merge(a, b), start);
}

export async function visit(job: Job, name: "foreach" | "foreachPartition", f: unknown): Promise<void> {
  checkFunction(name, f);
  await job.run({ name, snapshot: job.capture(f) });
}
