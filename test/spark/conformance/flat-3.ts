import { Context } from "stagelight";
import { pairs } from "./pairs";

const sc = new Context();
const r0 = sc.parallelize(pairs(68, 1), 2);
const r2 = r0.foldByKey(0, (a, b) => (a + b) % 1000, 2);
const r3 = r2.distinct(2);
const r4 = r3.aggregateByKey(
  0,
  (a, b) => (a + b) % 1000,
  (a, b) => (a + b) % 1000,
);
const r7 = r4.groupByKey(2);
const r8 = r7.mapValues((vs) => vs.reduce((a, b) => a + b, 0) % 1000);
const r9 = r8.cogroup(r8, 2);
const r10 = r9.mapValues(([as, bs]) => (as.length * 10 + bs.length) % 1000);
const r11 = r10.repartition(2);

const result = await r11.collect();
console.log(result);
