// What caching and co-partitioning are worth to a job that loops.
import { inputFor } from "./data.mjs";
import { inTurn, measure, medianOf, printTable, stagelight } from "./measure.mjs";
import { checkAnswers, onStagelight } from "./systems.mjs";

/** The points take this much as batches: two million of eleven numbers, one of them whole. */
const POINTS_MEGABYTES = (2_000_000 * (4 + 10 * 8)) / 2 ** 20;

const points = await inputFor("regression");
async function secondsPerRound(flags, ...level) {
  return Number((await measure(stagelight("studies/regression-rounds.ts", flags, points, ...level))).stdout);
}

const [cached, reread] = [await secondsPerRound([], "MEMORY_AND_DISK"), await secondsPerRound([])];
printTable("A round of regression", {
  cached: { seconds: cached },
  "read again from text": { seconds: reread, "x cached": reread / cached },
});

const shrinking = {};
for (const share of [1, 0.75, 0.5, 0.25, 0]) {
  // Half of the budget is the cache's; the extra allows for the last page of each block.
  const flags = ["--memory", `${Math.ceil(2 * 1.04 * share * POINTS_MEGABYTES) + 1}MB`];
  shrinking[`${100 * share}% fits`] = {
    MEMORY_ONLY: await secondsPerRound(flags, "MEMORY_ONLY"),
    MEMORY_AND_DISK: await secondsPerRound(flags, "MEMORY_AND_DISK"),
  };
}
printTable("Seconds for a round, as the cache shrinks", shrinking);

const links = await inputFor("pagerank");
const ranks = await inTurn(3, {
  partitioned: () => onStagelight("pagerank"),
  not: () => measure(stagelight("studies/pagerank-unpartitioned.ts", [], links)),
});
checkAnswers("PageRank", ranks);
printTable("PageRank; median of 3", {
  "co-partitioned": { seconds: medianOf(ranks.partitioned) },
  not: {
    seconds: medianOf(ranks.not),
    "x co-partitioned": medianOf(ranks.not) / medianOf(ranks.partitioned),
  },
});
