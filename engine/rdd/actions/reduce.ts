// These actions give the user's function every record.
import { checkFunction, checkRecordFunction } from "../arguments";
import type { Job } from "../job/job";
import { assertNotUnderPeek } from "../peek/peek";
import { FinalMerge } from "./final-merge";
import { assertNotEmpty } from "./take";

export async function reduce<T>(job: Job, merge: (a: T, b: T) => T): Promise<T> {
  const finalMerge = new FinalMerge(job, merge);
  const partials = await job.run<T>({ name: "reduce", snapshot: finalMerge.snapshot });
  assertNotEmpty(job, partials);
  return finalMerge.reduce(partials);
}

export async function reduceByKeyLocally<K, V>(
  job: Job,
  merge: (a: V, b: V) => V,
): Promise<ReadonlyMap<K, V>> {
  const finalMerge = new FinalMerge(job, merge);
  return finalMerge.reduceByKey(
    await job.run<[K, V]>({ name: "reduceByKey", snapshot: finalMerge.snapshot }),
  );
}

export async function aggregate<T, U>(
  job: Job,
  zero: U,
  add: (total: U, record: T) => U,
  merge: (a: U, b: U) => U,
): Promise<U> {
  checkFunction(job.action, add);
  const finalMerge = new FinalMerge(job, merge, [zero]);
  const start = job.driver.codec.copy(zero);
  // With `merge` in the snapshot, a worker knows whether the zero is a constant that `merge` looks for.
  const snapshot = job.capture(zero, add, merge);
  return finalMerge.fold(start, await job.run<U>({ name: "aggregate", snapshot }), snapshot);
}

export async function visit(job: Job, name: "foreach" | "foreachPartition", f: unknown): Promise<void> {
  checkRecordFunction(name, f);
  const snapshot = job.capture(f);
  if (job.driver.peek) return job.driver.peek.leaveOut(job, { snapshot });
  assertNotUnderPeek(name);
  await job.run({ name, snapshot });
}
