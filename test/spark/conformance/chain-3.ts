import { Context, HashPartitioner } from "stagelight";
import { pairs } from "./pairs";

const sc = new Context();
const r1 = sc.parallelize(pairs(63, 6), 2);
const r2 = sc.parallelize(pairs(64, 6), 2);
const r6 = r1
  .groupByKey()
  .mapValues((vs) => vs.reduce((a, b) => a + b, 0) % 1000)
  .filter(([k, v]) => (k + v) % 7 !== 0)
  .cache();
const r10 = r6
  .groupByKey(new HashPartitioner(2))
  .mapValues((vs) => vs.reduce((a, b) => a + b, 0) % 1000)
  .leftOuterJoin(r6, new HashPartitioner(2))
  .mapValues(([a, b]) => ((a ?? 7) + (b ?? 11)) % 1000);
const r12 = r6.groupByKey(2).mapValues((vs) => vs.reduce((a, b) => a + b, 0) % 1000);
const r16 = r2
  .fullOuterJoin(r10, new HashPartitioner(2))
  .mapValues(([a, b]) => ((a ?? 7) + (b ?? 11)) % 1000)
  .rightOuterJoin(r12)
  .mapValues(([a, b]) => ((a ?? 7) + (b ?? 11)) % 1000);

const result = await r16.collect();
console.log(result);
