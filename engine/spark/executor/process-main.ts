// This file is the main thread of a worker's process. Tasks run on a second thread, as they do on one machine, and this
// one stays free to end the process when its executor dies during a callback that never returns.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { SHARE_ENV, Worker } from "node:worker_threads";
import { OPTIONS_VARIABLE, type WorkerOptions } from "../protocol";
import { send } from "./link";
import type { Notice, ThreadSetup } from "./thread-main";

const WATCH_INTERVAL_MS = 250;

const [codeRoot, scratch] = process.argv.slice(2) as [string, string];
const { limits, outOfHeap } = JSON.parse(process.env[OPTIONS_VARIABLE]!) as WorkerOptions;
const executor = process.ppid;
const children = new Set<number>();

// This file loads none of the engine, so that any Node gets this far. Of all that the engine needs, this came last.
if (!("getBuiltinModule" in process)) {
  fail(`An executor has Node ${(process as NodeJS.Process).version}, but needs 20.19 or later.`, true);
}

new Worker(join(__dirname, "spark-thread.cjs"), {
  workerData: { codeRoot, scratch } satisfies ThreadSetup,
  env: SHARE_ENV,
  resourceLimits: limits,
})
  .on("message", (notice: Notice) => {
    if (notice.type === "dying") end();
    else if (notice.isRunning) children.add(notice.pid);
    else children.delete(notice.pid);
  })
  .on("error", (error: NodeJS.ErrnoException) =>
    error.code === "ERR_WORKER_OUT_OF_MEMORY" ? fail(outOfHeap, false) : console.error(error),
  )
  .on("exit", end);

setInterval(() => process.ppid !== executor && end(), WATCH_INTERVAL_MS);

function fail(message: string, isPermanent: boolean): void {
  send({ type: "end", failure: { message, isPermanent }, isLast: true });
  end();
}

/** `process.exit` would wait for a thread that is blocked on the pipe. */
function end(): void {
  try {
    for (const pid of children) kill(pid);
    rmSync(scratch, { recursive: true, force: true });
  } finally {
    kill(process.pid);
  }
}

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has just ended by itself.
  }
}
