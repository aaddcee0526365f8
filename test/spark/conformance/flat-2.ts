import { Context, HashPartitioner } from "stagelight";
import { pairs } from "./pairs";

const sc = new Context();
const r0 = sc.parallelize(pairs(62, 5), 5);
const r1 = sc.parallelize(pairs(47, 5), 3);
const r2 = r1.distinct(3);
const r3 = r2.intersection(r0, new HashPartitioner(3));
const r4 = r3.filter(([k, v]) => (k + v) % 7 !== 0);
const r5 = r4.cogroup(r1, 3);
const r6 = r5.mapValues(([as, bs]) => (as.length * 10 + bs.length) % 1000);
const r7 = r6.cartesian(r2);
const r8 = r7.map(([[k, v], [j, w]]) => [(k + j) % 29, (v + w) % 1000]);
const r9 = r8.combineByKey(
  (v) => v,
  (a, b) => (a + b) % 1000,
  (a, b) => (a + b) % 1000,
  new HashPartitioner(3),
);
const r10 = r9.zipPartitions(r9, (left, right) => [...left, ...right]);
const r11 = r10.sortByKey();

const result = await r11.collect();
console.log(result);
