// What it costs to gather the facts that the editor and --report show. That is less than a shared machine's
// speed drifts from one run to the next, so the two runs go side by side and their CPU time is compared.
import { mkdtempSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { inputFor } from "./data.mjs";
import { geometricMean, measure, median, printTable, stagelight } from "./measure.mjs";
import { JOBS } from "./systems.mjs";

const ROUNDS = 3;

const rows = {};
for (const job of JOBS) {
  const data = await inputFor(job);
  const ratios = [];
  for (let round = 0; round < ROUNDS; round++) {
    const [plain, watched] = await Promise.all([cpuSeconds(job, data, false), cpuSeconds(job, data, true)]);
    ratios.push(watched / plain);
  }
  rows[job] = { ratio: median(ratios) };
}
const ratio = geometricMean(Object.values(rows).map((row) => row.ratio));
printTable(`CPU time with --report over that without; median of ${ROUNDS}`, {
  ...rows,
  "geometric mean": { ratio },
});

async function cpuSeconds(job, data, isWatched) {
  const folder = mkdtempSync(path.join(os.tmpdir(), "stagelight-watching-"));
  const flags = isWatched ? ["--report", path.join(folder, "report.json")] : [];
  const command = stagelight(`jobs/${job}.ts`, flags, data, path.join(folder, "out"));
  const { stdout } = await measure(["sh", "-c", '"$@" && times', "sh", ...command]);
  rmSync(folder, { recursive: true });
  // The last line of `times` has the user and system time of the shell's children, as in 0m4.83s.
  const times = [...stdout.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
  return times.reduce((sum, [, minutes, seconds]) => sum + 60 * minutes + Number(seconds), 0);
}
