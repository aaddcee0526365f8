import { Context, type RDD } from "stagelight";
import { pairs } from "./pairs";

function step3(a: RDD<[number, number]>, b: RDD<[number, number]>) {
  return a.zipPartitions(b, (left, right) => [...left, ...right]);
}
function step4(a: RDD<[number, number]>) {
  return a.filter(([k, v]) => (k + v) % 7 !== 0);
}
function step5(a: RDD<[number, number]>, b: RDD<[number, number]>) {
  return a.zipPartitions(b, (left, right) => [...left, ...right]);
}
function step6(a: RDD<[number, number]>) {
  return a.groupByKey(4);
}
function step7(a: RDD<[number, number[]]>) {
  return a.mapValues((vs) => vs.reduce((a, b) => a + b, 0) % 1000);
}
function step8(a: RDD<[number, number]>) {
  return a.aggregateByKey(
    0,
    (a, b) => (a + b) % 1000,
    (a, b) => (a + b) % 1000,
  );
}

const sc = new Context();
const r2 = sc.parallelize(pairs(48, 4), 4);
const r3 = step3(r2, r2);
const r4 = step4(r3);
const r5 = step5(r4, r3);
const r6 = step6(r5);
const r7 = step7(r6);
const r8 = step8(r7);

const result = await r8.collect();
console.log(result);
