import { Context } from "stagelight";
import { pairs } from "./pairs";

const sc = new Context();
const r1 = sc.parallelize(pairs(65, 9), 2);
const r2 = sc.parallelize(pairs(41, 1), 6);
const r5 = r1.foldByKey(0, (a, b) => (a + b) % 1000, 6);
let state = r5;
for (let i = 0; i < 2; i++) {
  const r6 = state.join(r5);
  const r7 = r6.mapValues(([a, b]) => ((a ?? 7) + (b ?? 11)) % 1000);
  const r8 = r7.union(r2);
  state = r8;
}

const result = await state.collect();
console.log(result);
