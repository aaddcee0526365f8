import { Context, taskContext } from "stagelight";

const sc = new Context();
const flaky = sc.range(0, 1000, 1, 4).keyBy((n) => {
  if (n === 300 && taskContext().attempt === 0) throw new Error("Not this time.");
  return n % 10;
});
const sums = flaky.reduceByKey((a, b) => a + b, 2);

await sums.count();
await sums.collect();
