import { describe, expect, test } from "vitest";
import { sharedContext, sorted, upTo } from "./support";

const sc = sharedContext();
const numbers = sc.range(0, 100_000, 1, 4);

/** Within four standard deviations of a count of rare, independent events. */
function expectAbout(count: number, expected: number) {
  expect(Math.abs(count - expected)).toBeLessThan(4 * Math.sqrt(expected));
}

describe.each([false, true])("sample with replacement %s", (withReplacement) => {
  test("is spread evenly over the RDD, and over neighbouring records", async () => {
    for (const seed of [0, 1, 2]) {
      const sample = numbers.sample(withReplacement, 0.1, seed);
      for (const bucketOf of [(n) => Math.floor(n / 10_000), (n) => n % 10]) {
        const counts = await sample.map(bucketOf).countByValue();
        for (const bucket of upTo(10)) expectAbout(counts.get(bucket), 1000);
      }
    }
  });

  test("depends on the seed alone, and is the same for every action without one", async () => {
    const sampled = (seed) => numbers.sample(withReplacement, 0.001, seed);
    expect(await sampled(7).collect()).toEqual(await sampled(7).collect());
    expect(await sampled(7).collect()).not.toEqual(await sampled(8).collect());
    const unseeded = sampled(undefined);
    expect(await unseeded.collect()).toEqual(await unseeded.collect());
  });

  test("draws afresh in each partition", async () => {
    const offsets = numbers.sample(withReplacement, 0.001, 7).map((n) => n % 25_000);
    expect(await offsets.glom().distinct().count()).toBe(4);
  });
});

test("a fraction of 0 gives nothing, 1 everything, and more than 1 repeats", async () => {
  expect([await numbers.sample(false, 0).count(), await numbers.sample(false, 1).count()]).toEqual([
    0, 100_000,
  ]);
  expectAbout(await numbers.sample(true, 2.5, 1).count(), 250_000);
});

test("randomSplit puts each record in exactly one RDD, by weight", async () => {
  const splits = numbers.randomSplit([3, 0, 1], 5);
  const [large, none, small] = await Promise.all(splits.map((split) => split.count()));
  expectAbout(small, 25_000);
  expect([large + small, none, await sc.union(splits).distinct().count()]).toEqual([100_000, 0, 100_000]);
});

describe("sampleByKey", () => {
  const byParity = numbers.keyBy((n) => n % 2);

  test.each([
    new Map([
      [0, 0.1],
      [1, 1],
    ]),
    { 0: 0.1, 1: 1 },
  ])("takes its fractions from %o", async (fractions) => {
    const counts = await byParity.sampleByKey(false, fractions, 3).countByKey();
    expectAbout(counts.get(0), 5000);
    expect(counts.get(1)).toBe(50_000);
  });

  test("needs a fraction for every key", async () => {
    await expect(byParity.sampleByKey(false, { 0: 1 }).count()).rejects.toThrow("no fraction for the key 1");
  });
});

describe("takeSample", () => {
  const few = sc.range(0, 5, 1, 8);

  test("gives exactly as many as asked, unless there are fewer and none may repeat", async () => {
    expect(new Set(await numbers.takeSample(false, 1000)).size).toBe(1000);
    expect(sorted(await few.takeSample(false, 9))).toEqual(upTo(5));
    expect(await few.takeSample(true, 9)).toHaveLength(9);
    expect(await few.takeSample(true, 0)).toEqual([]);
  });

  test.each([false, true])("with replacement %s, is even, seeded and in random order", async (repeats) => {
    const sample = await numbers.takeSample(repeats, 8000, 1);
    expect(await numbers.takeSample(repeats, 8000, 1)).toEqual(sample);
    for (const half of [sample.slice(0, 4000), sample.slice(4000)]) {
      for (const quarter of upTo(4)) {
        expectAbout(half.filter((n) => Math.floor(n / 25_000) === quarter).length, 1000);
      }
    }
  });
});
