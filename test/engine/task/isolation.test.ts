// A callback may change what it is given, or give one object twice, without any other record changing.
import { describe, expect, test } from "vitest";
import { printing, project } from "../../client/cli/project";
import { sharedContext, sorted } from "../rdd/support";

const sc = sharedContext();
const push = (list, value) => (list.push(value), list);
const concat = (a, b) => (a.push(...b), a);
const addInto = (a, b) => ((a.n += b.n), a);

test("each key and each partition gets a zero of its own", async () => {
  const zero = [];
  const pairs = sc.parallelize(
    [
      ["a", 1],
      ["b", 2],
    ],
    1,
  );
  expect(sorted(await pairs.aggregateByKey(zero, push, concat).collect())).toEqual([
    ["a", [1]],
    ["b", [2]],
  ]);
  const lists = pairs.mapValues((n) => [n]);
  expect(sorted(await lists.foldByKey(zero, concat).collect())).toEqual([
    ["a", [1]],
    ["b", [2]],
  ]);
  expect(await sc.range(0, 4, 1, 4).aggregate(zero, push, concat)).toEqual([0, 1, 2, 3]);
  expect(await lists.values().fold(zero, concat)).toEqual([1, 2]);
  expect(zero).toEqual([]);
});

test("a reducer may change its first argument, even if records share it", async () => {
  const one = { n: 1 };
  const ones = sc.range(0, 6, 1, 2).map((n) => [n % 2, one]);
  expect(sorted(await ones.reduceByKey(addInto).collect())).toEqual([
    [0, { n: 3 }],
    [1, { n: 3 }],
  ]);
  expect(await ones.values().reduce(addInto)).toEqual({ n: 6 });
  const joined = sc
    .range(3)
    .map((n) => [0, n])
    .join(sc.parallelize([[0, one]]));
  expect(await joined.map(([, [, shared]]) => shared).reduce(addInto)).toEqual({ n: 3 });
});

test.each([
  ["parallelize", (rdd) => rdd],
  ["the cache", (rdd) => rdd.map((record) => record).cache()],
  ["a shuffle", (rdd) => rdd.repartition(2)],
])("a record from %s may be changed", async (_, keep) => {
  const raised = keep(sc.parallelize([{ n: 0 }])).map((record) => ++record.n);
  expect([await raised.collect(), await raised.collect()]).toEqual([[1], [1]]);
});

function* twice() {
  const record = { n: 1 };
  yield record;
  record.n = 2;
  yield record;
}

describe.each([
  { from: "flatMap", rdd: sc.range(0, 1, 1, 1).flatMap(twice) },
  { from: "mapPartitions", rdd: sc.range(0, 1, 1, 1).mapPartitions(twice) },
  {
    from: "an async generator",
    rdd: sc.range(0, 1, 1, 1).mapPartitions(async function* () {
      yield* twice();
    }),
  },
])("one object that $from gives as 1 and then as 2", ({ rdd }) => {
  const [placed, other] = [(pairs) => pairs.partitionBy(1), sc.parallelize([[0, 0]], 1)];
  const asValues = rdd.keyBy(() => 0);

  test.each([
    ["collect", rdd],
    ["a shuffle", rdd.repartition(1)],
    ["the cache", rdd.filter(Boolean).cache()],
    ["glom", rdd.glom().flatMap((all) => all)],
    ["a sort", rdd.sortBy(({ n }) => n)],
    ["distinct", rdd.distinct(1)],
    ["a group", asValues.groupByKey().flatMap(([, all]) => all)],
    ["a combiner", asValues.aggregateByKey([], push, concat).flatMap(([, all]) => all)],
    ["a join", asValues.join(placed(other)).map(([, [record]]) => record)],
    ["cartesian", other.cartesian(rdd).values()],
    ["zip", rdd.zip(rdd).keys()],
    ["mapAsync", rdd.mapAsync(async (record) => record)],
  ])("is 1 and 2 after %s", async (_, result) => {
    expect(await result.collect()).toEqual([{ n: 1 }, { n: 2 }]);
  });

  test("is 1 and 2 for the actions that hold records", async () => {
    expect(await rdd.top(2, ({ n }) => n)).toEqual([{ n: 2 }, { n: 1 }]);
    expect(await rdd.reduce(addInto)).toEqual({ n: 3 });
    expect(await rdd.aggregate([], push, concat)).toEqual([{ n: 1 }, { n: 2 }]);
  });
});

test("every line that tasks print is out before the action resolves", async () => {
  const { stagelight } = project({
    "job.ts": `
      import { Context } from "stagelight";
      await new Context({ master: "local[2]" }).range(0, 1000, 1, 4).foreach(() => console.log("record"));
      console.log("end");`,
  });
  expect(await stagelight("run", "job.ts")).toEqual(printing(...Array(1000).fill("record"), "end"));
});
