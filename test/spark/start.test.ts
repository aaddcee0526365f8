// What a user is told when something that Spark needs is missing.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import path from "node:path";
import { Context } from "stagelight";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { errorOf, temporaryFolder } from "../engine/rdd/support";
import { preamble, sparkProject } from "./support/program";
import { cluster, processesWith, SPARK_CONF } from "./support/spark";

afterEach(() => vi.unstubAllEnvs());

/** Why a context does not start. It must leave nothing behind. */
async function refusal(master: string, sparkConf = {}) {
  const tempDir = temporaryFolder();
  const error = await errorOf(
    () => new Context({ master, tempDir, sparkConf: { ...SPARK_CONF, ...sparkConf } }),
  );
  expect([...fs.readdirSync(tempDir), ...processesWith(tempDir)]).toEqual([]);
  return error.message;
}

/** A port that takes connections and says nothing. */
async function silentServer() {
  const server = createServer((socket) => socket.on("error", () => {}).resume()).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { server, url: `spark://127.0.0.1:${server.address().port}` };
}

test.each(["spark-local[0]", "spark://no-port", "mesos://a:1"])("%s is no master", async (master) => {
  expect(await refusal(master)).toContain('"spark://host:port"');
});

test("a setting that Spark would ignore is refused", async () => {
  expect(await refusal(cluster.url, { "executor.memory": "1g" })).toContain("executor.memory");
});

test("without Spark, the error says how to install it", async () => {
  const empty = temporaryFolder();
  vi.stubEnv("SPARK_HOME", empty);
  expect(await refusal("spark-local[1]")).toContain(`SPARK_HOME is ${empty}, but there is no Spark there`);
  vi.stubEnv("SPARK_HOME", undefined).stubEnv("PATH", `${empty}:/usr/bin:/bin`);
  expect(await refusal("spark-local[1]")).toMatch(/spark-submit is not on PATH.*pip install pyspark/);
});

test("a Spark that is too old is named", async () => {
  const home = temporaryFolder();
  fs.mkdirSync(`${home}/jars`);
  fs.writeFileSync(`${home}/jars/spark-core_2.12-3.5.1.jar`, "");
  vi.stubEnv("SPARK_HOME", home);
  expect(await refusal("spark-local[1]")).toContain("too old (spark-core_2.12-3.5.1.jar)");
});

test("without Java, the error says so, whether or not the bridge is compiled", async () => {
  // The first compiles the bridge, if no other test has.
  await refusal(cluster.url, { "spark.driver.memory": "lots" });
  vi.stubEnv("JAVA_HOME", temporaryFolder());
  expect(await refusal("spark-local[1]")).toContain("Spark needs Java 17");
  vi.stubEnv("XDG_CACHE_HOME", temporaryFolder());
  expect(await refusal("spark-local[1]")).toContain("Spark needs Java 17");
});

test("a master that is not there is named", async () => {
  const { server, url } = await silentServer();
  await once(server.close(), "close");
  expect(await refusal(url)).toMatch(`The master ${url} does not answer`);
});

test("a silent master is given up on, before Spark's own minute of retries", async () => {
  const { url } = await silentServer();
  const { stagelight } = sparkProject({ "job.ts": preamble() });
  const { code, stderr } = await stagelight("run", "job.ts", "--master", url);
  expect(stderr).toContain(
    `The master ${url} does not answer: it said nothing for 15 seconds.\nCheck that it runs`,
  );
  expect(code).toBe(1);
});

test("a master that has no room for an executor is given up on", async () => {
  const sparkConf = { "spark.executor.memory": "1t", "spark.stagelight.startTimeout": "15" };
  expect(await refusal(cluster.url, sparkConf)).toContain("gave no executor within 15 seconds");
});

test("Spark is found on PATH, a dead standby does no harm, and an executor without Node says so", async () => {
  const { server, url } = await silentServer();
  await once(server.close(), "close");
  const bin = temporaryFolder();
  fs.symlinkSync(path.join(process.env.SPARK_HOME, "bin/spark-submit"), `${bin}/spark-submit`);
  vi.stubEnv("SPARK_HOME", undefined).stubEnv("PATH", `${bin}:${process.env.PATH}`);

  const sc = new Context({
    master: `${url},${new URL(cluster.url).host}`,
    sparkConf: { ...SPARK_CONF, "spark.stagelight.node": "no-such-node", "spark.cores.max": "1" },
  });
  onTestFinished(() => sc.stop());
  expect(sc.defaultParallelism).toBe(1);
  const error = await errorOf(() => sc.range(1).count());
  expect(error.message).toMatch(
    /cannot run Node as "no-such-node"\. Install Node .* set spark\.stagelight\.node/,
  );
});

test("a job on threads loads nothing of the Spark back end", () => {
  const program = `
    const { Context } = require("./dist/engine/index.cjs");
    new Context().range(3).count().then(() => console.log(Object.keys(require.cache).join()));`;
  const loaded = execFileSync(process.execPath, ["-e", program], { encoding: "utf8" }).trim().split(",");
  const names = loaded.map((file) => path.basename(file));
  expect(names).toContain("core.cjs");
  expect(names.filter((name) => name.includes("spark"))).toEqual([]);
});
