import { Context, HashPartitioner, type RDD } from "stagelight";
import { pairs } from "./pairs";

function step3(a: RDD<[number, number]>, b: RDD<[number, number]>) {
  return a.zipPartitions(b, (left, right) => [...left, ...right]);
}
function step4(a: RDD<[number, number]>) {
  return a.mapPartitions((records) => records, true);
}
function step5(a: RDD<[number, number]>) {
  return a.sortBy(([k, v]) => k * 1000 + v);
}
function step6(a: RDD<[number, number]>, b: RDD<[number, number]>) {
  return a.union(b);
}
function step9(a: RDD<[number, number]>) {
  return a.partitionBy(new HashPartitioner(4));
}
function step10(a: RDD<[number, number]>, b: RDD<[number, number]>) {
  return a.cogroup(b, new HashPartitioner(4));
}
function step11(a: RDD<[number, [number[], number[]]]>) {
  return a.mapValues(([as, bs]) => (as.length * 10 + bs.length) % 1000);
}

const sc = new Context();
const r1 = sc.parallelize(pairs(66, 7), 4);
const r2 = sc.parallelize(pairs(59, 5), 4);
const r3 = step3(r2, r1);
const r4 = step4(r3);
const r5 = step5(r4);
const r6 = step6(r3, r5);
const r9 = step9(r6);
const r10 = step10(r5, r9);
const r11 = step11(r10);

const result = await r11.collect();
console.log(result);
