// The drivers' halves of the actions that take more than one step.
import { StagelightError } from "../errors";
import { beginOutput, checkWriteSpec, type WriteSpec } from "../formats";
import { atExit } from "../lifetime";
import { span } from "../plan/flows";
import { ACTIONS } from "../plan/operators";
import { publish } from "../publish";
import { seededRandom, type Random } from "../random";
import { compareKeys } from "../records/order";
import { preview } from "../records/preview";
import { mergeMoments, noMoments, type Moments } from "../statistics";
import { customPartition } from "../task/routing";
import { checkFunction, checkKeyFunction, checkWholeNumber } from "./arguments";
import type { Job } from "./job";
import { deriveNode } from "./transform";
import type { Stats } from "./types";
import { mapByValue } from "./value-map";

const MOST_GROWTH = 4;

/** Reads one partition, and then only as many more as the records found so far suggest. */
export async function take<T>(job: Job, count: number): Promise<T[]> {
  checkWholeNumber("take's count", count, 0);
  let taken: T[] = [];
  for (let read = 0; taken.length < count && read < job.target.count;) {
    const likelyNeeded = Math.ceil(((count - taken.length) * read) / taken.length);
    const more = read === 0 ? 1 : Math.min(likelyNeeded, MOST_GROWTH * read);
    const partitions = span(read, (read = Math.min(read + more, job.target.count)));
    taken = taken.concat(await job.run<T>({ name: "take", parameters: count - taken.length }, partitions));
  }
  return taken.slice(0, count);
}

/** The first `count` records in the order of their keys, or with a `sign` of -1 in the reverse. Ties keep their order. */
export async function best<T>(job: Job, count: number, key: unknown, sign: 1 | -1): Promise<T[]> {
  checkKeyFunction(job.action, key);
  if (checkWholeNumber(`${job.action}'s count`, count, 0) === 0) return [];
  const snapshot = key === undefined ? undefined : job.capture(key);
  const candidates = await job.run<[unknown, T]>({ name: "best", snapshot, parameters: { count, sign } });
  candidates.sort(([a], [b]) => sign * compareKeys(a, b));
  return candidates.slice(0, count).map(([, record]) => record);
}

export function only<T>(job: Job, records: readonly T[]): T {
  if (records.length === 0)
    throw new StagelightError(`${job.action} needs at least one record, but the RDD is empty.`);
  return records[0]!;
}

export async function reduce<T>(job: Job, merge: (a: T, b: T) => T): Promise<T> {
  checkFunction(job.action, merge);
  const partials = await job.run<T>({ name: "reduce", snapshot: job.capture(merge) });
  return partials.slice(1).reduce((a, b) => merge(a, b), only(job, partials));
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

export async function each(job: Job, name: "foreach" | "foreachPartition", f: unknown): Promise<void> {
  checkFunction(name, f);
  await job.run({ name, snapshot: job.capture(f) });
}

/** Counts the partitions, draws indexes, and fetches just those records. */
export async function takeSample<T>(
  job: Job,
  withReplacement: boolean,
  wanted: number,
  seed: number,
): Promise<T[]> {
  checkWholeNumber("takeSample's count", wanted, 0);
  const counts = await job.run<number>({ name: "count" });
  const total = counts.reduce((sum, count) => sum + count, 0);
  const drawn = total === 0 ? [] : drawIndexes(seededRandom(seed), total, wanted, withReplacement);

  const positions = span(0, drawn.length).sort((a, b) => drawn[a]! - drawn[b]!);
  const indexes = new Map<number, number[]>();
  let [partition, start] = [0, 0];
  for (const index of positions.map((position) => drawn[position]!)) {
    while (index >= start + counts[partition]!) start += counts[partition++]!;
    if (!indexes.has(partition)) indexes.set(partition, []);
    indexes.get(partition)!.push(index - start);
  }
  const records = await job.run<T>({ name: "pick", parameters: indexes }, [...indexes.keys()]);
  if (records.length < drawn.length) {
    throw new StagelightError(
      "takeSample reads its RDD twice, and found fewer records the second time. Cache it first.",
    );
  }
  const sample = new Array<T>(records.length);
  positions.forEach((position, at) => (sample[position] = records[at]!));
  return sample;
}

function drawIndexes(random: Random, total: number, wanted: number, withReplacement: boolean): number[] {
  if (withReplacement) return Array.from({ length: wanted }, () => Math.floor(random() * total));
  // The start of a shuffle of all the indexes, of which only those that have moved are stored.
  const moved = new Map<number, number>();
  return span(0, Math.min(wanted, total)).map((position) => {
    const chosen = position + Math.floor(random() * (total - position));
    const index = moved.get(chosen) ?? chosen;
    moved.set(chosen, moved.get(position) ?? position);
    return index;
  });
}

const COUNTING_FUNCTIONS = {
  map: (record: unknown) => [record, 1],
  mapValues: () => 1,
  reduceByKey: (a: number, b: number) => a + b,
};

export async function countBy<K>(
  job: Job,
  action: "countByKey" | "countByValue",
): Promise<ReadonlyMap<K, number>> {
  for (const op of ACTIONS[action].inside) {
    job.target = deriveNode([job.target], op, [COUNTING_FUNCTIONS[op]], { kind: "internal", site: job.site });
  }
  return mapByValue(await job.run<[K, number]>({ name: "collect" }));
}

export async function lookup<V>(job: Job, key: unknown): Promise<V[]> {
  const snapshot = job.capture(key);
  await job.prepare();
  const partitioner = job.target.plan.partitioner?.identity;
  if (!partitioner || job.target.count === 0) return job.run({ name: "lookup", snapshot });
  await job.driver.routings.prepare(partitioner, job);
  return job.run({ name: "lookup", snapshot }, [customPartition(key, partitioner, job.target.count)]);
}

export async function stats(job: Job): Promise<Stats> {
  const { count, sum, spread, min, max } = (await job.run<Moments>({ name: "stats" })).reduce(
    mergeMoments,
    noMoments(),
  );
  const [variance, sampleVariance] = [spread / count, count > 1 ? spread / (count - 1) : NaN];
  const [stdev, sampleStdev] = [Math.sqrt(variance), Math.sqrt(sampleVariance)];
  return { count, sum, mean: sum / count, min, max, variance, stdev, sampleVariance, sampleStdev };
}

export async function histogram(
  job: Job,
  buckets: number | readonly number[],
): Promise<number[] | [number[], number[]]> {
  if (typeof buckets !== "number") {
    const rises =
      Array.isArray(buckets) &&
      buckets.length >= 2 &&
      buckets.every((edge, at) => at === 0 || edge > buckets[at - 1]!);
    if (!rises)
      throw new StagelightError(`histogram needs two or more rising edges, but got ${preview(buckets)}.`);
    return countBetween(job, [...(buckets as number[])]);
  }
  checkWholeNumber("histogram's bucket count", buckets, 1);
  const { min, max } = await stats(job);
  if (!Number.isFinite(min + max)) {
    throw new StagelightError(
      "histogram cannot choose edges for an RDD that is empty or holds NaN or Infinity. Pass them.",
    );
  }
  const edges =
    min === max ? [min, max] : [...span(0, buckets).map((at) => min + (at * (max - min)) / buckets), max];
  return [edges, await countBetween(job, edges)];
}

async function countBetween(job: Job, edges: number[]): Promise<number[]> {
  const partials = await job.run<number[]>({ name: "histogram", parameters: edges });
  return edges.slice(1).map((_, bucket) => partials.reduce((sum, counts) => sum + counts[bucket]!, 0));
}

export async function save(job: Job, folder: string, spec: WriteSpec): Promise<void> {
  if (typeof folder !== "string" || folder === "")
    throw new StagelightError(`${job.action} takes a folder's path, but got ${preview(folder)}.`);
  checkWriteSpec(spec);
  const snapshot = job.capture(spec);
  const { fileSystem } = job.driver.backend;
  job.start();
  const output = beginOutput(fileSystem, fileSystem.resolve(folder), spec);
  const hold = (held: boolean): void => publish(() => ({ type: "scratch", path: output.staging, held }));
  const cancelAtExit = atExit(() => output.abort());
  let parts: string[];
  try {
    hold(true);
    parts = await job.run<string>({ name: "save", snapshot, parameters: output.staging });
  } catch (error) {
    output.abort();
    throw error;
  } finally {
    // From here on the staging folder may hold the old output, so nobody else may remove it.
    cancelAtExit();
    hold(false);
  }
  await output.commit(parts);
}

/** The job starts with the first record that is asked for, and ends when the caller stops asking. */
export async function* iterate<T>(newJob: () => Job, partitions?: readonly number[]): AsyncGenerator<T> {
  const job = newJob();
  let hasFailed = false;
  try {
    job.start();
    for (const partition of partitions ?? span(0, job.target.count))
      yield* await job.run<T>({ name: "collect" }, [partition]);
  } catch (error) {
    hasFailed = true;
    throw job.fail(error);
  } finally {
    if (!hasFailed) job.succeed(undefined);
  }
}
