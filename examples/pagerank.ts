// Ranks pages by the links to them. The links are partitioned once and
// cached, and the ranks keep that partitioner, so the join is narrow in
// every round.
import { Context, HashPartitioner } from "stagelight";

const ROUNDS = 10;
const DAMPING = 0.85;

function share([targets, rank]: [string[], number]): [string, number][] {
  return targets.map((target) => [target, rank / targets.length]);
}

const sc = new Context();
const byPage = new HashPartitioner(4);

const links = sc
  .textFile(`${import.meta.dirname}/data/links.txt`, 4)
  .map((line) => line.split(" ") as [string, string])
  .groupByKey(byPage)
  .cache();

let ranks = links.mapValues(() => 1);
for (let round = 0; round < ROUNDS; round++) {
  ranks = links
    .join(ranks)
    .values()
    .flatMap(share)
    .reduceByKey((a, b) => a + b, byPage)
    .mapValues((sum) => 1 - DAMPING + DAMPING * sum);
}

for (const [page, rank] of await ranks.top(5, ([, rank]) => rank)) {
  console.log(rank.toFixed(3), page);
}
