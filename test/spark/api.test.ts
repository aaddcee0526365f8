// The API on the cluster, in one context.
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import {
  desc,
  HashPartitioner,
  Partitioner,
  perWorker,
  RangePartitioner,
  RDD,
  StorageLevel,
  taskContext,
} from "stagelight";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { inOrder, randomPipeline } from "../engine/rdd/pipelines";
import { blamedLine, errorOf, observe, sharedContext, upTo } from "../engine/rdd/support";
import { compileScala } from "./support/scala.mjs";
import { cluster, connect, nodeWorkers, sharedFolder } from "./support/spark";

// The cluster was started in another time zone.
vi.stubEnv("TZ", "Asia/Kathmandu");
const mockFileSystem = path.join(import.meta.dirname, "support/MockFileSystem.scala");
const { sc, link, rest, withJobs } = await connect({
  sparkConf: {
    "spark.jars": compileScala(path.join(cluster.folder, "mock.jar"), mockFileSystem),
    "spark.hadoop.fs.mock.impl": "MockFileSystem",
    "spark.hadoop.fs.mock.host": cluster.workers[0],
    // A task then never leaves its preferred host out of impatience.
    "spark.locality.wait": "10min",
  },
});
afterAll(() => sc.stop());
const threads = sharedContext();

/** Notes each call in a file, since a task cannot change what it captures. */
function callCounter() {
  const file = path.join(sharedFolder(), "calls");
  fs.writeFileSync(file, "");
  return {
    counted: (record) => (fs.appendFileSync(file, "."), record),
    calls: () => fs.statSync(file).size,
  };
}

async function hostsOf({ stageIds }) {
  const tasks = await rest(`stages/${stageIds[0]}/0/taskList`);
  return tasks.sort((a, b) => a.partitionId - b.partitionId).map(({ host }) => host);
}

describe("transformations and actions", () => {
  test.each(upTo(12))("random pipeline %i gives what arrays give", async (seed) => {
    const { build, expected, description } = randomPipeline(seed, { mostPartitions: 3 });
    const actual = inOrder(await build(sc).collect());
    expect(JSON.stringify(actual), description).toBe(JSON.stringify(expected));
  });

  test("operators with helper jobs or many inputs give what they give on threads", async () => {
    const folder = sharedFolder();
    fs.writeFileSync(`${folder}/a.bin`, Buffer.from([0, 255]));
    const answers = (context) => {
      const pairs = context.range(0, 60, 1, 2).map((n) => [n % 3, n]);
      let modulus = 7;
      const all = Promise.all([
        pairs.cogroup(pairs.partitionBy(2), pairs.mapValues(String)).lookup(1),
        pairs.partitionBy(new RangePartitioner(2, pairs)).glom().collect(),
        pairs.countApproxDistinctByKey().collectAsMap(),
        pairs.sampleByKeyExact(true, { 0: 0.5, 1: 0.1, 2: 0 }, 1).collect(),
        pairs.reduceByKeyLocally((a, b) => (a + b) % modulus),
        pairs.values().map(BigInt).stats(),
        context.binaryFiles(folder).values().collect(),
      ]);
      modulus = 1000;
      return all;
    };
    expect(await answers(sc)).toEqual(await answers(threads));
  });

  test("a self-join in a loop does not double its work with each round", async () => {
    let state = sc
      .range(0, 4, 1, 2)
      .map((key) => [key, 1])
      .partitionBy(2);
    for (let round = 0; round < 40; round++)
      state = state.join(state.mapValues(Number)).mapValues(([a, b]) => a + b);
    expect(await state.values().sum()).toBe(4 * 2 ** 40);
  });

  test("a signal cancels its own action, and no other", async () => {
    const [folder, controller] = [sharedFolder(), new AbortController()];
    const waiting = (name) =>
      sc.range(0, 1, 1, 1).mapAsync(async () => {
        fs.writeFileSync(`${folder}/${name}`, "");
        while (!fs.existsSync(`${folder}/${name}-may-end`))
          await new Promise((resolve) => setTimeout(resolve, 20));
        return taskContext().attempt;
      });
    const cancelled = errorOf(() => waiting("cancelled").count({ signal: controller.signal }));
    const spared = waiting("spared").collect();
    await vi.waitUntil(() => fs.readdirSync(folder).length === 2, { timeout: 100_000 });
    controller.abort();
    expect(await cancelled).toMatchObject({ name: "AbortError" });
    fs.writeFileSync(`${folder}/spared-may-end`, "");
    expect(await spared).toEqual([0]);
  });

  test("actions give what they give on threads", async () => {
    const answers = async (context) => {
      const numbers = context.range(0, 1000, 1, 3).map((n) => (n * 37) % 101);
      const pairs = numbers.keyBy((n) => n % 5);
      const iterated = [];
      for await (const n of numbers.toLocalIterator()) iterated.push(n);
      return Promise.all([
        iterated,
        numbers.take(400),
        numbers.top(3),
        numbers.takeSample(false, 5, 1),
        numbers.sample(true, 0.1, 7).collect(),
        numbers.treeReduce((a, b) => a + b),
        numbers.aggregate(
          "",
          (text, n) => text + n,
          (a, b) => a + b,
        ),
        numbers.stats(),
        numbers.histogram(4),
        numbers.countApproxDistinct(),
        numbers.zipWithIndex().collect(),
        numbers.repartition(2).glom().collect(),
        pairs.groupByKey(2).lookup(3),
        pairs.countByKey().then((counts) => [...counts]),
        context.emptyRDD().collect(),
        context.emptyRDD().keyBy(String).groupByKey(2).count(),
      ]);
    };
    expect(await answers(sc)).toEqual(await answers(threads));
  });

  test("a sort is total and stable", async () => {
    const rows = upTo(5000).map((id) => ({ id, group: (id * 7) % 13, name: `n${id % 3}` }));
    const sorted = sc.parallelize(rows, 4).sortBy(({ group, name }) => [desc(group), name], true, 3);
    expect(await sorted.collect()).toEqual(
      rows.toSorted((a, b) => b.group - a.group || a.name.localeCompare(b.name)),
    );
  });

  test("instances of the job's classes cross a shuffle with their methods", async () => {
    class Money {
      constructor(readonly cents: number) {}
      plus(other: Money) {
        return new Money(this.cents + other.cents);
      }
    }
    const totals = sc
      .range(0, 10, 1, 3)
      .map((n) => [new Date(n % 2), new Money(n)])
      .reduceByKey((a, b) => a.plus(b), 2);
    expect(await totals.sortByKey().values().collect()).toStrictEqual([new Money(20), new Money(25)]);
  });

  test("async functions keep their order", async () => {
    const slowly = (n: number) => new Promise((resolve) => setTimeout(resolve, (7 * n) % 5, n));
    const doubled = sc
      .range(0, 40, 1, 2)
      .mapAsync(slowly, 8)
      .mapPartitions(async function* (numbers) {
        for (const n of numbers) yield 2 * (await slowly(n));
      });
    expect(await doubled.collect()).toEqual(upTo(40).map((n) => 2 * n));
  });

  test("a custom partitioner places the keys, and makes a join narrow", async () => {
    class ByLength extends Partitioner {
      readonly numPartitions = 3;
      getPartition(key: string) {
        return key.length % 3;
      }
    }
    const byLength = new ByLength();
    const words = sc.parallelize(["a", "bb", "ccc", "dd"], 2).keyBy(String).partitionBy(byLength);
    const joined = words.join(words.mapValues((word) => word.length));
    const { result, jobs } = await withJobs(() => joined.keys().glom().collect());
    expect(result).toEqual([["ccc"], ["a"], ["bb", "dd"]]);
    expect(jobs.map(({ stageIds }) => stageIds.length)).toEqual([2]);
  });

  test("a custom source runs on the hosts that it prefers", async () => {
    const wanted = [1, 1, 1, 0, 1].map((index) => cluster.workers[index]);
    class Shards extends RDD<string> {
      readonly partitions = wanted.map((host, index) => ({ index, host }));
      preferredLocations({ host }) {
        return [host];
      }
      async *compute({ index }) {
        yield `shard ${index}`;
      }
    }
    const { result, jobs } = await withJobs(() => new Shards(sc).collect());
    expect(result).toEqual(upTo(5).map((index) => `shard ${index}`));
    expect(await hostsOf(jobs[0])).toEqual(wanted);
  });

  test("a chain of thousands of operators is one stage", async () => {
    let numbers = sc.range(0, 4, 1, 2);
    for (let step = 0; step < 3000; step++) numbers = numbers.map((n) => n + 1);
    expect(await numbers.collect()).toEqual([3000, 3001, 3002, 3003]);
  });

  test("megabytes go out in a source and come back in a result", async () => {
    const lines = upTo(20_000).map((n) => String(n).padEnd(500, "é"));
    const back = await sc.parallelize(lines, 2).keyBy(Number.parseFloat).sortByKey().values().collect();
    expect(back.join() === lines.join()).toBe(true);
  });
});

describe("what tasks share with the driver", () => {
  test("broadcasts, small and large, arrive, and again after unpersist", async () => {
    const offset = sc.broadcast(1);
    const squares = sc.broadcast(new Map(upTo(50_000).map((n) => [n, n * n])));
    const found = sc.parallelize([2, 300, 49_999], 3).map((n) => squares.value.get(n) + offset.value);
    expect(await found.collect()).toEqual([5, 90_001, 49_999 ** 2 + 1]);
    squares.unpersist();
    expect(await sc.range(2).count()).toBe(2);
    expect(await found.collect()).toEqual([5, 90_001, 49_999 ** 2 + 1]);
  });

  test("accumulators count each partition once, through retries and repeated actions", async () => {
    const [seen, odd] = [sc.accumulator(0), sc.accumulator<number[]>([], (a, b) => a.concat(b))];
    const numbers = sc.range(0, 6, 1, 3).map((n) => (seen.add(1), n));
    await numbers.foreach((n) => {
      if (n % 2 === 1) odd.add([n]);
      if (n === 3 && taskContext().attempt === 0) throw new Error("Once.");
    });
    await numbers.count();
    expect([seen.value, odd.value]).toEqual([6, [1, 3, 5]]);
  });

  test("what tasks print is printed before the action resolves", async () => {
    const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
    onTestFinished(() => write.mockRestore());
    await sc.range(0, 1000, 1, 2).foreach((n) => console.log("%s", n));
    const lines = Buffer.concat(write.mock.calls.flat()).toString().trim().split("\n");
    expect(lines.map(Number).sort((a, b) => a - b)).toEqual(upTo(1000));
  });

  test("tasks have the driver's time zone, and only those of its variables that they name", async () => {
    for (const name of ["NAMED", "PICKED", "PRIVATE"]) vi.stubEnv(name, name.toLowerCase());
    const seen = sc.range(1).map(() => {
      const { PICKED } = process.env;
      const hasPrivate = Object.values(process.env).includes("private");
      return [new Date("2020-01-01T00:00Z").getMinutes(), process.env.NAMED, PICKED, hasPrivate];
    });
    expect(await seen.collect()).toEqual([[45, "named", "picked", false]]);
  });

  test("Node workers are reused, with their perWorker values", async () => {
    const identity = perWorker(() => `${process.pid} ${Math.random()}`);
    const used = sc.range(0, 12, 1, 12).map(() => identity.value);
    const identities = new Set([...(await used.collect()), ...(await used.collect())]);
    expect(identities.size).toBeLessThanOrEqual(2);
    expect(nodeWorkers()).toEqual(expect.arrayContaining([...identities].map((id) => Number.parseInt(id))));
  });
});

describe("what Spark keeps", () => {
  test.each(Object.keys(StorageLevel).filter((level) => level !== "NONE"))(
    "%s is computed once, until unpersist",
    async (level) => {
      const { counted, calls } = callCounter();
      const numbers = sc.range(0, 10, 1, 3).map(counted).persist(StorageLevel[level]);
      expect([await numbers.sum(), await numbers.zip(numbers).count(), calls()]).toEqual([45, 10, 10]);
      numbers.unpersist();
      expect([await numbers.sum(), calls()]).toEqual([45, 20]);
    },
  );

  test("a shuffle that is there is skipped, in Spark's record and in the events", async () => {
    const { counted, calls } = callCounter();
    const groups = sc
      .range(0, 10, 1, 3)
      .map(counted)
      .groupBy((n) => n % 4, 2);
    await groups.count();
    const { result, jobs } = await withJobs(() => observe(() => groups.count()));
    expect([result.result, calls()]).toEqual([4, 10]);
    expect(jobs).toMatchObject([{ numSkippedStages: 1, numCompletedStages: 1 }]);
    expect(result.events.map(({ type }) => type).filter((type) => type.startsWith("stage"))).toEqual([
      "stage-skipped",
      "stage-started",
      "stage-ended",
    ]);
  });

  test("a checkpoint cuts the lineage", async () => {
    const { counted, calls } = callCounter();
    const byKey = new HashPartitioner(2);
    const sums = sc
      .range(0, 10, 1, 3)
      .keyBy((n) => n % 2)
      .reduceByKey((a, b) => a + b, byKey)
      .mapValues(counted);
    sums.checkpoint();
    await sums.count();
    const { result, jobs } = await withJobs(() => sums.join(sums).sortByKey(true, 1).values().collect());
    expect([result.flat(), calls()]).toEqual([[20, 20, 25, 25], 2]);
    expect(jobs.at(-1).stageIds).toHaveLength(2);
  });

  test("actions that run at once share a shuffle", async () => {
    const { counted, calls } = callCounter();
    const distinct = sc.range(0, 10, 1, 3).map(counted).distinct(2);
    expect(await Promise.all([distinct.count(), distinct.sum(), distinct.max()])).toEqual([10, 45, 9]);
    expect(calls()).toBe(10);
  });
});

describe.each([
  ["a shared folder", ""],
  ["a scheme of Hadoop's", "mock://store"],
])("files in %s", (_, scheme) => {
  test("a table goes through every format unchanged", async () => {
    const folder = sharedFolder();
    const at = (name: string) => `${scheme}${folder}/${name}`;
    fs.writeFileSync(`${folder}/a 100%.csv.gz`, gzipSync("id,note\n1,é\n"));
    fs.writeFileSync(`${folder}/b.csv`, '\ufeffid,note\r\n2,"x\ny"\r\n3,z\r\n');

    const columns = { id: "number", note: "string" };
    await sc.csvFile(at("*.csv*"), { columns, minPartitions: 3 }).saveAsParquetFile(at("parquet"));
    await sc.parquetFile(at("parquet")).saveAsJsonFile(at("json"), { compression: "gzip" });
    await sc.jsonFile(at("json")).saveAsCsvFile(at("csv"));
    await sc.csvFile(at("csv"), { columns }).saveAsTextFile(at("text"));

    const lines = ['{"id":1,"note":"é"}', '{"id":2,"note":"x\\ny"}', '{"id":3,"note":"z"}'];
    expect(await sc.textFile(at("text"), 4).collect()).toEqual(lines);
    expect(await sc.wholeTextFiles(at("text")).collect()).toEqual([
      [at("text/part-00000"), `${lines.join("\n")}\n`],
    ]);
  });

  test("a partitioned table is appended to, and has a partition replaced", async () => {
    const table = `${scheme}${sharedFolder()}/table`;
    const save = (keys, n, options) =>
      sc
        .parallelize(
          keys.map((k) => ({ k, n })),
          2,
        )
        .saveAsParquetFile(table, { partitionBy: ["k"], ...options });
    await save(["a:b 100%", "c"], 1, {});
    await save(["a:b 100%"], null, { append: true });
    await save(["c", "d"], 3, { overwrite: "partitions" });
    const rows = await sc.parquetFile(table).collect();
    expect(rows.map(({ k, n }) => [k, n])).toEqual([
      ["a:b 100%", 1],
      ["a:b 100%", null],
      ["c", 3],
      ["d", 3],
    ]);
  });

  test("a save is whole or not there, and may replace its own input", async () => {
    const folder = sharedFolder();
    const output = `${scheme}${folder}/out`;
    await sc.parallelize(["a", "b", "c"], 3).saveAsTextFile(output);
    await expect(sc.range(1).saveAsTextFile(output)).rejects.toThrow("already exists");
    const doubled = sc.textFile(output).map((line) => line + line);
    await doubled.saveAsTextFile(output, { overwrite: true });
    const failing = sc.textFile(output, 3).map((line) => (line === "cc" ? NaN : line));
    await expect(failing.saveAsTextFile(output, { overwrite: true })).rejects.toThrow("NaN");

    expect(fs.readdirSync(folder, { recursive: true }).sort()).toEqual([
      "out",
      "out/_SUCCESS",
      "out/part-00000",
    ]);
    expect(fs.readFileSync(`${folder}/out/part-00000`, "utf8")).toBe("aa\nbb\ncc\n");
  });

  test("bad input is named, or skipped and counted", async () => {
    const file = `${sharedFolder()}/hits.jsonl`;
    fs.writeFileSync(file, '{"a":1}\n{"a":\n{"a":3}\n');
    await expect(sc.jsonFile(scheme + file).count()).rejects.toThrow(`${scheme}${file}, line 2`);
    await expect(sc.textFile(`${scheme}${file}.gone`).count()).rejects.toThrow("No file or folder matches");
    const before = sc.skippedRecords;
    expect(await sc.jsonFile(scheme + file, { onMalformed: "skip" }).count()).toBe(2);
    expect(sc.skippedRecords).toBe(before + 1);
  });
});

describe("files on a cluster", () => {
  test("a large file is read whole, on the host that holds its blocks", async () => {
    const file = `${sharedFolder()}/numbers.txt`;
    fs.writeFileSync(file, upTo(2_000_000).join("\n"));
    const { result, jobs } = await withJobs(() => sc.textFile(`mock://store${file}`, 4).map(Number).sum());
    expect(result).toBe((2_000_000 * 1_999_999) / 2);
    expect(await hostsOf(jobs[0])).toEqual(Array(4).fill(cluster.workers[0]));
  });

  test("a scheme that Hadoop does not know is named", () => {
    expect(() => sc.textFile("nowhere://store/a")).toThrow(/nowhere:\/\/store\/a.*No FileSystem/);
  });
});

describe("errors", () => {
  test("a callback's error arrives as itself, with its line and record, after Spark's retries", async () => {
    const { counted, calls } = callCounter();
    const failing = sc.parallelize(["{"], 1).map((text) => JSON.parse(counted(text)));
    const error = await errorOf(() => failing.distinct().collect());
    expect(error).toBeInstanceOf(SyntaxError);
    expect(error.record).toContain("{");
    expect(blamedLine(error)).toContain("JSON.parse");
    expect(calls()).toBe(4);
  });

  test("a change to a captured value is refused", async () => {
    const kept = [];
    await expect(async () => sc.range(2).foreach((n) => kept.push(n))).rejects.toThrow("kept");
  });
});

describe("Spark's pages", () => {
  test("stages carry their lines", async () => {
    const { result, jobs } = await withJobs(() =>
      observe(() => sc.range(4).keyBy(String).groupByKey().count()),
    );
    const { line } = result.events.find(({ type }) => type === "job-started").job.site;
    const stages = await Promise.all(
      jobs[0].stageIds.map(async (id) => (await rest(`stages/${id}`))[0].name),
    );
    expect(stages.sort()).toEqual([`count at api.test.ts:${line}`, `keyBy at api.test.ts:${line}`]);
  });

  test("they open with the link, and only with it", async () => {
    const statusOf = async (page: string, cookie = "") =>
      (await fetch(new URL(page, link), { headers: { cookie }, redirect: "manual" })).status;
    const cookie = (await fetch(link, { redirect: "manual" })).headers.get("set-cookie").split(";")[0];
    expect(await statusOf("/jobs/", cookie)).toBe(200);
    for (const page of ["/", "/jobs/?0", "/environment/", "/api/v1/applications", "/metrics/json/"]) {
      expect(await statusOf(page), page).toBe(403);
    }
  });
});

test("a memo has one value for each key across stages and actions, until the driver clears it", async () => {
  const names = new Map();
  const label = (user) => user.name.toUpperCase();
  const nameOf = (user) => {
    if (!names.has(user.team)) names.set(user.team, label(user));
    return names.get(user.team);
  };
  const named = (name) => sc.parallelize([{ team: "a", name }], 1).map(nameOf);
  expect(await named("Ann").distinct().collect()).toEqual(["ANN"]);
  await expect(named("Bob").collect()).rejects.toThrow("two values for the key `a`");
  names.clear();
  expect(await named("Bob").collect()).toEqual(["BOB"]);
});
