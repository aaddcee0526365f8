import { writeFileSync } from "node:fs";
import { Context } from "stagelight";

const sc = new Context();
const numbers = sc.range(0, 10).filter((n) => n < 5);
const seen = { args: process.argv.slice(2), greeting: process.env.GREETING, threads: sc.defaultParallelism };

const count = await numbers.count();
writeFileSync("two-actions.json", JSON.stringify({ ...seen, count }));

const sum = await numbers.sum();
writeFileSync("two-actions.json", JSON.stringify({ ...seen, count, sum }));
