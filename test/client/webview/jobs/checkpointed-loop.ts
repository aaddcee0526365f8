import { Context } from "stagelight";

const sc = new Context({ master: "local[2]" });
let totals = sc.range(0, 10, 1, 2).keyBy((n) => n);
for (let round = 1; round <= 5; round++) {
  totals = totals.map(([key, n]) => [key, n + 1]).reduceByKey((a, b) => a + b, 2);
  if (round === 3) totals.checkpoint();
  await totals.count();
}
