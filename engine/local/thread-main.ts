// This file runs on a worker thread. It connects a `TaskWorker` to the driver's messages and the shared pages.
import { parentPort, type MessagePort } from "node:worker_threads";
import { readS3Through } from "../formats";
import { closeOpenValues, whenValueOpens } from "../shared/per-worker";
import { watchChildProcesses } from "../worker/child-processes";
import { forwardPrinting } from "../worker/printing";
import { TaskWorker } from "../worker/task-worker";
import type { FromWorker, LocalTask, ToWorker, WorkerSetup } from "./messages";
import { PagePool } from "./page-pool";
import { ThreadHost } from "./thread-host";
import { followTimeZone } from "./time-zone";

export function serveTasks(afterTask: () => void): void {
  const worker: TaskWorker = new TaskWorker((death) =>
    send({ type: "dying", death, lostWrite: worker.runner.runPostponedCheck() }),
  );
  parentPort!.once("message", (setup: WorkerSetup) => serve(parentPort!, worker, setup, afterTask));
}

function serve(port: MessagePort, worker: TaskWorker, setup: WorkerSetup, afterTask: () => void): void {
  const pool = new PagePool(setup.pages);
  const { runner } = worker;
  let busyCommands = 0;

  async function run(task: LocalTask): Promise<void> {
    followTimeZone();
    const host = new ThreadHost(task, pool, (count) => send({ type: "wantsAssistants", count }));
    const end = host.end(await worker.run(task, host, true));
    const { hasLeftovers, needsEnding } = worker;
    if (hasLeftovers && end.type === "succeeded")
      worker.watchPendingWork((isPending) => Atomics.store(setup.hasPendingWork, 0, Number(isPending)));
    afterTask();
    const outputs = end.type === "succeeded" ? [end.output, ...end.pieces.values()] : [];
    const results = outputs.flatMap((output) => (Array.isArray(output) ? output : []));
    send(
      { type: "taskEnded", end, hasLeftovers, needsEnding, hasPostponedCheck: runner.hasPostponedCheck },
      results.map((batch) => batch.buffer as ArrayBuffer),
    );
  }

  async function execute(command: Exclude<ToWorker, { type: "check" | "s3Channel" }>): Promise<void> {
    switch (command.type) {
      case "run":
        if (command.delivery) runner.receive(command.delivery);
        return run(command.task);
      case "closeValues":
        // The task is being stopped, and the driver already has an error to give.
        await closeOpenValues().catch(() => undefined);
        return send({ type: "ended", end: { leftOpen: [] } });
      case "end":
        return send({ type: "ended", end: await worker.end() });
    }
  }

  port.on("message", (command: ToWorker) => {
    if (command.type === "check") return send({ type: "checked", failure: runner.runPostponedCheck() });
    if (command.type === "s3Channel") return readS3Through(command.channel);
    // The port must not keep the event loop alive meanwhile: the worker waits for that loop to become empty.
    if (busyCommands++ === 0) port.unref();
    void execute(command).then(() => --busyCommands === 0 && port.ref());
  });
  forwardPrinting((printed) => send({ type: "print", ...printed }), setup.unprinted);
  watchChildProcesses((pid, isRunning) => send({ type: "process", pid, isRunning }));
  whenValueOpens(() => Atomics.store(setup.hasOpenValues, 0, 1));
  send({ type: "started" });
}

function send(message: FromWorker, transfer: ArrayBuffer[] = []): void {
  parentPort!.postMessage(message, transfer);
}
