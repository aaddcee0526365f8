// One run of one of the six jobs, on Stagelight or on a peer.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { createReadStream, existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { inputFor } from "./data.mjs";
import { measure, stagelight } from "./measure.mjs";

export const JOBS = ["wordcount", "logs", "pagerank", "sort", "join", "regression"];

export const WORK = path.join(os.tmpdir(), "stagelight-bench");
export const OUT = path.join(WORK, "out");
const peer = (file) => fileURLToPath(new URL(`peers/${file}`, import.meta.url));

export function onStagelight(job, scale = 1, flags = []) {
  return run(job, scale, (data) => stagelight(`jobs/${job}.ts`, flags, data, OUT));
}

export function onPlainNode(job, scale = 1) {
  return run(job, scale, (data) => [
    process.execPath,
    "--max-old-space-size=16000",
    peer("plain.mjs"),
    job,
    data,
    OUT,
  ]);
}

/** Its `seconds` leave out Spark's start-up. */
export async function onSpark(job, scale = 1) {
  const jars = path.join(process.env.SPARK_HOME, "jars", "*");
  const classes = path.join(WORK, "classes");
  if (!existsSync(path.join(classes, "SparkJobs.class"))) {
    mkdirSync(classes, { recursive: true });
    execFileSync("java", [
      "-cp",
      jars,
      "scala.tools.nsc.Main",
      "-usejavacp",
      "-d",
      classes,
      peer("SparkJobs.scala"),
    ]);
  }
  const opened = ["java.lang", "java.lang.invoke", "java.nio", "java.util", "sun.nio.ch"];
  const flags = [
    ...opened.map((name) => `--add-opens=java.base/${name}=ALL-UNNAMED`),
    "-Xmx6g",
    "-XX:+UseParallelGC",
  ];
  const classPath = [jars, classes].join(path.delimiter);
  const result = await run(job, scale, (data) => [
    "java",
    ...flags,
    "-cp",
    classPath,
    "SparkJobs",
    job,
    data,
    OUT,
  ]);
  return { ...result, seconds: Number(/after start-up: (\S+)/.exec(result.stderr)[1]) };
}

/** Throws unless every run gave the same answer. */
export function checkAnswers(name, results) {
  const answers = new Set(
    Object.values(results).flatMap((runs) => runs.map(({ answer, stdout }) => answer ?? stdout)),
  );
  if (answers.size > 1) throw new Error(`The runs of ${name} disagree: ${[...answers].join(", ")}.`);
}

export async function run(job, scale, commandFor) {
  const command = commandFor(await inputFor(job, scale));
  rmSync(OUT, { recursive: true, force: true });
  const result = await measure(command, { watchMemory: true, env: { SPARK_LOCAL_IP: "127.0.0.1" } });
  const answer = existsSync(OUT) ? await digestOfParts() : result.stdout;
  rmSync(OUT, { recursive: true, force: true });
  return { ...result, answer };
}

async function digestOfParts() {
  const hash = createHash("md5");
  for (const part of readdirSync(OUT)
    .filter((name) => name.startsWith("part-"))
    .sort()) {
    for await (const chunk of createReadStream(path.join(OUT, part))) hash.update(chunk);
  }
  return hash.digest("hex");
}
