// What works on plain arrays gives the same in a job.
import _ from "lodash";
import { expect, test } from "vitest";
import { sharedContext } from "../rdd/support";

const sc = sharedContext();

test.each([
  (records) => [records.length, [...records]],
  (records) => [records[0], records[2], records[3]],
  (records) => _.chunk(records, 2),
  (records) => [_.sum(records), _.toArray(records)],
  (records) => Array.from(records),
])("a partition may be taken for an array: %s", async (use) => {
  const results = sc.parallelize([1, 2, 3], 1).mapPartitions(use);
  expect(await results.collect()).toEqual(use([1, 2, 3]));
});

test("but not once it has been begun", async () => {
  const shares = sc.parallelize([1, 2, 3], 1).mapPartitions(function* (records) {
    for (const record of records) yield record / records.length;
  });
  await expect(shares.collect()).rejects.toThrow(
    "no length or indices once some of its records have been read",
  );
});

test("an error in a record keeps its cause and its list of errors", async () => {
  class Refused extends Error {
    code = "REFUSED";
  }
  const errors = [new TypeError("failed", { cause: new Refused() }), new AggregateError([new Refused()])];
  const [wrapped, gathered] = await sc.parallelize(errors, 1).repartition(1).collect();
  for (const inner of [wrapped.cause, gathered.errors[0]]) {
    expect(inner).toBeInstanceOf(Refused);
    expect(inner.code).toBe("REFUSED");
  }
  expect([wrapped, gathered].flatMap(Object.keys)).toEqual([]);
});
