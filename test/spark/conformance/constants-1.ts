import { Context, HashPartitioner } from "stagelight";
import { pairs } from "./pairs";

const PARTS_6 = 2 * 3;
const hash6 = new HashPartitioner(PARTS_6);
const sc = new Context();
const r2 = sc.parallelize(pairs(52, 6), PARTS_6);
const r3 = r2.foldByKey(0, (a, b) => (a + b) % 1000);
const r4 = r3.mapPartitionsWithIndex((_index, records) => records);
const r5 = r4.foldByKey(0, (a, b) => (a + b) % 1000, hash6);
const r7 = r5.sortByKey();
const r8 = r4.aggregateByKey(
  0,
  (a, b) => (a + b) % 1000,
  (a, b) => (a + b) % 1000,
  hash6,
);
const r9 = r8.distinct(PARTS_6);
const r10 = r9.fullOuterJoin(r7, PARTS_6);
const r11 = r10.mapValues(([a, b]) => ((a ?? 7) + (b ?? 11)) % 1000);

const result = await r11.collect();
console.log(result);
