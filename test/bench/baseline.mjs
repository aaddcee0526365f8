// The six jobs on this build, and on the built checkout or unpacked package in BASELINE.
import { cpSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { inTurn, median, medianOf, printTable } from "./measure.mjs";
import { checkAnswers, JOBS, OUT, run, WORK } from "./systems.mjs";

const ROUNDS = 12;
const builds = { baseline: process.env.BASELINE, current: fileURLToPath(new URL("../..", import.meta.url)) };
if (!builds.baseline) throw new Error("Set BASELINE to the folder of the build to compare with.");

// Inside this checkout, a job would import its library, whichever command ran it.
const jobs = path.join(WORK, "jobs");
cpSync(new URL("jobs", import.meta.url), jobs, { recursive: true });

const rows = {};
for (const job of JOBS) {
  const on = (build) => () => {
    const command = [
      process.execPath,
      path.join(build, "dist/cli/main.cjs"),
      "run",
      path.join(jobs, `${job}.ts`),
    ];
    return run(job, 1, (data) => [...command, "--", data, OUT]);
  };
  const results = await inTurn(ROUNDS, { baseline: on(builds.baseline), current: on(builds.current) });
  checkAnswers(job, results);
  const { baseline, current } = results;
  rows[job] = {
    "baseline s": medianOf(baseline),
    "current s": medianOf(current),
    "current / baseline": median(current.map(({ seconds }, round) => seconds / baseline[round].seconds)),
  };
}
printTable(`Six jobs beside ${builds.baseline}; median of ${ROUNDS}`, rows);
