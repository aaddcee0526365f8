// Partition functions, mapAsync and pipe: the operators that wait.
import { setTimeout as sleep } from "node:timers/promises";
import { perWorker } from "stagelight";
import { describe, expect, test } from "vitest";
import { blamedLine, errorOf, sharedContext, upTo } from "../rdd/support";

const sc = sharedContext();
const numbers = sc.range(0, 6, 1, 2);

describe("a partition function", () => {
  async function* slowly(records) {
    for (const record of records) yield await sleep(0, record);
  }

  test.each([
    ["its input", (records) => records],
    ["an array", (records) => [...records]],
    ["an async iterable", slowly],
    ["a promise of an array", async (records) => (await sleep(1), [...records])],
    ["a promise of an async iterable", async (records) => slowly(records)],
  ])("may return %s, and its input is plain even after one that waits", async (_, f) => {
    expect(await numbers.mapPartitions(f).mapPartitions(f).collect()).toEqual(upTo(6));
    const waiting = numbers.mapAsync(async (n) => n);
    expect(await waiting.zipPartitions(waiting, (_, right) => f(right)).collect()).toEqual(upTo(6));
  });

  test("may take records one by one, as when it drops a header", async () => {
    const rest = numbers.mapPartitionsWithIndex((index, records) => {
      if (index === 0) records.next();
      return records;
    });
    expect(await rest.collect()).toEqual([1, 2, 3, 4, 5]);
  });

  test("cannot go over its input twice, or return something else", async () => {
    await expect(numbers.mapPartitions((all) => [...all, ...all]).count()).rejects.toThrow("only once");
    await expect(numbers.mapPartitions(() => 5).count()).rejects.toThrow("returned 5");
  });

  test("cannot hide a failure of its input", async () => {
    const swallowing = numbers
      .map(() => JSON.parse("{"))
      .mapPartitions((records) => {
        try {
          return [...records];
        } catch {
          return [];
        }
      });
    await expect(swallowing.count()).rejects.toThrow(SyntaxError);
  });
});

describe("mapAsync", () => {
  test("keeps the order, with as many calls at once as it was told", async () => {
    const calls = perWorker(() => ({ running: 0 }));
    const results = sc.range(0, 12, 1, 1).mapAsync(async (n) => {
      const running = ++calls.value.running;
      await sleep(12 - n);
      calls.value.running--;
      return [n, running];
    }, 4);
    expect([await results.keys().collect(), await results.values().max()]).toEqual([upTo(12), 4]);
  });

  test("blames the record whose call failed, even if it fails before its turn", async () => {
    const failing = numbers.mapAsync(async (n) => (n === 2 ? Promise.reject(new URIError("no")) : sleep(5)));
    expect(await errorOf(() => failing.count())).toMatchObject({
      name: "URIError",
      partition: 0,
      record: "2",
    });
  });

  test.each(["map", "filter", "flatMap", "keyBy", "sortBy"])(
    "is proposed for an async %s",
    async (method) => {
      await expect(numbers[method](async (n) => n).count()).rejects.toThrow("mapAsync");
    },
  );

  test("is proposed for a promise inside a record", async () => {
    await expect(numbers.map((n) => [n, sleep(0)]).collect()).rejects.toThrow("mapAsync");
    await expect(numbers.flatMap(() => [sleep(0)]).collect()).rejects.toThrow("mapAsync");
  });

  test("an async reducer is refused", async () => {
    await expect(numbers.reduce(async (a, b) => a + b)).rejects.toThrow(/promise/i);
    await expect(sc.range(0, 2, 1, 2).reduce(async (a, b) => a + b)).rejects.toThrow(/promise/i);
    await expect(
      numbers.aggregate(
        0,
        (a, b) => a + b,
        async (a, b) => a + b,
      ),
    ).rejects.toThrow(/promise/i);
    await expect(
      numbers
        .keyBy(() => 0)
        .reduceByKey(async (a, b) => a + b)
        .count(),
    ).rejects.toThrow(/promise/i);
  });
});

describe("pipe", () => {
  test("runs the program once for each partition, with what is no string as JSON", async () => {
    expect(await numbers.pipe(["sort", "-r"]).collect()).toEqual([..."210543"]);
    expect(
      await sc
        .parallelize(["é", ["a", 1]], 1)
        .pipe(["cat"])
        .collect(),
    ).toEqual(["é", '["a",1]']);
  });

  test("passes its arguments as they are, without a shell", async () => {
    expect(await numbers.pipe(["printf", "%s", "$HOME; *"]).first()).toBe("$HOME; *");
  });

  test("streams more than a pipe's buffer holds", async () => {
    expect(await sc.range(0, 200_000, 1, 1).pipe(["cat"]).count()).toBe(200_000);
  });

  test("either end may stop early", async () => {
    const endless = sc.range(0, 1e15, 1, 1);
    expect(await endless.pipe(["head", "-n", "2"]).collect()).toEqual(["0", "1"]);
    expect(await endless.pipe(["cat"]).take(2)).toEqual(["0", "1"]);
  });

  test("fails if the program is missing or fails, or if its input does", async () => {
    const missing = await errorOf(() => numbers.pipe(["./no-such-program"]).count());
    expect(missing.message).toContain("pipe cannot start ./no-such-program");
    expect(blamedLine(missing)).toContain("no-such-program");
    await expect(numbers.pipe(["false"]).count()).rejects.toThrow("exited with code 1");
    await expect(
      numbers
        .map(() => JSON.parse("{"))
        .pipe(["cat"])
        .count(),
    ).rejects.toThrow(SyntaxError);
  });
});
