import { Context, HashPartitioner } from "stagelight";
import { pairs } from "./pairs";

const sc = new Context();
const r0 = sc.parallelize(pairs(70, 1), 2);
const r1 = sc.parallelize(pairs(62, 3), 2);
const r2 = r0.reduceByKey((a, b) => (a + b) % 1000);
const r3 = r2.leftOuterJoin(r2, 2);
const r4 = r3.mapValues(([a, b]) => ((a ?? 7) + (b ?? 11)) % 1000);
const r5 = r4.values();
const r6 = r5.keyBy((v) => v % 23);
const r7 = r6.groupBy(([, v]) => v % 19, new HashPartitioner(2));
const r8 = r7.mapValues((vs) => vs.length % 1000);
const r9 = r1.join(r8);
const r10 = r9.mapValues(([a, b]) => ((a ?? 7) + (b ?? 11)) % 1000);
const r11 = r10.flatMap(([k, v]) => [
  [k, v],
  [(k + 1) % 29, v],
]);
const r12 = r11.combineByKey(
  (v) => v,
  (a, b) => (a + b) % 1000,
  (a, b) => (a + b) % 1000,
);
const r13 = r12.combineByKey(
  (v) => v,
  (a, b) => (a + b) % 1000,
  (a, b) => (a + b) % 1000,
  new HashPartitioner(2),
);

const result = await r13.collect();
console.log(result);
