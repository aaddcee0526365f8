import type { CsvSaveOptions, PathOrUrl, SaveOptions } from "../../formats/options";
import { iterate } from "../actions/iterate";
import { collectAsMap, countApproxDistinct, countBy, lookup } from "../actions/keyed";
import { evenHistogram, histogram, stats, sumOf } from "../actions/numbers";
import { aggregate, reduce, visit } from "../actions/reduce";
import { save } from "../actions/save";
import { extremes, firstOf, isEmpty, take } from "../actions/take";
import { takeSample } from "../actions/take-sample";
import { checkWholeNumber } from "../arguments";
import { runAction } from "../job/job";
import { nodeOf } from "../lineage/node";
import type { RDD } from "../rdd";
import type { KeyOf, Rec, Stats } from "../types";
import { randomSeed } from "./sampling";

/** The methods of `RDD` that run a job. */
export abstract class Actions<out T> {
  /**
   * Action. All the records, in the order of their partitions. They must fit in `maxResultSize`.
   * @example await words.collect() // ["to", "be", "or"]
   */
  collect(): Promise<T[]> {
    return runAction(this, "collect", (job) => job.run({ name: "collect" }));
  }

  /**
   * Action. How many records there are.
   * @example await lines.count()
   */
  count(): Promise<number> {
    return runAction(this, "count", async (job) => sumOf(await job.run({ name: "count" })));
  }

  /**
   * Action. The first record; an error if there is none. It reads no more than it needs.
   * @example const header = await lines.first()
   */
  first(): Promise<T> {
    return runAction(this, "first", async (job) => firstOf(job, await take<T>(job, 1)));
  }

  /**
   * Action. The first `count` records. It reads no more than it needs.
   * @example await lines.take(10)
   */
  take(count: number): Promise<T[]> {
    return runAction(this, "take", (job) => take(job, count));
  }

  /**
   * Action. Whether there are no records. It reads no more than it needs.
   * @example if (await errors.isEmpty()) console.log("All clear")
   */
  isEmpty(): Promise<boolean> {
    return runAction(this, "isEmpty", isEmpty);
  }

  /**
   * Action. The `count` smallest records, smallest first, without a shuffle.
   * @example await runners.takeOrdered(3, (runner) => runner.seconds)
   */
  takeOrdered(count: number, key?: KeyOf<T>): Promise<T[]> {
    return runAction(this, "takeOrdered", (job) => extremes(job, "smallest", count, key));
  }

  /**
   * Action. The `count` largest records, largest first, without a shuffle.
   * @example await counts.top(10, ([, n]) => n)
   */
  top(count: number, key?: KeyOf<T>): Promise<T[]> {
    return runAction(this, "top", (job) => extremes(job, "largest", count, key));
  }

  /**
   * Action. The smallest record; an error if there is none.
   * @example await orders.min((order) => order.price)
   */
  min(key?: KeyOf<T>): Promise<T> {
    return runAction(this, "min", async (job) => firstOf(job, await extremes<T>(job, "smallest", 1, key)));
  }

  /**
   * Action. The largest record; an error if there is none.
   * @example await orders.max((order) => order.price)
   */
  max(key?: KeyOf<T>): Promise<T> {
    return runAction(this, "max", async (job) => firstOf(job, await extremes<T>(job, "largest", 1, key)));
  }

  /**
   * Action. Exactly `count` random records in random order, or all of them if there are fewer and none may repeat.
   * @example await points.takeSample(false, 5, 42)
   */
  takeSample(withReplacement: boolean, count: number, seed = randomSeed()): Promise<T[]> {
    return runAction(this, "takeSample", (job) => takeSample(job, withReplacement, count, seed));
  }

  /**
   * Action. Merges all records into one with an associative function; an error if there are none.
   * @example await numbers.reduce((a, b) => a + b)
   */
  reduce(merge: (a: T, b: T) => T): Promise<T> {
    return runAction(this, "reduce", (job) => reduce(job, merge));
  }

  /**
   * Action. Like `reduce`, from a neutral `zero`, which starts each partition and the final merge.
   * @example await numbers.fold(0, (a, b) => a + b)
   */
  fold(zero: T, merge: (a: T, b: T) => T): Promise<T> {
    return runAction(this, "fold", (job) => aggregate(job, zero, merge, merge));
  }

  /**
   * Action. Adds each partition's records to a copy of `zero`, and merges the results in order.
   * @example await words.aggregate(0, (sum, word) => sum + word.length, (a, b) => a + b)
   */
  aggregate<U extends Rec>(zero: U, add: (total: U, record: T) => U, merge: (a: U, b: U) => U): Promise<U> {
    return runAction(this, "aggregate", (job) => aggregate(job, zero, add, merge));
  }

  /**
   * Action. The same as `reduce`. `depth` is accepted for ported programs; the partitions' results merge in order.
   * @example await numbers.treeReduce((a, b) => a + b)
   */
  treeReduce(merge: (a: T, b: T) => T, depth = 2): Promise<T> {
    return runAction(this, "treeReduce", (job) => {
      checkWholeNumber("treeReduce's depth", depth, 1);
      return reduce(job, merge);
    });
  }

  /**
   * Action. The same as `aggregate`. `depth` is accepted for ported programs; the partitions' results merge in order.
   * @example await words.treeAggregate(0, (sum, word) => sum + word.length, (a, b) => a + b)
   */
  treeAggregate<U extends Rec>(
    zero: U,
    add: (total: U, record: T) => U,
    merge: (a: U, b: U) => U,
    depth = 2,
  ): Promise<U> {
    return runAction(this, "treeAggregate", (job) => {
      checkWholeNumber("treeAggregate's depth", depth, 1);
      return aggregate(job, zero, add, merge);
    });
  }

  /**
   * Action. Calls `f` on the workers with each record, and awaits it. After a failure, calls may repeat.
   * @example await users.foreach((user) => console.log(user.name))
   */
  foreach(f: (record: T) => unknown): Promise<void> {
    return runAction(this, "foreach", (job) => visit(job, "foreach", f));
  }

  /**
   * Action. Calls `f` on the workers with each partition's records, and awaits it. After a failure, calls may repeat.
   * @example await rows.foreachPartition((rows) => database.value.insert([...rows]))
   */
  foreachPartition(f: (records: IterableIterator<T>) => unknown): Promise<void> {
    return runAction(this, "foreachPartition", (job) => visit(job, "foreachPartition", f));
  }

  /**
   * Action. The records in order, with one partition at a time computed and held on the driver.
   * @example for await (const line of lines.toLocalIterator()) console.log(line)
   */
  toLocalIterator(): AsyncIterableIterator<T> {
    return iterate(nodeOf(this), "toLocalIterator");
  }

  /**
   * Action, with a shuffle inside. How often each record occurs.
   * @example (await words.countByValue()).get("the")
   */
  countByValue(): Promise<ReadonlyMap<T, number>> {
    return runAction(this, "countByValue", (job) => countBy(job, "countByValue"));
  }

  /**
   * Action. About how many different records there are, in one pass and without a shuffle.
   * @example await visitors.countApproxDistinct(0.01)
   */
  countApproxDistinct(relativeError = 0.05): Promise<number> {
    return runAction(this, "countApproxDistinct", (job) => countApproxDistinct(job, relativeError));
  }

  /**
   * Action, with a shuffle inside unless the RDD has a partitioner. How many pairs each key has.
   * @example (await visits.countByKey()).get("/home")
   */
  countByKey<K, V>(this: RDD<readonly [K, V]>): Promise<ReadonlyMap<K, number>> {
    return runAction(this, "countByKey", (job) => countBy(job, "countByKey"));
  }

  /**
   * Action. The pairs as a map that compares keys by value. Of several pairs with one key, the last wins.
   * @example (await counts.collectAsMap()).get("the")
   */
  collectAsMap<K, V>(this: RDD<readonly [K, V]>): Promise<ReadonlyMap<K, V>> {
    return runAction(this, "collectAsMap", collectAsMap<K, V>);
  }

  /**
   * Action. The values of one key. If the RDD has a partitioner, only that key's partition is read.
   * @example await links.lookup("index.html")
   */
  lookup<K, V>(this: RDD<readonly [K, V]>, key: NoInfer<K>): Promise<V[]> {
    return runAction(this, "lookup", (job) => lookup(job, key));
  }

  /**
   * Action. The sum of the numbers.
   * @example await prices.sum()
   */
  sum(this: RDD<number>): Promise<number> {
    return runAction(this, "sum", async (job) => sumOf(await job.run({ name: "sum" })));
  }

  /**
   * Action. The mean of the numbers; `NaN` if there are none.
   * @example await prices.mean()
   */
  mean(this: RDD<number>): Promise<number> {
    return runAction(this, "mean", async (job) => (await stats(job)).mean);
  }

  /**
   * Action. The population variance of the numbers.
   * @example await prices.variance()
   */
  variance(this: RDD<number>): Promise<number> {
    return runAction(this, "variance", async (job) => (await stats(job)).variance);
  }

  /**
   * Action. The population standard deviation of the numbers.
   * @example await prices.stdev()
   */
  stdev(this: RDD<number>): Promise<number> {
    return runAction(this, "stdev", async (job) => (await stats(job)).stdev);
  }

  /**
   * Action. The count, sum, mean, extremes and spread of the numbers, in one pass.
   * @example const { mean, stdev } = await prices.stats()
   */
  stats(this: RDD<number>): Promise<Stats> {
    return runAction(this, "stats", stats);
  }

  /**
   * Action. `[edges, counts]` for even buckets from the least number to the greatest.
   * @example const [edges, counts] = await ages.histogram(10)
   */
  histogram(this: RDD<number>, buckets: number): Promise<[edges: number[], counts: number[]]>;
  /**
   * Action. How many numbers lie between each edge and the next. Only the last bucket includes its upper edge.
   * @example await ages.histogram([0, 18, 65, 120])
   */
  histogram(this: RDD<number>, edges: readonly number[]): Promise<number[]>;
  histogram(this: RDD<number>, buckets: number | readonly number[]): Promise<unknown> {
    return runAction<unknown>(this, "histogram", (job) =>
      typeof buckets === "number" ? evenHistogram(job, buckets) : histogram(job, buckets),
    );
  }

  /**
   * Action. Writes a folder with a part for each partition and a line for each record; what is no string, as JSON.
   * @example await lines.saveAsTextFile("out", { overwrite: true })
   */
  saveAsTextFile(folder: PathOrUrl, options: SaveOptions = {}): Promise<void> {
    return runAction(this, "saveAsTextFile", (job) => save(job, folder, { format: "text", options }));
  }

  /**
   * Action. Writes a folder of JSON Lines.
   * @example await events.saveAsJsonFile("out", { compression: "gzip" })
   */
  saveAsJsonFile(folder: PathOrUrl, options: SaveOptions = {}): Promise<void> {
    return runAction(this, "saveAsJsonFile", (job) => save(job, folder, { format: "json", options }));
  }

  /**
   * Action. Writes a folder of CSV files, each with a header.
   * @example await orders.saveAsCsvFile("out")
   */
  saveAsCsvFile(folder: PathOrUrl, options: CsvSaveOptions = {}): Promise<void> {
    return runAction(this, "saveAsCsvFile", (job) => save(job, folder, { format: "csv", options }));
  }

  /**
   * Action. Writes a folder of Parquet files, with a column for each field of the records.
   * @example await orders.saveAsParquetFile("out")
   */
  saveAsParquetFile(folder: PathOrUrl, options: SaveOptions = {}): Promise<void> {
    return runAction(this, "saveAsParquetFile", (job) => save(job, folder, { format: "parquet", options }));
  }
}
