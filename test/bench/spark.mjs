// Word count and join through the bridge, against Scala Spark on the same master, both after start-up.
// Usage: node test/bench/spark.mjs [wordcount | join]
import path from "node:path";
import { startCluster } from "../spark/support/cluster.mjs";
import { compileScala } from "../spark/support/scala.mjs";
import { inputFor } from "./data.mjs";
import { measure, medianOf, printTable, stagelight } from "./measure.mjs";
import { checkAnswers } from "./systems.mjs";

const JOBS = process.argv[2] ? [process.argv[2]] : ["wordcount", "join"];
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

const cluster = await startCluster();
try {
  const sources = ["SparkJobs", "OnCluster"].map((name) =>
    path.join(import.meta.dirname, `peers/${name}.scala`),
  );
  const jar = compileScala(path.join(cluster.folder, "jobs.jar"), ...sources);
  const rows = {};
  for (const job of JOBS) {
    const args = [job, await inputFor(job), String(ROUNDS)];
    const flags = ["--master", cluster.url];
    const bridge = await runsOf(
      stagelight("studies/on-cluster.ts", flags, ...args, JSON.stringify(SETTINGS)),
    );
    const scala = await runsOf([
      path.join(process.env.SPARK_HOME, "bin/spark-submit"),
      ...Object.entries(SCALA_SETTINGS).flatMap(([name, value]) => ["--conf", `${name}=${value}`]),
      ...[...flags, "--class", "OnCluster", jar, ...args],
    ]);
    checkAnswers(job, { bridge, scala });
    rows[job] = compare(bridge, scala);
  }
  printTable(
    `Two workers on loopback; first run and median of ${ROUNDS}; the target is at most ${MOST_RATIO}`,
    rows,
  );
} finally {
  await cluster.stop();
}

async function runsOf(command) {
  const { stdout } = await measure(command, { env: { SPARK_LOCAL_IP: "127.0.0.1" } });
  return stdout.split("\n").map((line) => JSON.parse(line));
}

function compare(bridge, scala) {
  return {
    "first bridge s": bridge[0].seconds,
    "first scala s": scala[0].seconds,
    "first ratio": bridge[0].seconds / scala[0].seconds,
    "bridge s": medianOf(bridge),
    "scala s": medianOf(scala),
    ratio: medianOf(bridge) / medianOf(scala),
  };
}
