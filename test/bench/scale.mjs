// Ten times the input, in a fixed memory budget.
import { printTable } from "./measure.mjs";
import { checkAnswers, onSpark, onStagelight } from "./systems.mjs";

const FLAGS = ["--memory", "512MB"];
const rows = {};
for (const job of ["wordcount", "sort", "join"]) {
  const small = await onStagelight(job, 1, FLAGS);
  const [large, spark] = [await onStagelight(job, 10, FLAGS), await onSpark(job, 10)];
  checkAnswers(job, { stagelight: [large], spark: [spark] });
  rows[job] = {
    "1x s": small.seconds,
    "10x s": large.seconds,
    growth: large.seconds / small.seconds,
    "10x MB": large.megabytes,
    "spark s": spark.seconds,
    "spark MB": spark.megabytes,
    "x spark": spark.seconds / large.seconds,
  };
}
printTable(`Ten times the input, with ${FLAGS.join(" ")}; one run`, rows);
