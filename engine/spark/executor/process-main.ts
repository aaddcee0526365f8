// The main thread of a worker's process. Tasks run on a second thread, as they do on one machine, and this
// one stays free to end the process when its executor dies during a callback that never returns.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { SHARE_ENV, Worker } from "node:worker_threads";
import { OPTIONS_VARIABLE, type WorkerOptions } from "../protocol";
import { send } from "./link";
import type { ProcessNotice, ThreadSetup } from "./thread-main";

const YOUNG_GENERATION_MB = 96;
const STACK_MB = 64;
const WATCH_INTERVAL_MS = 250;

const [codeRoot, scratch] = process.argv.slice(2) as [string, string];
const { heapBytes, args } = JSON.parse(process.env[OPTIONS_VARIABLE]!) as WorkerOptions;
const heapMegabytes = Math.ceil(heapBytes / 2 ** 20);
const executor = process.ppid;
const children = new Set<number>();

// Of all that the engine needs, this came last.
if (!("getBuiltinModule" in process)) {
  fail(`An executor has Node ${(process as NodeJS.Process).version}, but needs 20.19 or later.`, true);
}

new Worker(join(__dirname, "spark-thread.cjs"), {
  workerData: { codeRoot, scratch } satisfies ThreadSetup,
  argv: [...args],
  env: SHARE_ENV,
  resourceLimits: {
    maxYoungGenerationSizeMb: YOUNG_GENERATION_MB,
    maxOldGenerationSizeMb: heapMegabytes,
    stackSizeMb: STACK_MB,
  },
})
  .on("message", ({ pid, isRunning }: ProcessNotice) =>
    isRunning ? children.add(pid) : children.delete(pid),
  )
  .on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "ERR_WORKER_OUT_OF_MEMORY") return console.error(error);
    fail(
      `A task ran out of its ${heapMegabytes} MB of heap. A callback may be holding a whole partition; ` +
        `use more partitions, keep less, or raise the memory option, which the heap grows with.`,
      false,
    );
  })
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
