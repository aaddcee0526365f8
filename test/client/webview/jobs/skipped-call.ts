import { Context } from "stagelight";

const sc = new Context({ master: "local[2]" });
async function tally(rdd) {
  const counts = rdd.map((n) => [n % 3, 1]).reduceByKey((a, b) => a + b);
  await counts.collect();
}
const all = sc.range(0, 1000, 1, 4);
const evens = all.filter((n) => n % 2 === 0);
const tens = all.filter((n) => n % 10 === 0);
if (process.argv.includes("--all")) await tally(all);
await tally(evens);
await tally(tens);
