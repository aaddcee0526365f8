import { Context, HashPartitioner } from "stagelight";
import { pairs } from "./pairs";

const sc = new Context();
const r1 = sc.parallelize(pairs(68, 8), 4);
const r2 = sc.parallelize(pairs(54, 5), 4);
const r4 = r2.subtractByKey(r1).sample(false, 1, 1).cache();
const r8 = r4
  .cogroup(r2, 4)
  .mapValues(([as, bs]) => (as.length * 10 + bs.length) % 1000)
  .fullOuterJoin(r4)
  .mapValues(([a, b]) => ((a ?? 7) + (b ?? 11)) % 1000);
const r9 = r8.reduceByKey((a, b) => (a + b) % 1000, new HashPartitioner(4));
const r11 = r9.groupByKey(4).mapValues((vs) => vs.reduce((a, b) => a + b, 0) % 1000);
const r14 = r11.union(r8);

const result = await r14.collect();
console.log(result);
