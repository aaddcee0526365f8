// Six jobs on CSV, JSON and Parquet files, beside DuckDB: tables.mjs [--scale 10] [--memory 512MB] [--rounds 1]
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { geometricMean, inTurn, measure, median, medianOf, printTable, stagelight } from "./measure.mjs";
import { checkAnswers } from "./systems.mjs";

const { scale, memory, rounds } = parseArgs({
  options: {
    scale: { type: "string", default: "1" },
    memory: { type: "string" },
    rounds: { type: "string", default: "7" },
  },
}).values;
const [DATA, OUT] = [`tables-${scale}`, "out"].map((name) =>
  path.join(os.tmpdir(), "stagelight-bench", name),
);
const own = (file) => fileURLToPath(new URL(file, import.meta.url));
const duckdb = (name, data = DATA) => [
  process.execPath,
  own("peers/duckdb.mjs"),
  own(`tables/${name}.sql`),
  data,
  OUT,
  scale,
];

if (!existsSync(DATA)) {
  const unfinished = `${DATA}.${process.pid}`;
  mkdirSync(unfinished, { recursive: true });
  await measure(duckdb("data", unfinished));
  renameSync(unfinished, DATA);
}

/** The answer of a job that saves is what DuckDB finds in its output. */
async function run(job, command) {
  rmSync(OUT, { recursive: true, force: true });
  // Sampling would miss the peak of a short run, and add to its time.
  const result = await measure(["/usr/bin/time", "--format=%M", ...command]);
  const megabytes = Number(result.stderr.trim().split("\n").at(-1)) / 1024;
  const answer = existsSync(OUT) ? (await measure(duckdb(`${job}.check`))).stdout : result.stdout;
  rmSync(OUT, { recursive: true, force: true });
  return { ...result, megabytes, answer };
}

const rows = {};
for (const job of readdirSync(own("tables")).flatMap((file) => /^(\w+-[\w-]+)\.ts$/.exec(file)?.[1] ?? [])) {
  const results = await inTurn(Number(rounds), {
    stagelight: () => run(job, stagelight(`tables/${job}.ts`, memory ? ["--memory", memory] : [], DATA, OUT)),
    duckdb: () => run(job, duckdb(job)),
  });
  checkAnswers(job, results);
  const row = (rows[job] = {});
  for (const [name, runs] of Object.entries(results)) {
    row[`${name} s`] = medianOf(runs);
    row[`${name} MB`] = medianOf(runs, "megabytes");
  }
  row["time ratio"] = median(
    results.stagelight.map(({ seconds }, at) => seconds / results.duckdb[at].seconds),
  );
}
const mean = geometricMean(Object.values(rows).map((row) => row["time ratio"]));
printTable(`Tables, as a multiple of DuckDB's time; median of ${rounds}`, {
  ...rows,
  "geometric mean": { "time ratio": mean },
});
