// What a worker thread does, from start to end.
import { parentPort, workerData } from "node:worker_threads";
import type { Library } from "../closure/contract";
import { StagelightError } from "../errors";
import { closeOpenValues, hasOpenValues } from "../shared/per-worker";
import { TaskRunner } from "../task/runner";
import type { FromWorker, ToWorker, WorkerSetup } from "./messages";
import { PagePool } from "./page-pool";
import { ThreadHost } from "./thread-host";

/** A task that prints faster than the driver can write waits once it is this far ahead. */
const MOST_UNPRINTED_BYTES = 256 * 1024;

export function serveTasks(library: Library): void {
  const port = parentPort!;
  const { pages, unprinted } = workerData as WorkerSetup;
  const pool = new PagePool(pages);
  const runner = new TaskRunner(library);
  const send = (message: FromWorker, transfer: ArrayBuffer[] = []): void =>
    port.postMessage(message, transfer);
  printThrough(send, unprinted);

  async function handle(message: ToWorker): Promise<void> {
    if (message.type === "close") {
      const failed = (error: unknown): FromWorker => ({
        type: "closed",
        error: runner.failureOf(error).error,
      });
      return send(await closeOpenValues().then((): FromWorker => ({ type: "closed" }), failed));
    }
    if (message.delivery) runner.receive(message.delivery);
    const host = new ThreadHost(message.task, pool, (pid, isRunning) =>
      send({ type: "process", pid, isRunning }),
    );
    const end = host.end(await runner.run(message.task, host));
    const results = end.type === "succeeded" && Array.isArray(end.output) ? end.output : [];
    send(
      { type: "ended", end, hasOpenValues: hasOpenValues() },
      results.map((batch) => batch.buffer as ArrayBuffer),
    );
  }

  port.on("message", (message: ToWorker) => void handle(message));
  // The driver keeps the first reason that it hears.
  process.on("uncaughtExceptionMonitor", (error) =>
    send({ type: "dying", failure: runner.failureOf(error) }),
  );
  process.on("exit", (code) => {
    const error = new StagelightError(`A callback ended its worker thread with process.exit(${code}).`);
    send({ type: "dying", failure: runner.failureOf(error) });
  });
}

/** Node's own forwarding may lag behind a task's result, or lose output; on the same port it cannot. */
function printThrough(send: (message: FromWorker) => void, unprinted: Int32Array): void {
  for (const stream of ["stdout", "stderr"] as const) {
    process[stream]._writev = (chunks: { chunk: string | Buffer; encoding: BufferEncoding }[], done) => {
      for (const { chunk, encoding } of chunks) {
        // A copy, because a small Buffer is a view of a pool, all of which would be sent.
        const bytes = new Uint8Array(typeof chunk === "string" ? Buffer.from(chunk, encoding) : chunk);
        Atomics.add(unprinted, 0, bytes.length);
        send({ type: "print", stream, bytes });
      }
      for (let behind; (behind = Atomics.load(unprinted, 0)) > MOST_UNPRINTED_BYTES;)
        Atomics.wait(unprinted, 0, behind);
      done();
    };
  }
}
