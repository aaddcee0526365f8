import fs from "node:fs";
import path from "node:path";
import { StorageLevel, taskContext } from "stagelight";
import { describe, expect, test } from "vitest";
import { blamedLine, errorOf, observe, sorted, temporaryFolder, upTo } from "../rdd/support";
import { afterTasks, contextOnDisk, DAMAGE, logbook, onEvent, onFirstAttempt } from "./support";

const byRemainder = (numbers, partitions) => numbers.keyBy((n) => n % 10).partitionBy(partitions);

describe.each(Object.entries(DAMAGE))("when a file is %s", (_, damage) => {
  test("one map task makes its output again", async () => {
    const [{ sc, files }, log] = [contextOnDisk(), logbook()];
    const shuffled = byRemainder(log.counted("map", sc.range(0, 90, 1, 3)), 2);
    const undisturbed = await shuffled.collect();
    log.take();
    damage(files()[1]);
    expect(await shuffled.collect()).toEqual(undisturbed);
    expect(log.read()).toEqual(["map 1"]);
    expect(files()).toHaveLength(3);
  });

  test("one cached partition is computed again, and its accumulator counts once", async () => {
    const [{ sc, files }, log] = [contextOnDisk(), logbook()];
    const seen = sc.accumulator(0);
    const cached = log
      .counted("map", sc.range(0, 90, 1, 3))
      .map((n) => (seen.add(1), n))
      .cache();
    await cached.count();
    log.take();
    damage(files()[2]);
    for (let action = 0; action < 2; action++) expect(await cached.collect()).toEqual(upTo(90));
    expect(log.read()).toEqual(["map 2"]);
    expect(seen.value).toBe(90);
  });
});

test("a damaged spill costs its own task another attempt", async () => {
  const [{ sc, files }, log] = [contextOnDisk(), logbook()];
  const shuffled = log.counted("map", sc.range(0, 5000, 1, 1)).keyBy((n) => n);
  const sortedKeys = shuffled.sortByKey(false, 1).mapPartitions(function* (pairs) {
    for (const [key] of pairs) {
      if (key === 4999) onFirstAttempt(0, () => DAMAGE.emptied(files().at(-1)));
      yield key;
    }
  });
  const { result, events } = await observe(() => sortedKeys.collect());
  expect(result).toEqual(upTo(5000).reverse());
  expect(events.filter(({ type }) => type === "task-failed")).toMatchObject([
    { failure: { message: expect.stringMatching(/is damaged/) } },
  ]);
  expect(log.read()).toEqual(["map 0"]);
});

test("a partition function that swallows the error does not make the partition short", async () => {
  const { sc, files } = contextOnDisk();
  const shuffled = byRemainder(sc.range(0, 90, 1, 3), 1);
  await shuffled.count();
  DAMAGE.removed(files()[2]);
  const forgiving = shuffled.mapPartitions(function* (records) {
    try {
      yield* records;
    } catch {
      yield "gave up";
    }
  });
  expect(await forgiving.count()).toBe(90);
});

describe("after a shuffle and a repartition", () => {
  function twoShuffles() {
    const [{ sc, files, tempDir }, log] = [contextOnDisk(), logbook()];
    const first = byRemainder(log.counted("first", sc.range(0, 300, 1, 3)), 3);
    const rdd = log.counted("second", first.values()).repartition(3);
    return { rdd, log, files, tempDir };
  }

  test.each([
    ["an output of the second, after one of its readers has finished", 7, [4], ["second 1"]],
    ["an output of the first, after one of its readers has finished", 4, [2], ["first 2"]],
    ["an output of each", 7, [0, 5], ["first 0", "second 2"]],
    ["an output that nothing needs any more", 7, [0], []],
  ])("losing %s gives every record once, and redoes only that", async (_, tasks, lost, redone) => {
    const undisturbed = await twoShuffles().rdd.collect();
    const { rdd, log, files } = twoShuffles();
    afterTasks(tasks, () => files().forEach((file, index) => lost.includes(index) && DAMAGE.removed(file)));
    const { result, events } = await observe(() => rdd.collect());
    expect(result).toEqual(undisturbed);
    expect(sorted(result)).toEqual(upTo(300));
    expect(events.filter(({ type }) => type === "task-ended")).toHaveLength(9 + redone.length);
    expect(log.read().slice(tasks === 7 ? 6 : 4)).toEqual(expect.arrayContaining(redone));
  });

  test("the whole scratch folder may vanish", async () => {
    const { rdd, tempDir } = twoShuffles();
    afterTasks(7, () => fs.rmSync(tempDir, { recursive: true }));
    expect(sorted(await rdd.collect())).toEqual(upTo(300));
  });
});

test("a disk that damages every file fails the job, and names the file", async () => {
  const { sc, files } = contextOnDisk();
  onEvent(({ type }) => type === "task-ended" && files().forEach(DAMAGE.emptied));
  const error = await errorOf(() => byRemainder(sc.range(0, 10, 1, 1), 1).count());
  expect(error.message).toMatch(/The scratch file .*stagelight-.* is damaged/);
});

describe("when a recomputed partition differs from the lost one", () => {
  const randomlyKeyed = (sc, log) =>
    log.counted("map", sc.range(0, 600, 1, 3)).keyBy(() => Math.floor(Math.random() * 1000));

  test("its whole stage, and the stage that had read it, are redone", async () => {
    const [{ sc, files }, log] = [contextOnDisk(), logbook()];
    const rdd = randomlyKeyed(sc, log).partitionBy(3).values().repartition(2);
    afterTasks(4, () => DAMAGE.removed(files()[1]));
    expect(sorted(await rdd.collect())).toEqual(upTo(600));
    expect(log.read().sort()).toEqual(["map 0", "map 0", "map 1", "map 1", "map 2", "map 2"]);
  });

  test.each(["collect", "toLocalIterator"])(
    "%s fails if it already has part of its result",
    async (action) => {
      const { sc, files } = contextOnDisk();
      const rdd = randomlyKeyed(sc, logbook()).partitionBy(3).values();
      afterTasks(4, () => DAMAGE.removed(files()[1]));
      const error = await errorOf(async () => {
        for await (const record of await rdd[action]()) expect(record).toBeLessThan(600);
      });
      expect(error.message).toMatch(/came out different.*checkpoint/);
      expect(sorted(await rdd.collect())).toEqual(upTo(600));
    },
  );

  test.each([
    ["a cache", (rdd) => rdd.cache(), () => {}],
    ["a shuffle", (rdd) => rdd.repartition(1), () => {}],
    ["a shuffle of a cache that is gone", (rdd) => rdd.cache().repartition(1), (rdd) => rdd.unpersist()],
  ])("%s that an earlier job made from it is redone", async (_, keep, afterwards) => {
    const { sc, files } = contextOnDisk();
    const draws = sc.range(0, 20, 1, 1).map(Math.random).cache();
    const negated = draws.map((draw) => -draw);
    const kept = keep(negated);
    await kept.count();
    afterwards(negated);
    DAMAGE.removed(files()[0]);
    expect(
      await draws
        .zip(kept)
        .map(([draw, negative]) => draw + negative)
        .collect(),
    ).toEqual(Array(20).fill(0));
  });

  test.each([
    ["a Map", (n) => new Map([["n", n]])],
    ["a Set", (n) => new Set([n])],
    ["a Date", (n) => new Date(n)],
    ["bytes", (n) => Uint8Array.of(n)],
    ["a bigint", (n) => BigInt(n)],
    ["a RegExp", (n) => new RegExp(`${n}`)],
    ["a nested array", (n) => [[{ deep: [n] }]]],
  ])("that is noticed even inside %s", async (_, wrap) => {
    const { sc, files } = contextOnDisk();
    const rdd = sc
      .range(0, 2, 1, 1)
      .map(() => wrap(taskContext().attempt))
      .repartition(2);
    afterTasks(2, () => DAMAGE.removed(files()[0]));
    expect((await errorOf(() => rdd.collect())).message).toMatch(/came out different/);
  });
});

describe("a checkpoint", () => {
  test("is on disk, and is all that later jobs need", async () => {
    const [{ sc, files }, log] = [contextOnDisk({ memory: "64MB" }), logbook()];
    const draws = log
      .counted("map", sc.range(0, 30, 1, 3))
      .repartition(2)
      .map(Math.random)
      .checkpoint();
    const first = await draws.collect();
    expect(files()).toHaveLength(2);
    const { result, events } = await observe(() => draws.collect());
    expect(result).toEqual(first);
    expect(events.find(({ type }) => type === "job-started").job).toMatchObject({
      stages: 1,
      cutAt: [expect.any(Number)],
    });
    expect(draws.dependencies).toEqual([]);
    expect(log.read()).toHaveLength(3);
  });

  test("of an RDD that is cached in memory moves it to disk without computing it again", async () => {
    const [{ sc, files }, log] = [contextOnDisk({ memory: "64MB" }), logbook()];
    const cached = log.counted("map", sc.range(0, 30, 1, 3)).persist(StorageLevel.MEMORY_ONLY);
    await cached.count();
    expect(files()).toEqual([]);
    expect(await cached.checkpoint().collect()).toEqual(upTo(30));
    expect(files()).toHaveLength(3);
    expect(log.read()).toHaveLength(3);
  });

  test("that is damaged is an error at its RDD's line", async () => {
    const { sc, files } = contextOnDisk();
    const doubled = sc.range(30).map((n) => 2 * n);
    await doubled.checkpoint().count();
    DAMAGE["changed in one bit"](files()[0]);
    const error = await errorOf(() => doubled.count());
    expect(error.message).toMatch(/checkpoint of this map has lost a file, or one is damaged/);
    expect(blamedLine(error)).toContain("2 * n");
  });
});

describe("an input file that changes", () => {
  function shuffledLines() {
    const file = path.join(temporaryFolder(), "input.txt");
    fs.writeFileSync(file, "b\na\n");
    const { sc } = contextOnDisk();
    return { file, lines: sc.textFile(file).repartition(2), append: () => fs.appendFileSync(file, "c\n") };
  }

  test.each([
    ["after its task has closed it", (lines) => lines.collect(), 1],
    ["after a sort has sampled it", (lines) => lines.sortBy((line) => line).collect(), 4],
  ])("%s is an error", async (_, action, tasks) => {
    const { file, lines, append } = shuffledLines();
    afterTasks(tasks, append);
    expect((await errorOf(() => action(lines))).message).toContain(`${file} changed`);
  });

  test("between jobs matters only to one that has to read it", async () => {
    const { lines, append } = shuffledLines();
    await lines.count();
    append();
    expect(sorted(await lines.collect())).toEqual(["a", "b"]);
  });
});
