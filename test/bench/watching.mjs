// What it costs to gather the facts that the editor and --report show.
import os from "node:os";
import path from "node:path";
import { geometricMean, inTurn, printTable } from "./measure.mjs";
import { checkAnswers, JOBS, onStagelight } from "./systems.mjs";

const report = path.join(os.tmpdir(), "stagelight-bench", "report.json");
// The difference is smaller than the noise of a shared machine, which the fastest run suffers least from.
const fastest = (runs) => Math.min(...runs.map((run) => run.seconds));

const rows = {};
for (const job of JOBS) {
  const results = await inTurn(5, {
    plain: () => onStagelight(job),
    watched: () => onStagelight(job, 1, ["--report", report]),
  });
  checkAnswers(job, results);
  const [plain, watched] = [fastest(results.plain), fastest(results.watched)];
  rows[job] = { "plain s": plain, "watched s": watched, ratio: watched / plain };
}
const ratio = geometricMean(Object.values(rows).map((row) => row.ratio));
printTable("Gathering facts; fastest of 5", { ...rows, "geometric mean": { ratio } });
