import { Context } from "stagelight";

const sc = new Context({ master: "local[2]" });
const logs = sc.parallelize(["info", "info", "warn", "info", "warn", "error"], 2).keyBy((level) => level);
const errors = logs.filter(([level]) => level === "error");
const spread = sc.range(0, 60, 1, Number("2")).repartition(6);
const levels = logs.groupByKey(2);
await levels.count();
await spread.count();
await errors.count();
