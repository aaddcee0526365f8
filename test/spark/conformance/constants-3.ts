import { Context, HashPartitioner } from "stagelight";
import { pairs } from "./pairs";

const PARTS_3 = 3;
const hash3 = new HashPartitioner(PARTS_3);
const sc = new Context();
const r2 = sc.parallelize(pairs(44, 1), PARTS_3);
const r3 = r2.reduceByKey((a, b) => (a + b) % 1000);
const r4 = r3.partitionBy(hash3);
const r5 = r4.subtractByKey(r4, hash3);
const r6 = r5.foldByKey(0, (a, b) => (a + b) % 1000, PARTS_3);
const r7 = r6.fullOuterJoin(r4);
const r8 = r7.mapValues(([a, b]) => ((a ?? 7) + (b ?? 11)) % 1000);

const result = await r8.collect();
console.log(result);
