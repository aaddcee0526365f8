import { Context } from "stagelight";

const sc = new Context({ master: "local[2]" });
for (const size of [10, 20, 30]) {
  await sc
    .range(0, size, 1, 2)
    .keyBy((n) => n % 3)
    .groupByKey()
    .count();
}
