// Word count and join through the bridge, against Scala Spark on the same master, both after start-up.
import path from "node:path";
import { fileURLToPath } from "node:url";
import { startCluster } from "../spark/support/cluster.mjs";
import { compileScala } from "../spark/support/scala.mjs";
import { inputFor } from "./data.mjs";
import { measure, medianOf, printTable, stagelight } from "./measure.mjs";
import { checkAnswers } from "./systems.mjs";

const JOBS = ["wordcount", "join"];
const ROUNDS = 3;
const MOST_RATIO = 1.5;
const SETTINGS = {
  "spark.executor.memory": "2g",
  // No task starts until both executors are up.
  "spark.cores.max": "2",
  "spark.scheduler.minRegisteredResourcesRatio": "1",
  "spark.driver.host": "127.0.0.1",
};
const SCALA_SETTINGS = {
  ...SETTINGS,
  "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
  "spark.executor.extraJavaOptions": "-XX:+UseParallelGC",
  "spark.ui.enabled": "false",
};

const round = [];
for (const job of JOBS) round.push(job, await inputFor(job));
const runs = Array(ROUNDS).fill(round).flat();

const cluster = await startCluster();
try {
  const scala = await resultsOf(scalaCommand());
  const bridge = await resultsOf(
    stagelight("studies/on-cluster.ts", ["--master", cluster.url], JSON.stringify(SETTINGS), ...runs),
  );
  printTable(
    `On a standalone master with two workers; first and median of ${ROUNDS}; the ratios should be at most ${MOST_RATIO}`,
    Object.fromEntries(JOBS.map((job) => [job, compare(job, bridge(job), scala(job))])),
  );
} finally {
  await cluster.stop();
}

function scalaCommand() {
  const sources = ["SparkJobs", "OnCluster"].map((name) =>
    fileURLToPath(new URL(`peers/${name}.scala`, import.meta.url)),
  );
  return [
    path.join(process.env.SPARK_HOME, "bin/spark-submit"),
    ...["--master", cluster.url, "--class", "OnCluster"],
    ...Object.entries(SCALA_SETTINGS).flatMap(([name, value]) => ["--conf", `${name}=${value}`]),
    compileScala(path.join(cluster.folder, "jobs.jar"), ...sources),
    ...runs,
  ];
}

async function resultsOf(command) {
  const { stdout } = await measure(command, { env: { SPARK_LOCAL_IP: "127.0.0.1" } });
  const results = stdout.split("\n").map((line) => JSON.parse(line));
  return (job) => results.filter((result) => result.job === job);
}

function compare(job, bridge, scala) {
  checkAnswers(job, { bridge, scala });
  return {
    "first bridge s": bridge[0].seconds,
    "first scala s": scala[0].seconds,
    "first ratio": bridge[0].seconds / scala[0].seconds,
    "bridge s": medianOf(bridge),
    "scala s": medianOf(scala),
    ratio: medianOf(bridge) / medianOf(scala),
  };
}
