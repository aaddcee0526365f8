// Six jobs on Stagelight, on one thread of plain Node, and on Scala Spark.
import { geometricMean, inTurn, median, medianOf, printTable } from "./measure.mjs";
import { checkAnswers, JOBS, onPlainNode, onSpark, onStagelight } from "./systems.mjs";

const peers = { plain: onPlainNode, ...(process.env.SPARK_HOME && { spark: onSpark }) };
const rows = {};
for (const job of JOBS) {
  const systems = Object.entries({ stagelight: onStagelight, ...peers });
  const results = await inTurn(3, Object.fromEntries(systems.map(([name, run]) => [name, () => run(job)])));
  checkAnswers(job, results);
  const row = (rows[job] = {});
  for (const [name, runs] of Object.entries(results)) {
    row[`${name} s`] = medianOf(runs);
    row[`${name} MB`] = medianOf(runs, "megabytes");
    const ratios = runs.map(({ seconds }, round) => seconds / results.stagelight[round].seconds);
    if (name in peers) row[`x ${name}`] = median(ratios);
  }
}
const ratios = Object.keys(peers).map((name) => `x ${name}`);
const means = ratios.map((ratio) => [ratio, geometricMean(Object.values(rows).map((row) => row[ratio]))]);
printTable("Six jobs; median of 3", { ...rows, "geometric mean": Object.fromEntries(means) });
