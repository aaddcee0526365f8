import { Context, HashPartitioner } from "stagelight";
import { pairs } from "./pairs";

const sc = new Context();
const r0 = sc.parallelize(pairs(42, 8), 2);
const r1 = sc.parallelize(pairs(53, 2), 2);
const r2 = r0.partitionBy(new HashPartitioner(1));
const r11 = r2
  .mapValues((v) => (v + 1) % 1000)
  .union(r1)
  .combineByKey(
    (v) => v,
    (a, b) => (a + b) % 1000,
    (a, b) => (a + b) % 1000,
    new HashPartitioner(2),
  )
  .rightOuterJoin(r2, new HashPartitioner(2))
  .mapValues(([a, b]) => ((a ?? 7) + (b ?? 11)) % 1000)
  .flatMapValues((v) => [v, (v + 5) % 1000])
  .partitionBy(new HashPartitioner(2))
  .keys()
  .map((k) => [k, 1]);

const result = await r11.collect();
console.log(result);
