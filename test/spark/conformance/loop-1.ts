import { Context, HashPartitioner } from "stagelight";
import { pairs } from "./pairs";

const sc = new Context();
const r1 = sc.parallelize(pairs(61, 5), 6);
const r2 = r1.combineByKey(
  (v) => v,
  (a, b) => (a + b) % 1000,
  (a, b) => (a + b) % 1000,
  new HashPartitioner(6),
);
const r3 = r2.foldByKey(0, (a, b) => (a + b) % 1000, new HashPartitioner(6));
let state = r1;
for (let i = 0; i < 2; i++) {
  const r4 = state.reduceByKey((a, b) => (a + b) % 1000, 6);
  const r5 = r4.foldByKey(0, (a, b) => (a + b) % 1000);
  const r6 = r5.cogroup(r3);
  const r7 = r6.mapValues(([as, bs]) => (as.length * 10 + bs.length) % 1000);
  state = r7;
}

const result = await state.collect();
console.log(result);
