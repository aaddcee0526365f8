// This file starts worker threads. Node takes longer to start one than a small job takes in all, so `stagelight run`
// starts the first before it is needed.
import { SHARE_ENV, Worker } from "node:worker_threads";
import { threadLimits } from "../worker/limits";

/** The launcher and the engine are separate bundles, so they meet on the global object. */
const SPARE = Symbol.for("stagelight.spareWorker");
const sharedGlobal = globalThis as { [SPARE]?: { worker: Worker; file: string; heapBytes: number } };

/** A thread that runs `file`, and does not keep the process alive. */
export function newWorker(file: string, heapBytes: number): Worker {
  const spare = sharedGlobal[SPARE];
  delete sharedGlobal[SPARE];
  if (spare?.file === file && spare.heapBytes === heapBytes) return spare.worker;
  void spare?.worker.terminate();

  const worker = new Worker(file, {
    // The user's code arrives compiled, so the driver's loaders would only slow the start.
    execArgv: [],
    env: SHARE_ENV,
    resourceLimits: threadLimits(heapBytes),
  });
  worker.unref();
  return worker;
}

/** Starts the thread that the next `newWorker` gives, if that asks for the same. */
export function startSpareWorker(file: string, heapBytes: number): void {
  const worker = newWorker(file, heapBytes);
  sharedGlobal[SPARE] = { worker, file, heapBytes };
  worker.once("error", () => delete sharedGlobal[SPARE]);
}
