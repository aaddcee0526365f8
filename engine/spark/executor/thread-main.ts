// This file runs on the task thread of a worker's process. It connects a `TaskWorker` to its executor's pipes.
import { deserialize, serialize } from "node:v8";
import { parentPort, workerData } from "node:worker_threads";
import {
  closeOpenValues,
  CLOSING_MS,
  interceptPrinting,
  TaskWorker,
  watchChildProcesses,
  within,
} from "../../entry/internals";
import type { Death } from "../../worker/task-worker";
import type { Assignment, FailureDetails, ResultReport, StageDescription } from "../protocol";
import { TaskFiles } from "./files";
import { ExecutorHost } from "./host";
import { nextCommand, send, sendFailure, sendNote } from "./link";
import { StageLoader } from "./stage-loader";

export interface ThreadSetup {
  /** Where the driver's files lie here. It is empty if the driver's own JVM started this worker. */
  readonly codeRoot: string;
  readonly scratch: string;
}

/** What the process's main thread is told. */
export type Notice = { type: "child"; pid: number; isRunning: boolean } | { type: "dying" };

const { codeRoot, scratch } = workerData as ThreadSetup;
const isRemote = codeRoot !== "";
const worker = new TaskWorker(explainDeath, (file) => codeRoot + file);
const stageLoader = new StageLoader(worker.runner);
/** An executor's own variables, such as `HOME` and `TMPDIR`, describe its machine and must stay. */
const ownVariables = new Set(isRemote ? Object.keys(process.env) : []);
// The time zone came from the driver, which may change it.
ownVariables.delete("TZ");
// A session token is good only with the key that it was issued for.
if (ownVariables.has("AWS_ACCESS_KEY_ID")) ownVariables.add("AWS_SESSION_TOKEN");
let running: Assignment | undefined;
let isAwaitingCommand = false;
/** What the driver has been told of this worker. */
const told = { needsEnding: false, isPending: false };

interceptPrinting((printed) => sendNote({ type: "print", ...printed }));
watchChildProcesses((pid, isRunning) => notify({ type: "child", pid, isRunning }));
void serve();

async function serve(): Promise<void> {
  for (;;) {
    isAwaitingCommand = true;
    const { message, blobs } = await nextCommand();
    isAwaitingCommand = false;
    running = message.type === "task" ? message : undefined;
    await (running ? runTask(running, blobs) : end());
    running = undefined;
  }
}

async function runTask(
  assignment: Assignment,
  [description, ...sources]: readonly Uint8Array[],
): Promise<void> {
  const { stage, task, partition, attempt } = assignment;
  const { environment, ...bundle } = deserialize(description!) as StageDescription;
  for (const [name, value] of Object.entries(environment))
    if (!ownVariables.has(name) && process.env[name] !== value) process.env[name] = value;
  stageLoader.deliver(bundle, JSON.parse(assignment.broadcasts) as number[]);

  const files = new TaskFiles(isRemote);
  const host = new ExecutorHost(assignment, sources, files, scratch);
  const outcome = await worker.run({ program: bundle.program.id, partition, attempt }, host, false);
  if (worker.needsEnding && !told.needsEnding) {
    told.needsEnding = true;
    sendNote({ type: "needsEnding" });
  }
  if ("failure" in outcome) {
    host.discard();
    return fail({ stage, failure: outcome.failure, inputs: host.inputs });
  }

  if (worker.hasLeftovers) worker.watchPendingWork(tellPendingWork, () => Number(isAwaitingCommand));
  // Later tasks skip what this one has kept, so its accumulators must reach the driver first.
  const { report } = outcome;
  const { fingerprint, inputs, kept } = host;
  sendNote({ type: "done", stage, task, partition, report, fingerprint, inputs, kept, copies: files.copies });
  host.commit();
  if (bundle.program.output.kind === "action") {
    const last: ResultReport = { ...report, tallies: [], memoEntries: [], kept };
    send({ type: "emit", targets: [0], weights: [0] }, [serialize(last)]);
  }
  send({ type: "end" });
}

/** What a failed attempt left running would add to the next one's accumulators, so it ends with this process. */
async function fail(details: FailureDetails): Promise<void> {
  if (!worker.hasLeftovers) return sendFailure(details);
  // The leftovers may throw meanwhile, and this failure came first.
  process.on("uncaughtException", () => undefined);
  await within(CLOSING_MS, Promise.allSettled([closeOpenValues()]));
  sendNote({ type: "retiring" });
  sendFailure(details, true);
}

async function end(): Promise<void> {
  sendNote({ type: "workerEnded", end: await worker.end() });
  send({ type: "end", isLast: true });
}

function tellPendingWork(isPending: boolean): void {
  if (isPending !== told.isPending) sendNote({ type: "pendingWork", isPending });
  told.isPending = isPending;
}

function explainDeath({ failure, isAfterTask }: Death): void {
  if (isAfterTask) sendNote({ type: "failedAfterTask", error: failure.error });
  if (running) sendFailure({ stage: running.stage, failure }, true);
  // Between tasks this thread waits for a command, and cannot end until that comes.
  notify({ type: "dying" });
}

function notify(notice: Notice): void {
  parentPort!.postMessage(notice);
}
