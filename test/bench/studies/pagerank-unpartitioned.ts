// The PageRank job, except that `map` loses the links' partitioner, so that every round shuffles them again.
import { Context } from "stagelight";

const data = process.argv[2];
const sc = new Context({ master: "local[2]" });

const links = sc
  .textFile(`${data}/links.txt`)
  .map((line) => line.split(" "))
  .map(([from, to]) => [Number(from), Number(to)])
  .groupByKey(4)
  .map(([from, targets]) => [from, targets])
  .cache();

let ranks = links.mapValues(() => 1);
for (let round = 0; round < 10; round++) {
  ranks = links
    .join(ranks)
    .flatMap(([, [targets, rank]]) => targets.map((to): [number, number] => [to, rank / targets.length]))
    .reduceByKey((a, b) => a + b, 4)
    .map(([page, sum]) => [page, 0.15 + 0.85 * sum]);
}

console.log(Math.round(await ranks.map(([, rank]) => rank * rank).sum()));
