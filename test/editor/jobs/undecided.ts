import { Context } from "stagelight";

const sc = new Context();
const wanted = Number(process.env.PARTITIONS ?? 3);
const totals = sc
  .range(0, 100, 1, 2)
  .map((n) => [n % 7, n])
  .partitionBy(3)
  .reduceByKey((a, b) => a + b, wanted);

await totals.collect();
