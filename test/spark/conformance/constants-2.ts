import { Context } from "stagelight";
import { pairs } from "./pairs";

const PARTS_2 = 2 * 1;
const sc = new Context();
const r2 = sc.parallelize(pairs(64, 4), PARTS_2);
const r3 = r2.cogroup(r2);
const r4 = r3.mapValues(([as, bs]) => (as.length * 10 + bs.length) % 1000);
const r5 = r4.coalesce(PARTS_2, true);
const r6 = r5.map(([k, v]) => [k, (v + 2) % 1000]);
const r7 = r6.mapPartitions((records) => records, true);
const r8 = r7.coalesce(PARTS_2);

const result = await r8.collect();
console.log(result);
