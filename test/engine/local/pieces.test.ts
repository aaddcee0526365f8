// A large partition is computed in pieces, by several threads. Nothing but the time may show that.
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import lodash from "lodash";
import { perWorker, taskContext, type Context, type RDD } from "stagelight";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Assistants } from "../../../engine/local/assistants";
import type { LocalTask } from "../../../engine/local/messages";
import { isStateless } from "../../../engine/local/stateless";
import { ThreadPieces } from "../../../engine/local/thread-pieces";
import { FACTS_CHANNEL, PIECES_VARIABLE } from "../../../engine/plan/events";
import { seededRandom } from "../../../engine/statistics/random";
import { connect } from "../closure/ship";
import { errorOf, observe, ownContext, sharedContext, temporaryFolder, upTo } from "../rdd/support";

const ROWS = 40_000;
const sc = sharedContext({ master: "local[4]" });

function setPieces(setting: "off" | "eager" | "forced" | "") {
  vi.stubEnv(PIECES_VARIABLE, setting);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/**
 * `pass` hands its argument on, and notes the threads that do so for each partition. A thread that has passed
 * `patience` records of one partition waits there until `wanted` threads have some of it.
 */
function meetingPoint(patience = Infinity, wanted = 2) {
  const folder = temporaryFolder();
  const pass = <T>(record: T): T => {
    const { partitionId } = taskContext();
    const { getEnvironmentData, setEnvironmentData, threadId } =
      process.getBuiltinModule("node:worker_threads");
    const count = Number(getEnvironmentData(folder + partitionId) ?? 0) + 1;
    setEnvironmentData(folder + partitionId, count);
    if (count === 1) fs.writeFileSync(path.join(folder, `${partitionId}-${threadId}`), "");
    const present = () => fs.readdirSync(folder).filter((name) => name.startsWith(`${partitionId}-`));
    while (count === patience && present().length < wanted) pause();
    return record;
  };
  const mostThreads = () => {
    const partitions = fs.readdirSync(folder).map((name) => name.split("-")[0]);
    return Math.max(...partitions.map((one) => partitions.filter((other) => other === one).length));
  };
  return { pass, mostThreads };
}

const pause = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);

/** With `hotShare` of them on the key 0. */
function pairs(context: Context, seed: number, keys: number, hotShare = 0, rows = ROWS) {
  const random = seededRandom(seed);
  const keyOf = () => (random() < hotShare ? 0 : Math.floor(random() * keys));
  return context.parallelize(
    upTo(rows).map((row): [number, number] => [keyOf(), row]),
    3,
  );
}

/** Lines that compress badly, so that a small file is large enough to be cut. */
function packed(name: string, seed: number, lineAt: (row: number, noise: string) => string, header = "") {
  const random = seededRandom(seed);
  const lines = upTo(ROWS).map((row) => lineAt(row, random().toString(36).slice(2)));
  const file = path.join(temporaryFolder(), name);
  fs.writeFileSync(file, gzipSync(`${header}${lines.join("\n")}\n`));
  return file;
}

const jsonLine = (row: number, noise: string) => JSON.stringify({ row, noise });
const isBad = (row: number) => row % 997 === 996;

/** Each gives an RDD with one large partition. */
const LARGE_PARTITIONS: Record<string, (seed: number) => RDD<unknown>> = {
  groupByKey: (seed) => pairs(sc, seed, 900).groupByKey(1),
  cogroup: (seed) => pairs(sc, seed, 900).cogroup(pairs(sc, seed + 1, 1200), 1),
  reduceByKey: (seed) => pairs(sc, seed, ROWS).reduceByKey((a, b) => a + b, 1),
  distinct: (seed) => pairs(sc, seed, 9).distinct(1),
  sortByKey: (seed) => pairs(sc, seed, 900).sortByKey(false, 1),
  repartition: (seed) => pairs(sc, seed, 900).repartition(1),
  "a join with a hot key": (seed) => pairs(sc, seed, 50, 0.9).join(sc.range(0, 50).keyBy(Number), 6),
  "a join that multiplies": (seed) => pairs(sc, seed, 50, 0, 150).join(pairs(sc, seed + 1, 50), 1),
  "a full outer join": (seed) => pairs(sc, seed, 9000).fullOuterJoin(pairs(sc, seed + 1, 18_000, 0, 9000), 1),
  "a join with a side that is in place": (seed) =>
    pairs(sc, seed, 900)
      .join(
        pairs(sc, seed + 1, 900)
          .groupByKey(1)
          .partitionBy(1),
        1,
      )
      .keys(),
  subtractByKey: (seed) => pairs(sc, seed, 900).subtractByKey(pairs(sc, seed + 1, 90), 1),
  "a long chain": (seed) =>
    upTo(40).reduce((rdd) => rdd.map((pair) => pair), pairs(sc, seed, 9).repartition(1)),
  "gzip text": (seed) => sc.textFile(packed("a.txt.gz", seed, jsonLine)),
  "gzip JSON with bad lines": (seed) =>
    sc.jsonFile(
      packed("a.jsonl.gz", seed, (row, noise) => (isBad(row) ? "{oops" : jsonLine(row, noise))),
      {
        onMalformed: "skip",
      },
    ),
  "gzip CSV with bad rows, and line breaks in quotes": (seed) => {
    const cell = (row: number, noise: string) =>
      row % 9000 === 4000 ? `"${"7,no row\n".repeat(9000)}"` : row % 9000 < 200 ? `"${noise}\n1,"""` : noise;
    const file = packed(
      "a.csv.gz",
      seed,
      (row, noise) => `${isBad(row) ? "x" : row},${cell(row, noise)}`,
      "row,noise\n",
    );
    return sc.csvFile(file, { columns: { row: "number", noise: "string" }, onMalformed: "skip" });
  },
};

const sizeOf = (record: unknown) => JSON.stringify(record).length;

/** Each ends a stage in its own way. */
const ENDINGS: ((rdd: RDD<unknown>) => Promise<unknown>)[] = [
  (rdd) => rdd.collect(),
  (rdd) => rdd.filter((record) => sizeOf(record) % 3 > 0).count(),
  (rdd) => rdd.top(50, sizeOf),
  (rdd) => rdd.groupBy((record) => sizeOf(record) % 7, 5).collect(),
  (rdd) =>
    rdd
      .flatMap((record) => [record, sizeOf(record)])
      .keyBy(sizeOf)
      .partitionBy(2)
      .collect(),
];
/** These merge the results of pieces. Joining text shows that they do so in order. */
const MERGING_ENDINGS: typeof ENDINGS = [
  (rdd) => rdd.map(sizeOf).sum(),
  (rdd) => rdd.map((record): [number, string] => [sizeOf(record) % 5, `${sizeOf(record)}`]).reduceByKey((a, b) => a + b, 2).collect(),
  (rdd) => rdd.map((record) => sizeOf(record) % 50).distinct(2).collect(),
]; // prettier-ignore

/** A job's answer, and all that its events say about its tasks' records. Ids of RDDs differ between jobs. */
async function outcomeOf(job: () => Promise<unknown>, merges: boolean) {
  const ignore = () => {};
  subscribe(FACTS_CHANNEL, ignore);
  const skippedBefore = sc.skippedRecords;
  const { result, events, total } = await observe(job).finally(() => unsubscribe(FACTS_CHANNEL, ignore));
  const metrics = events.flatMap((event) => (event.type === "task-ended" ? [event.metrics] : []));
  const inOrder = (numbers: number[]) => numbers.sort((a, b) => a - b);
  return {
    result: JSON.stringify(result),
    skipped: sc.skippedRecords - skippedBefore,
    tasks: events.filter(({ type }) => type.startsWith("task-")).length,
    counts: inOrder(metrics.flatMap(({ partitions }) => partitions.map(({ records }) => records))),
    // Each piece sends partial results of its own.
    moved: merges ? [] : inOrder(metrics.flatMap(({ shuffle }) => shuffle?.records ?? [])),
    totals: merges ? [] : [total("recordsIn"), total("recordsOut")],
  };
}

describe("pieces give what the whole partition gives", () => {
  test.for(Object.keys(LARGE_PARTITIONS).map((name, seed) => ({ name, seed })))(
    "$name",
    async ({ name, seed }) => {
      const isMerge = name === "reduceByKey" || name === "distinct";
      const merging = isMerge ? [] : [MERGING_ENDINGS[seed % MERGING_ENDINGS.length]!];
      for (const ending of [
        ENDINGS[seed % ENDINGS.length]!,
        ENDINGS[(seed + 2) % ENDINGS.length]!,
        ...merging,
      ]) {
        const merges = merging.includes(ending);
        setPieces("off");
        const whole = meetingPoint();
        const expected = await outcomeOf(() => ending(LARGE_PARTITIONS[name]!(seed).map(whole.pass)), merges);
        expect(whole.mostThreads()).toBe(1);

        const records = await LARGE_PARTITIONS[name]!(seed).count();
        setPieces("forced");
        const shared = meetingPoint(Math.ceil(records / 2));
        const outcome = await outcomeOf(() => ending(LARGE_PARTITIONS[name]!(seed).map(shared.pass)), merges);
        expect(outcome).toEqual(expected);
        expect(outcome.skipped).toBe(name.includes("bad") ? upTo(ROWS).filter(isBad).length : 0);
        expect(shared.mostThreads()).toBeGreaterThan(1);
      }
    },
  );
});

describe("threads", () => {
  test.for([4, 8])("all %i share one gzip file", async (threads) => {
    setPieces("forced");
    const { pass, mostThreads } = meetingPoint(1, threads);
    const file = packed("a.jsonl.gz", 1, (row, noise) => jsonLine(row, noise.repeat(3)));
    const rows = ownContext({ master: `local[${threads}]` }).jsonFile<{ row: number }>(file);
    // Assistants are asked for only after the first piece.
    const { result, total } = await observe(() =>
      rows.map(({ row }) => (row < ROWS / 5 ? row : pass(row))).collect(),
    );
    expect(result).toEqual(upTo(ROWS));
    expect(total("assistants")).toBe(threads - 1);
    expect(mostThreads()).toBe(threads);
  });

  test("that assist make way for a task that waits, and come back", () => {
    const running: LocalTask[] = [];
    const assistants = new Assistants(
      {
        size: 2,
        get hasFreeWorker() {
          return running.length < 2;
        },
        start: (task) => running.push(task),
        stop: () => {},
        noteWaiting: () => {},
      },
      undefined as never,
    );
    const endLatest = () => assistants.threadEnded(running.pop()!.id, { type: "succeeded" } as never);
    const isToLeave = ({ cut, work }: LocalTask) =>
      new ThreadPieces(
        cut!,
        work!,
        () => [],
        () => {},
      ).isOver;
    assistants.start({ id: 1, cut: { isForced: true } } as never, {} as never);
    assistants.noteWanted(1, 5);
    assistants.noteWaiting(0);
    expect(running.map(isToLeave)).toEqual([false, false]);

    assistants.noteWaiting(1);
    expect(running.map(isToLeave)).toEqual([false, true]);
    expect(endLatest()).toBeUndefined();
    assistants.start({ id: 2 } as never, {} as never);
    assistants.noteWaiting(0);
    expect(running.map(({ id }) => id)).toEqual([1, 2]);

    endLatest();
    assistants.noteWaiting(0);
    expect(running.map(({ id }) => id)).toEqual([1, 1]);
    expect(running.map(isToLeave)).toEqual([false, false]);
  });

  test("sums of fractions do not depend on how many there are", async () => {
    const file = packed("a.jsonl.gz", 2, jsonLine);
    const sumsOn = async (threads: number, patience?: number) => {
      const rows = ownContext({ master: `local[${threads}]` }).jsonFile<{ row: number }>(file);
      const fractions = () =>
        rows.map(meetingPoint(patience).pass).map(({ row }): [number, number] => [row % 3, Math.tan(row)]);
      return [
        await fractions().values().sum(),
        await fractions()
          .reduceByKey((a, b) => a + b, 1)
          .collect(),
      ];
    };
    setPieces("");
    const alone = await sumsOn(1);
    setPieces("forced");
    expect(await sumsOn(4, ROWS / 2)).toEqual(alone);
  });

  test("write one block to disk, which is read back in order", async () => {
    const context = ownContext({ master: "local[2]", memory: "4MB" });
    const file = packed("a.txt.gz", 3, (row, noise) => jsonLine(row, noise.repeat(8)));
    const grouped = (patience?: number) =>
      context
        .textFile(file)
        .map(meetingPoint(patience).pass)
        .keyBy((line) => line.length)
        .partitionBy(3)
        .collect();
    setPieces("off");
    const expected = await grouped();
    setPieces("forced");
    expect(await grouped(ROWS / 2)).toEqual(expected);
  });
});

describe("a partition stays on one thread", () => {
  const large = () => pairs(sc, 1, ROWS).repartition(1);
  const fewKeys = (pass: <T>(record: T) => T) => pairs(sc, 1, 9).repartition(1).map(pass);
  const jobs: Record<string, (pass: <T>(record: T) => T) => Promise<unknown>> = {
    "behind mapPartitions": (pass) => large().mapPartitions((all) => all).map(pass).count(),
    "before zipWithUniqueId": (pass) => large().map(pass).zipWithUniqueId().count(),
    "in a union that keeps its partitioner": (pass) => large().groupByKey(1).union(large().groupByKey(1)).map(pass).count(),
    "if it is cached": (pass) => large().map(pass).cache().count(),
    "for a zero that starts each partition": (pass) => large().map(pass).aggregate(1, (a) => a, (a, b) => a + b),
    "before foldByKey": (pass) => fewKeys(pass).foldByKey(1, (a, b) => a + b).collect(),
    "before aggregateByKey": (pass) => fewKeys(pass).aggregateByKey(0, (a, b) => Math.max(a, b), (a, b) => a + b).collect(),
    "before combineByKey": (pass) => fewKeys(pass).combineByKey(() => 1, (a) => a, (a, b) => a + b).collect(),
    "with an accumulator": (pass) => {
      const seen = sc.accumulator(0);
      return large().map((pair) => (seen.add(1), pass(pair))).count();
    },
    "before a merge that is not associative": (pass) => fewKeys(pass).reduceByKey((a) => a + 1).collect(),
    "if each piece would send most keys again": (pass) => large().map(pass).reduceByKey((a, b) => a + b).count(),
    "if its operator spills": (pass) => pairs(ownContext({ memory: "2MB" }), 1, ROWS).groupByKey(1).map(pass).count(),
  }; // prettier-ignore

  test.for(Object.keys(jobs))("%s", async (name) => {
    setPieces("off");
    const expected = await jobs[name]!((record) => record);
    setPieces("forced");
    const { pass, mostThreads } = meetingPoint();
    expect(await jobs[name]!(pass)).toEqual(expected);
    expect(mostThreads()).toBe(1);
  });
});

describe("callbacks that could tell get no assistants", () => {
  const rows = () => sc.range(0, ROWS, 1, 1).repartition(1);
  /** Gives assistants the time to arrive, if any are sent. */
  const slowly = (row: number) => upTo(300).reduce((same) => same, row);
  class Sections {
    isInside = false;
    read(row: number) {
      if (row % 10_000 === 100) this.isInside = true;
      if (row % 10_000 === 9000) this.isInside = false;
      return this.isInside;
    }
  }

  test("a parser that carries state from line to line", async () => {
    setPieces("eager");
    const sections = new Sections();
    const inside = rows()
      .map(slowly)
      .filter((row) => sections.read(row));
    const { result, events } = await observe(() => inside.collect());
    expect(result).toEqual(upTo(ROWS).filter((row) => sections.read(row)));
    expect(events.filter((event) => event.type === "task-ended" && event.metrics.assistants)).toEqual([]);
  });

  test("a perWorker value", async () => {
    setPieces("eager");
    const seen = perWorker(() => ({ rows: 0 }));
    expect(
      await rows()
        .map(slowly)
        .map(() => seen.value.rows++)
        .collect(),
    ).toEqual(upTo(ROWS));
  });

  const names = new Map([[1, "one"]]);
  const open: number[] = [];
  const enter = (stack: number[], row: number) => (row % 2 ? stack.pop() : stack.push(row));
  const counter = { depth: 0, step(by: number) { return (this.depth += by); } }; // prettier-ignore
  const decoder = new TextDecoder();
  const callbacks: [name: string, isShared: boolean, callback: (record: never) => unknown][] = [
    ["calls a helper", true, (line: string) => slowly(JSON.parse(line).row)],
    ["reads a captured table", true, (row: number) => [row].map((each) => names.get(each))],
    ["changes its record, and captures nothing", true, (group: number[]) => group.sort()],
    ["prints", false, (row: number) => console.log(row)],
    ["writes a file", false, (line: string) => fs.appendFileSync("log", line)],
    ["uses a package that keeps state", false, (line: string) => lodash.camelCase(line)],
    ["has a helper change what it captured", false, (row: number) => enter(open, row)],
    ["is a bound method that changes its object", false, counter.step.bind(counter)],
    ["decodes a stream", false, (bytes: Uint8Array) => decoder.decode(bytes, { stream: true })],
  ];

  test.for(callbacks)("one that %s is shared: %s", async ([, isShared, callback]) => {
    const shipped = await connect().capturer.capture([callback]).ship();
    expect(isStateless({ closures: [shipped], classes: [] })).toBe(isShared);
  });
});

describe("failures", () => {
  test("the first bad line is reported, though another thread meets a later one sooner", async () => {
    const file = packed("a.jsonl.gz", 4, (row, noise) => (row === 20_001 ? "{oops" : jsonLine(row, noise)));
    const flag = path.join(temporaryFolder(), "thrown");
    setPieces("forced");
    const rows = sc.jsonFile<{ row: number }>(file).map(({ row }) => {
      // This row is in the piece of the bad line, or in the one before it.
      while (row === 18_000 && !fs.existsSync(flag)) pause();
      if (row < 30_000) return row;
      fs.writeFileSync(flag, "");
      throw new Error("later");
    });
    expect((await errorOf(() => rows.count())).message).toContain(
      `${file}, line 20002: the record is not valid JSON`,
    );
  });

  test("a failed piece is one failed attempt of its task", async () => {
    setPieces("forced");
    const { pass } = meetingPoint(ROWS / 2);
    const flaky = pairs(sc, 5, 9)
      .repartition(1)
      .map(pass)
      .map(([, row]) => {
        if (row === ROWS - 1 && taskContext().attempt < 2) throw new Error("flaky");
        return row;
      });
    const { result, events } = await observe(() => flaky.collect());
    expect(result).toEqual(upTo(ROWS));
    expect(events.filter(({ type }) => type === "task-failed")).toHaveLength(2);
  });

  test("so is the death of an assistant", async () => {
    setPieces("forced");
    const lines = sc.textFile(packed("a.txt.gz", 5, jsonLine));
    const flag = path.join(temporaryFolder(), "died");
    const mortal = lines.map((line) => {
      const { row } = JSON.parse(line);
      const isFirstAttempt = taskContext().attempt === 0;
      const { getEnvironmentData, setEnvironmentData } = process.getBuiltinModule("node:worker_threads");
      if (row === 0) setEnvironmentData(flag, true);
      if (isFirstAttempt && !getEnvironmentData(flag)) {
        fs.writeFileSync(flag, "");
        process.exit(3);
      }
      while (row === ROWS / 2 && !fs.existsSync(flag)) pause();
      return row;
    });
    expect(await mortal.collect()).toEqual(upTo(ROWS));
  });

  test("cancelling stops every thread of a task", async () => {
    setPieces("forced");
    const context = ownContext();
    const { pass, mostThreads } = meetingPoint(ROWS / 4, Infinity);
    const controller = new AbortController();
    const job = pairs(context, 6, 9).repartition(1).map(pass).count({ signal: controller.signal });
    await vi.waitUntil(() => mostThreads() === 2, { timeout: 60_000 });
    controller.abort(new Error("enough"));
    expect((await errorOf(() => job)).message).toBe("enough");
    // Each of these tasks waits for the other, so both threads must be free.
    const folder = temporaryFolder();
    const both = context.range(0, 2).map((each) => {
      fs.writeFileSync(path.join(folder, `${each}`), "");
      while (fs.readdirSync(folder).length < 2) pause();
      return each;
    });
    expect(await both.collect()).toEqual([0, 1]);
  });
});
