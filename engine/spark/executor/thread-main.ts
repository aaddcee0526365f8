// The thread of a worker's process that runs tasks.
import { deserialize, serialize } from "node:v8";
import { parentPort, workerData } from "node:worker_threads";
import {
  closeOpenValues,
  hasOpenValues,
  library,
  StagelightError,
  TaskRunner,
  watchChildProcesses,
} from "../../internals";
import type { TaskFailure } from "../../task/program";
import type { Assignment, StageDescription } from "../protocol";
import { executorFileSystem } from "./files";
import { ExecutorHost } from "./host";
import { nextOrder, send, sendFailure, tell } from "./link";
import { Supplies } from "./supplies";

export interface ThreadSetup {
  /** Where the driver's files lie here. It is empty if the driver's own JVM started this worker. */
  readonly codeRoot: string;
  readonly scratch: string;
}

export interface ProcessNotice {
  readonly pid: number;
  readonly isRunning: boolean;
}

const { codeRoot, scratch } = workerData as ThreadSetup;
const isRemote = codeRoot !== "";
const runner = new TaskRunner(library(), (file) => codeRoot + file);
const supplies = new Supplies(runner);
const fileSystem = executorFileSystem(isRemote);
/** An executor's own variables, such as `HOME` and `TMPDIR`, describe its machine and must stay. */
const ownVariables = new Set(isRemote ? Object.keys(process.env) : []);
let lastStage = 0;

printThroughDriver();
explainDeath();
watchChildProcesses((pid, isRunning) => parentPort!.postMessage({ pid, isRunning } satisfies ProcessNotice));
void serve();

async function serve(): Promise<void> {
  for (;;) {
    const { message, blobs } = await nextOrder();
    if (message.type === "task") await runTask(message, blobs);
    else await closeValues();
  }
}

async function runTask(
  assignment: Assignment,
  [description, ...sources]: readonly Uint8Array[],
): Promise<void> {
  const { stage, task, partition, attempt } = assignment;
  lastStage = stage;
  const { environment, ...bundle } = deserialize(description!) as StageDescription;
  for (const [name, value] of Object.entries(environment))
    if (!ownVariables.has(name)) process.env[name] = value;
  supplies.deliver(bundle, JSON.parse(assignment.broadcasts) as number[]);

  const host = new ExecutorHost(assignment, sources, fileSystem, scratch);
  const outcome = await runner.run({ program: bundle.program.id, partition, attempt }, host);
  if ("failure" in outcome) {
    host.discard();
    return sendFailure({ stage, failure: outcome.failure });
  }

  // Later tasks skip what this one has kept, so its accumulators must reach the driver first.
  const { report } = outcome;
  const { fingerprint } = host;
  tell({ type: "done", stage, task, partition, report, fingerprint, hasOpenValues: hasOpenValues() });
  host.commit();
  if (bundle.program.output.kind === "action")
    send({ type: "emit", targets: [0], weights: [0] }, [serialize({ ...report, tallies: [] })]);
  send({ type: "end" });
}

async function closeValues(): Promise<void> {
  await closeOpenValues().catch((error: unknown) =>
    tell({ type: "closeFailed", error: runner.failureOf(error).error }),
  );
  send({ type: "end" });
}

function printThroughDriver(): void {
  for (const stream of ["stdout", "stderr"] as const) {
    process[stream]._writev = (chunks: { chunk: string | Buffer; encoding: BufferEncoding }[], done) => {
      for (const { chunk, encoding } of chunks)
        tell({
          type: "print",
          stream,
          bytes: typeof chunk === "string" ? Buffer.from(chunk, encoding) : chunk,
        });
      done();
    };
  }
}

function explainDeath(): void {
  let uncaught: TaskFailure | undefined;
  process.on("uncaughtExceptionMonitor", (error) => (uncaught = runner.failureOf(error)));
  process.on("exit", (code) => {
    const exited = new StagelightError(`A callback ended its worker with process.exit(${code}).`);
    sendFailure({ stage: lastStage, failure: uncaught ?? runner.failureOf(exited) }, true);
  });
}
