import { Context } from "stagelight";

const sc = new Context({ master: "local[2]" });
await sc
  .range(0, 40, 1, 40)
  .keyBy((n) => n)
  .partitionBy(50)
  .count();
