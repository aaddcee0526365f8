import { describe, expect, it } from "vitest";
import { analyseJob, itLabels } from "./fixture";

describe("functions", () => {
  itLabels({
    "are followed with each call's own arguments": `
      function total(rdd, by) { return rdd.reduceByKey(add, by)«depends · wide, then narrow»; }
      total(a, 8).groupByKey(8)«narrow»;
      await total(p).groupByKey(4)«narrow».count()«2»;`,
    "take defaults, rests, spreads and destructured options": `
      const f = ({ rdd, by = 4 } = { rdd: p }, ...more) => [rdd.partitionBy(by)«narrow», ...more];
      const [x, y] = f(...[{ rdd: p }, a]);
      f()[0].join(x)«narrow»; y.groupByKey()«wide»;`,
    "keep their closures, and can be bound and applied": `
      const spread = (by) => (rdd) => rdd.partitionBy(by)«wide»;
      const pipe = (...steps) => (rdd) => steps.reduce((at, step) => step(at), rdd);
      pipe(spread(2), spread(3))(a).groupByKey(3)«narrow»;
      function own(by) { return this.groupByKey(by)«narrow»; }
      own.call(p, 4); own.apply(p, [4]); own.bind(p, 4)();`,
    "may return early": `
      function ensure(rdd) { if (rdd.partitioner) return rdd; return rdd.partitionBy(8)«wide»; }
      ensure(p).groupByKey(4)«narrow»; ensure(a).groupByKey(8)«narrow»;
      ensure(maybe() ? a : p).groupByKey()«narrow»;`,
    "may recurse to a known depth": `
      const deepen = (rdd, k) => (k === 0 ? rdd : deepen(rdd.repartition(k)«wide», k - 1));
      await deepen(a, 20).count()«21»;`,
    "are labelled although nothing calls them": `
      export function tidy(rdd: RDD<[string, number]>, by: number) {
        const kept = rdd.filter(same)«narrow».reduceByKey(add)«depends»;
        return kept.groupByKey()«narrow».map(same)«narrow».partitionBy(by)«wide».groupByKey(by)«narrow»;
      }
      interface Inputs { sc: Context; all: readonly RDD<number>[]; names: string[] }
      async function unused({ sc, all, names }: Inputs) {
        names.map(same);
        for (const each of all) each.map(same)«narrow»;
        return sc.textFile("x").keyBy(same)«narrow».groupByKey()«wide».count()«2»;
      }
      const untyped = (rdd, list) => [rdd.map(same)«narrow».groupByKey()«wide», list.map(same).filter(same)];`,
    "that are called keep their labels when an unused one would call them otherwise": `
      const total = (rdd) => rdd.reduceByKey(add)«narrow»;
      total(p);
      export const unused = () => total(a).keys()«narrow»;`,
  });
});

describe("branches", () => {
  itLabels({
    "that agree give a definite label and stage count": `
      let r;
      if (maybe()) r = a.reduceByKey(add, 8)«wide»; else r = b.groupByKey(8)«wide»;
      if (maybe()) r = r.filter(same)«narrow»;
      await r.join(r)«narrow · both sides».count()«2»;`,
    "that disagree do not": `
      const r = maybe() ? p : a;
      await r.groupByKey(4)«depends».groupByKey(4)«narrow».count()«2»;
      await r.repartition(2)«wide».count()«?»;`,
    "on the same condition go the same way": `
      const big = process.argv.includes("--big");
      const [x, y] = [a.partitionBy(big ? 64 : 8)«wide», b.partitionBy(!big ? 8 : 64)«wide»];
      x.join(y)«narrow»;
      if (big) x.groupByKey(64)«narrow»; else x.groupByKey(64)«wide»;`,
    "that are switched off are labelled, and change nothing": `
      const DEBUG = false;
      let r = p;
      if (DEBUG) r = r.map(same)«narrow»;
      DEBUG && r.groupByKey(2)«wide»;
      for (const each of []) r = r.keys()«narrow»;
      r.groupByKey()«narrow»;
      throw new Error("stop");
      r.reduceByKey(add)«narrow»;`,
    "of a switch fall through": `
      let r = a;
      switch ("b") { case "a": r = a; break; case "b": r = b; default: r = r.partitionBy(4)«wide»; }
      r.groupByKey()«narrow»;
      switch (n) { case 1: r = r.map(same)«narrow»; case 2: r.groupByKey()«depends»; break; default: r.groupByKey()«narrow»; }`,
    "in operators short-circuit": `
      let r; r ??= p; r ||= a;
      const options = { inputs: maybe() ? { left: r } : undefined };
      options.inputs?.left.groupByKey()«narrow»;
      (options.inputs?.left ?? p).groupByKey()«narrow»;`,
  });
});

describe("async code and exceptions", () => {
  itLabels({
    "pass RDDs through promises": `
      const load = async (rdd) => { await rdd.count()«1»; return rdd.partitionBy(8)«wide»; };
      async function main() {
        const [x, y] = await Promise.all([load(a), load(b)]);
        const all = await Promise.all([a, b].map(load));
        await x.join(y)«narrow».join(all[1])«narrow».count()«4»;
        return load(a).then((z) => z.groupByKey(8)«narrow»);
      }
      main().catch(console.error).finally(() => sc.stop());`,
    "see what an awaited function did": `
      let r = a;
      async function prepare() { await a.count()«1»; r = r.partitionBy(8)«wide»; }
      const pending = prepare();
      await pending;
      await r.groupByKey(8)«narrow».count()«2»;`,
    "tell the ways out of a try apart": `
      let r = a;
      try { await a.count()«1»; r = p; await r.count()«2»; r.groupByKey()«narrow»; }
      catch { r.groupByKey(4)«depends»; r = p; }
      finally { console.log("done"); }
      r.groupByKey()«narrow»;`,
  });
});

describe("objects", () => {
  itLabels({
    "hold RDDs in fields, arrays, tuples and maps": `
      const tables = { users: p, nested: { list: [a, p] } };
      const { users, nested: { list: [, second] }, ...rest } = { ...tables, extra: a };
      users.join(second)«narrow»; rest.extra.groupByKey()«wide»;
      let [x, y] = [a, p]; [x, y] = [y, x];
      x.groupByKey()«narrow»; y.groupByKey()«wide»;
      const byName = new Map([["p", p]]).set("a", a);
      byName.get("p").groupByKey()«narrow»;
      for (const [, each] of Object.entries({ p, users })) each.groupByKey()«narrow»;
      Object.fromEntries([...byName].map(([name, rdd]) => [name + "2", rdd])).a2.groupByKey()«wide»;`,
    "of classes have fields, accessors, statics and parents": `
      enum Size { Small = 2, Large = Small * 4 }
      abstract class Job {
        static by = new HashPartitioner(Size.Large);
        #input;
        constructor(input, protected readonly other = p) { this.#input = input.partitionBy(Job.by)«wide»; }
        get input() { return this.#input; }
        run() { return this.step(this.input); }
        unused() { return this.other.groupByKey()«narrow»; }
      }
      class Joining extends Job {
        step = (rdd) => rdd.join(this.other)«wide · left narrow, right wide»;
        run() { return super.run().groupByKey(8)«narrow»; }
      }
      await new Joining(a).run().count()«4»;`,
    "of array methods are loops": `
      const parts = [2, 2, 2].map((by) => a.partitionBy(by)«wide»);
      await parts.reduce((x, y) => x.join(y)«narrow»).count()«4»;
      const out = [];
      parts.slice(1).concat(p).filter((rdd) => rdd.getNumPartitions() === 2).forEach((rdd) => out.push(rdd));
      await sc.union(out).groupByKey(2)«narrow».count()«3»;
      Array.from({ length: 3 }, (_, i) => a.partitionBy(i + 1)«wide»).at(-1).groupByKey(3)«narrow»;
      const [train, test] = p.randomSplit([0.8, 0.2])«narrow»;
      train.join(test)«narrow»;`,
  });
});

describe("the library", () => {
  itLabels({
    "compares custom partitioners by their own equals": `
      class Plain extends Partitioner { numPartitions = 4; getPartition() { return 0; } }
      class Equal extends Plain {
        constructor(readonly salt) { super(); }
        equals(other) { return other instanceof Equal && other.salt === this.salt; }
      }
      const plain = new Plain();
      a.partitionBy(plain)«wide».groupByKey(plain)«narrow».groupByKey(new Plain())«wide».groupByKey(4)«wide»;
      a.partitionBy(new Equal(n))«wide».groupByKey(new Equal(n))«narrow».groupByKey(new Equal(m))«depends».groupByKey(4)«wide»;`,
    "has range partitioners that equal only themselves": `
      const sorted = a.sortByKey()«wide»;
      sorted.join(b.partitionBy(sorted.partitioner)«wide»)«narrow»;
      sorted.join(b.sortByKey()«wide»)«wide · left narrow, right wide»;`,
    "takes a subclass of RDD as a source": `
      class Shards extends RDD<string> {
        constructor(sc, count, readonly partitioner) { super(sc); this.partitions = Array.from({ length: count }, (_, index) => ({ index })); }
        *compute() { yield [1, 2].map(same); }
      }
      new Shards(sc, n).groupByKey()«wide».groupByKey(n)«narrow»;
      await new Shards(sc, 4, new HashPartitioner(4)).join(p)«narrow».count()«2»;`,
    "keeps track through flat, allSettled and assertions": `
      import assert from "node:assert/strict";
      assert.equal(p, p); [[], [p], a].flat()[0].groupByKey()«narrow»;
      let r = a; await Promise.allSettled([(async () => { await null; r = p; })()]);
      r = p; await r.groupByKey()«narrow».count()«2»;`,
    "compares a partition count with the number that it came from": `
      const ensure = (rdd) => (rdd.partitioner && rdd.getNumPartitions() === n ? rdd : rdd.partitionBy(n)«wide»);
      ensure(ensure(a)).groupByKey(m)«depends · on whether n equals m»;`,
    "counts the shuffle inside an action": `
      await a.countByKey()«2»; await p.countByKey()«2»; await p.countByValue()«3»;`,
    "ends a lineage at a checkpoint once it is written": `
      const r = p.repartition(2)«wide»;
      r.checkpoint();
      const later = r.distinct()«wide»;
      await later.count()«4»; await later.count()«2»; await r.count()«1»;`,
  });
});

it("predicts the engine's storage levels", () => {
  const { graph } = analyseJob(
    `import { StorageLevel } from "stagelight"; a.cache(); b.persist(); p.persist(StorageLevel.MEMORY_ONLY);`,
  );
  expect(graph.nodes.map(({ storage }) => storage)).toEqual([
    "MEMORY_AND_DISK",
    "MEMORY_AND_DISK",
    "MEMORY_ONLY",
  ]);
});
