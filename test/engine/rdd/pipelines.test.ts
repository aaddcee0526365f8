import { expect, test } from "vitest";
import { OPERATORS } from "../../../engine/plan/operators";
import { inOrder, randomPipeline, type PipelineOptions } from "./pipelines";
import { observe, ownContext, upTo } from "./support";

async function check(sc, seeds: number[], options: PipelineOptions) {
  for (const seed of seeds) {
    const { build, expected, description } = randomPipeline(seed, options);
    const actual = inOrder(await build(sc).collect());
    expect(JSON.stringify(actual), description).toBe(JSON.stringify(expected));
  }
}

test("random pipelines of all transformations give what arrays give", async () => {
  const { events } = await observe(() => check(ownContext(), upTo(80), {}));
  const used = events.flatMap((event) => (event.type === "nodes" ? event.nodes.map(({ op }) => op) : []));
  expect(used).toEqual(expect.arrayContaining(Object.keys(OPERATORS)));
});

test.each([0, 1, 3])("they do with %i records in many partitions", (records) => {
  const seeds = upTo(10).map((seed) => 100 * (records + 1) + seed);
  return check(ownContext({ master: "local[3]" }), seeds, { records, mostPartitions: 9, without: ["pipe"] });
});

test("they do with so little memory that they spill", async () => {
  const seeds = upTo(25).map((seed) => 1000 + seed);
  const sc = ownContext({ memory: "128KB" });
  const { total } = await observe(() => check(sc, seeds, { records: 2000, mostPartitions: 3 }));
  expect(total("spilledBytes")).toBeGreaterThan(1_000_000);
});
