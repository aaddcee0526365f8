// Runs the benchmarks, one after another: npm run bench [-- name…]. Run nothing else meanwhile.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const EVERYDAY = [
  "start-up",
  "jobs",
  "tables",
  "shapes",
  "iteration",
  "watching",
  "reruns",
  "analyser",
  "panel",
];
/** These need SPARK_HOME, and `scale` also 15 GB of disk. */
const WITH_SPARK = ["scale", "spark"];
/** This needs stagelight.vsix and an editor, so it runs only by name. */
const IN_THE_EDITOR = ["editor"];

/** This needs MinIO's server in MINIO, so it too runs only by name. */
const WITH_MINIO = ["s3"];

/** This needs another build in BASELINE. */
const WITH_BASELINE = ["baseline"];

const all = [...EVERYDAY, ...WITH_SPARK, ...IN_THE_EDITOR, ...WITH_MINIO, ...WITH_BASELINE];
const unnamed = process.env.SPARK_HOME ? [...EVERYDAY, ...WITH_SPARK] : EVERYDAY;
const named = process.argv.slice(2);
const unknown = named.find((name) => !all.includes(name));
if (unknown) throw new Error(`There is no benchmark ${unknown}. There are: ${all.join(", ")}.`);
if (!process.env.SPARK_HOME)
  console.log(`SPARK_HOME is not set, so Spark is left out, with ${WITH_SPARK.join(" and ")}.`);

for (const name of named.length > 0 ? named : unnamed) {
  // Some build their input with the tests' TypeScript.
  const script = fileURLToPath(new URL(`${name}.mjs`, import.meta.url));
  execFileSync(process.execPath, ["--import=tsx", script], { stdio: "inherit" });
}
