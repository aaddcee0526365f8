import { describe, expect, test } from "vitest";
import { sharedContext, sorted } from "./support";

const sc = sharedContext();
const add = (a, b) => a + b;

/** Pairs from text such as "a1 b2". */
const pairs = (text: string) => text.split(" ").map(([key, value]) => [key, Number(value)]);
const sales = sc.parallelize(pairs("b1 a2 b3 c4 a5 b6"), 3);

describe("without a shuffle", () => {
  test("keys, values, mapValues and flatMapValues", async () => {
    expect(await sales.keys().collect()).toEqual([..."babcab"]);
    expect(await sales.values().collect()).toEqual([1, 2, 3, 4, 5, 6]);
    expect(await sales.mapValues((n) => n + 1).take(2)).toEqual(pairs("b2 a3"));
    expect(await sales.flatMapValues((n) => (n < 2 ? [] : [n, 0])).take(3)).toEqual(pairs("a2 a0 b3"));
  });

  test("filterByRange includes both ends", async () => {
    expect(await sales.filterByRange("b", "c").collect()).toEqual(pairs("b1 b3 c4 b6"));
    expect(await sales.sortByKey(false).filterByRange("a", "a").collect()).toEqual(pairs("a2 a5"));
  });
});

describe("combining", () => {
  test("reduceByKey merges a key's values in their order", async () => {
    const digits = sales.mapValues(String).reduceByKey(add, 2);
    expect(sorted(await digits.collect())).toEqual([
      ["a", "25"],
      ["b", "136"],
      ["c", "4"],
    ]);
  });

  test("foldByKey starts from the zero in each partition that holds the key, as Spark does", async () => {
    expect(sorted(await sales.foldByKey(100, add).values().collect())).toEqual([104, 207, 310]);
  });

  test("aggregateByKey and combineByKey add within a partition, and merge across them", async () => {
    const twoSlices = sales.coalesce(2);
    const [append, merge] = [(text, n) => `${text}${n}`, (a, b) => `${a}|${b}`];
    expect(await twoSlices.aggregateByKey("<", append, merge).lookup("b")).toEqual(["<1|<36"]);
    expect(await twoSlices.combineByKey((n) => `(${n})`, append, merge).lookup("b")).toEqual(["(1)|(3)6"]);
  });

  test("groupByKey gives arrays, in the order of the input", async () => {
    expect(sorted(await sales.groupByKey().collect())).toEqual([
      ["a", [2, 5]],
      ["b", [1, 3, 6]],
      ["c", [4]],
    ]);
  });

  test("a value may be undefined", async () => {
    const counted = sales.mapValues(() => undefined).reduceByKey((a) => (a ?? 1) + 1);
    expect(sorted(await counted.collect())).toEqual([
      ["a", 2],
      ["b", 3],
      ["c", undefined],
    ]);
  });
});

describe("sorting", () => {
  test("sortByKey is stable in both directions", async () => {
    expect(await sales.sortByKey().collect()).toEqual(pairs("a2 a5 b1 b3 b6 c4"));
    expect(await sales.sortByKey(false, 2).collect()).toEqual(pairs("c4 b1 b3 b6 a2 a5"));
  });

  test("sortByKey has the partitions that were asked for, even with fewer keys", async () => {
    expect(await sales.sortByKey(true, 8).glom().count()).toBe(8);
  });

  test("repartitionAndSortWithinPartitions sorts, with or without a shuffle", async () => {
    for (const input of [sales, sales.partitionBy(1)]) {
      expect(await input.repartitionAndSortWithinPartitions(1).collect()).toEqual(pairs("a2 a5 b1 b3 b6 c4"));
    }
  });
});

describe.each([
  { layout: "shuffled", arrange: (rdd) => rdd },
  { layout: "co-partitioned", arrange: (rdd) => rdd.partitionBy(4) },
])("two $layout sides", ({ arrange }) => {
  const left = arrange(sc.parallelize(pairs("a1 b2 b3"), 2));
  const right = arrange(sc.parallelize(pairs("b4 b5 c6"), 3));
  const matches = [
    ["b", [2, 4]],
    ["b", [2, 5]],
    ["b", [3, 4]],
    ["b", [3, 5]],
  ];
  const leftOnly = ["a", [1, undefined]];
  const rightOnly = ["c", [undefined, 6]];

  test.each([
    ["join", matches],
    ["leftOuterJoin", [leftOnly, ...matches]],
    ["rightOuterJoin", [...matches, rightOnly]],
    ["fullOuterJoin", [leftOnly, ...matches, rightOnly]],
    [
      "cogroup",
      [
        ["a", [[1], []]],
        [
          "b",
          [
            [2, 3],
            [4, 5],
          ],
        ],
        ["c", [[], [6]]],
      ],
    ],
    ["subtractByKey", [["a", 1]]],
  ])("%s", async (method, expected) => {
    expect(sorted(await left[method](right).collect())).toStrictEqual(expected);
  });

  test("an RDD can be joined with itself", async () => {
    expect(await left.join(left).count()).toBe(5);
  });
});
