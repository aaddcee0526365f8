// `stagelight run --master spark-local[N]`, where Spark's driver is its only executor.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { project } from "../client/cli/project";
import { temporaryFolder } from "../engine/rdd/support";
import { preamble, sparkProject } from "./support/program";
import { eventually, nodeWorkers, processesWith } from "./support/spark";

const ON_SPARK = ["--master", "spark-local[2]"];

/** A report without what differs from run to run, or from one back end to the other. */
function essenceOf(report: string) {
  const incidental = ["milliseconds", "context", "findings", "memoryBytes", "diskBytes"];
  return JSON.parse(report, (name, value) => (incidental.includes(name) ? undefined : value));
}

test("the first run compiles the bridge, reports what threads report, and leaves nothing", async () => {
  const checkpoints = temporaryFolder();
  const { folder, cache, temp, read, stagelight } = project({
    "words.txt": "a b a\nc a b\n",
    "job.ts": `${preamble({ "spark.checkpoint.dir": checkpoints })}
      const seen = sc.accumulator(0);
      const words = sc.textFile("words.txt", 2).flatMap((line) => (seen.add(1), line.split(" "))).cache();
      const counts = words.map((word) => [word, 1]).reduceByKey((a, b) => a + b);
      console.log(await counts.sortByKey().collect());
      counts.checkpoint();
      console.log(await counts.count(), await counts.keys().map((word) => word + process.argv[2]).max());`,
  });
  const run = (...flags: string[]) => stagelight("run", "job.ts", ...flags, "--", "!");
  const local = await run("--master", "local[2]", "--report", "local.json");
  expect(local).toMatchObject({ code: 0, stdout: expect.stringContaining("3 c!") });
  expect(await run(...ON_SPARK, "--report", "spark.json")).toEqual(local);

  expect(essenceOf(read("spark.json"))).toEqual(essenceOf(read("local.json")));
  expect(JSON.parse(read("spark.json")).context).toMatchObject({ master: "spark-local[2]", workers: 2 });
  expect(fs.readdirSync(path.join(cache, "stagelight/bridge"))).toEqual([expect.stringMatching(/\.jar$/)]);
  expect(fs.readdirSync(folder).sort()).toEqual(["job.ts", "local.json", "spark.json", "words.txt"]);
  expect([...fs.readdirSync(temp), ...fs.readdirSync(checkpoints), ...processesWith(temp)]).toEqual([]);
});

test("a job is closed to others while it runs, and Ctrl-C leaves nothing of it", async () => {
  const { temp, start } = sparkProject({
    "job.ts": `${preamble({ "spark.hadoop.store.password": "open-sesame", "spark.executorEnv.DB": "open-sesame" })}
      await sc.range(2).foreach(() => {
        console.log("looping");
        for (;;);
      });`,
  });
  // The editor starts a run in this way, and gets its events.
  const job = start(["run", "job.ts", ...ON_SPARK], { stdio: ["ignore", "pipe", "pipe", "ipc"] });
  const events = [];
  job.child.on("message", (batch) => events.push(...batch));
  await job.printed(/looping\nlooping\n/);
  await eventually(() => events.filter(({ type }) => type === "task-started").length === 2);
  const link = events.find(({ type }) => type === "spark-ui").url;
  expect(nodeWorkers(temp)).toHaveLength(2);

  const [driver] = processesWith(`-Djava.io.tmpdir=${temp}`);
  const sockets = execFileSync("ss", ["-Hltnp"], { encoding: "utf8" }).split("\n");
  const addresses = sockets
    .filter((line) => line.includes(`pid=${driver.pid},`))
    .map((line) => line.split(/\s+/)[3]);
  expect(addresses.length).toBeGreaterThan(0);
  for (const address of addresses) expect(address).toMatch(/^(\[::ffff:)?127\.0\.0\.1\b/);
  expect(driver.command).not.toContain("open-sesame");

  const get = async (page: string) =>
    (await fetch(link.replace("/?", `/api/v1/applications${page}?`))).json();
  const [{ id }] = await get("");
  expect(Object.fromEntries((await get(`/${id}/environment`)).sparkProperties)).toMatchObject({
    "spark.authenticate": "true",
    "spark.hadoop.store.password": expect.stringContaining("redacted"),
  });

  job.child.kill("SIGINT");
  expect(await job.ended).toMatchObject({ code: 130 });
  await eventually(() => processesWith(temp).length === 0);
  expect(fs.readdirSync(temp)).toEqual([]);
});

test("a job whose Spark dies fails with the cause", async () => {
  const { temp, stagelight } = sparkProject({
    "job.ts": `${preamble()}
      await sc.range(0, 1, 1, 1).foreach(() => {
        process.kill(process.ppid, "SIGKILL");
        for (;;);
      });`,
  });
  expect(await stagelight("run", "job.ts", ...ON_SPARK)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Spark's driver was ended by SIGKILL"),
  });
  await eventually(() => processesWith(temp).length === 0);
});
