import { Context, HashPartitioner } from "stagelight";
import { pairs } from "./pairs";

const PARTS_4 = 2 * 2;
const hash4 = new HashPartitioner(PARTS_4);
const sc = new Context();
const r0 = sc.parallelize(pairs(62, 1), PARTS_4);
const r1 = sc.parallelize(pairs(57, 5), PARTS_4);
const r2 = r1.rightOuterJoin(r0);
const r3 = r2.mapValues(([a, b]) => ((a ?? 7) + (b ?? 11)) % 1000);
const r5 = r3.union(r3);
const r6 = r5.combineByKey(
  (v) => v,
  (a, b) => (a + b) % 1000,
  (a, b) => (a + b) % 1000,
);
const r7 = r6.partitionBy(hash4);

const result = await r7.collect();
console.log(result);
