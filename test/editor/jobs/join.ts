import { Context } from "stagelight";

const sc = new Context();
const totals = sc
  .range(0, 1000, 1, 4)
  .map((n) => [n % 10, n])
  .reduceByKey((a, b) => a + b, 4);
const copies = totals.mapValues((total) => total);
const joined = totals.join(copies);

console.log("joined", await joined.count());
