// A standalone master with two workers of one core each, on free loopback ports. The benchmark uses it too.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

/** Two names for this machine, so that Spark takes the workers for two hosts and fetches shuffles between them. */
export const HOSTS = ["127.0.0.1", "localhost"];

/** Ends the daemon when its input does, which also happens if whoever started it is killed. */
const UNTIL_INPUT_ENDS =
  'exec 3<&0; "$@" & daemon=$!; (read -r _ <&3; kill $daemon) >/dev/null 2>&1 & wait $daemon';
const FREE_PORTS = ["--port", "0", "--webui-port", "0"];
/** Daemons do little, so they need no optimising compiler and no threads for garbage. */
const DAEMON_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

/** `settings` go to the master and the workers. */
export async function startCluster(settings = {}) {
  const { SPARK_HOME, PATH, HOME, JAVA_HOME } = process.env;
  if (!SPARK_HOME) throw new Error("Set SPARK_HOME to a Spark 4. `pip install pyspark` installs one.");
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "stagelight-cluster-")));
  const daemons = [];
  const lines = Object.entries({ "spark.master.rest.enabled": false, ...settings }).map((pair) =>
    pair.join(" "),
  );
  fs.writeFileSync(path.join(folder, "spark-defaults.conf"), lines.join("\n"));

  function start(name, host, args, readyLine) {
    const command = [path.join(SPARK_HOME, "bin/spark-class"), name, "--host", host, ...FREE_PORTS, ...args];
    // Executors inherit this, and so none of the driver's own variables.
    const env = {
      ...{ SPARK_HOME, PATH, HOME, JAVA_HOME },
      SPARK_LOCAL_IP: "127.0.0.1",
      SPARK_CONF_DIR: folder,
      SPARK_LOCAL_DIRS: folder,
      SPARK_DAEMON_JAVA_OPTS: DAEMON_OPTIONS,
    };
    const child = spawn("/bin/sh", ["-c", UNTIL_INPUT_ENDS, "sh", ...command], { cwd: folder, env });
    daemons.push({ child, closed: once(child, "close") });
    return awaitLine(child, readyLine);
  }

  async function stop() {
    for (const { child } of daemons) child.stdin.end();
    await Promise.all(daemons.map(({ closed }) => closed));
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }

  try {
    const [, url] = await start(
      "org.apache.spark.deploy.master.Master",
      HOSTS[0],
      [],
      /Starting Spark master at (\S+)[^]*elected leader/,
    );
    await Promise.all(
      HOSTS.map((host) =>
        start(
          "org.apache.spark.deploy.worker.Worker",
          host,
          ["--cores", "1", "--memory", "2g", "--work-dir", path.join(folder, host), url],
          /Successfully registered with master/,
        ),
      ),
    );
    return { url, folder, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

function awaitLine(child, pattern) {
  return new Promise((resolve, reject) => {
    let log = "";
    const read = (text) => {
      if (log === undefined) return;
      const match = pattern.exec((log += text));
      if (!match) return;
      log = undefined;
      resolve(match);
    };
    for (const output of [child.stdout, child.stderr]) output.setEncoding("utf8").on("data", read);
    child.on("close", () => reject(new Error(`A Spark daemon ended:\n${log}`)));
  });
}
