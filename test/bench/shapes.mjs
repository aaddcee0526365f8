// Whether the speed carries over to other keys, values and kinds of job.
import { inTurn, measure, medianOf, printTable, stagelight } from "./measure.mjs";
import { checkAnswers } from "./systems.mjs";

const run = (...args) => measure(stagelight("studies/shapes.ts", [], ...args));

const rows = {};
for (const name of (await run()).stdout.split("\n")) {
  const results = await inTurn(5, {
    stagelight: () => run(name, "stagelight"),
    plain: () => run(name, "plain"),
  });
  checkAnswers(name, results);
  const [ours, plain] = [medianOf(results.stagelight), medianOf(results.plain)];
  rows[name] = { "stagelight s": ours, "plain s": plain, "x plain": plain / ours };
}
printTable("Other shapes of data, 4 million rows; median of 5", rows);
