// This file lets synchronous code use S3. Each thread that does gets a second one, which loads the SDK and runs
// requests side by side.
import { join } from "node:path";
import { MessageChannel, receiveMessageOnPort, SHARE_ENV, Worker } from "node:worker_threads";
import { PermanentError, StagelightError } from "../../support/errors";
import type { Answer, Operations, S3Request, ThreadSetup } from "./thread/main";

const MAX_PARALLEL_REQUESTS = 32;

type Name = keyof Operations;
type Result<N extends Name> = Awaited<ReturnType<Operations[N]>>;

/** A request under way. Calling it blocks until it has its result. */
export type Pending<T> = () => T;

/** What an error says could not be done, if that is not to write. */
const VERBS: Partial<Record<Name, string>> = {
  stat: "reach",
  list: "list",
  readRange: "read",
  readText: "read",
  remove: "remove",
  abortUploads: "abort the uploads of",
};

const unanswered = new Map<number, (answer: Answer) => void>();
let connection: ThreadSetup | undefined;
let lastId = 0;

export function startRequest<N extends Name>(
  operation: N,
  ...args: Parameters<Operations[N]>
): Pending<Result<N>> {
  const id = ++lastId;
  let answer: Answer | undefined;
  unanswered.set(id, (received) => (answer = received));
  (connection ??= connect()).port.postMessage({ id, operation, args } satisfies S3Request);
  return () => {
    while (!answer) receiveAnswer(connection!);
    const { result, failure } = answer;
    if (!failure) return result as Result<N>;
    const message = `Cannot ${VERBS[operation] ?? "write"} ${args[0]}: ${failure.reason}.`;
    throw failure.isTransient ? new StagelightError(message) : new PermanentError(message);
  };
}

/** Starts this thread's second one ahead of its first request. If that fails, so will the request, and say why. */
export function prepareForS3(path: string): void {
  if (!connection) startRequest("prepare", path);
}

export function request<N extends Name>(operation: N, ...args: Parameters<Operations[N]>): Result<N> {
  return startRequest(operation, ...args)();
}

/** Makes a request for each item, several at a time. After a failure it waits for those that are under way. */
export function requestEach<Item, T>(
  items: Iterable<Item>,
  start: (item: Item) => Pending<T>,
  parallelism = MAX_PARALLEL_REQUESTS,
): T[] {
  const results: T[] = [];
  const failures: unknown[] = [];
  const running: Pending<T>[] = [];
  function finishOldest(): void {
    try {
      results.push(running.shift()!());
    } catch (error) {
      failures.push(error);
    }
  }

  for (const item of items) {
    if (running.length >= parallelism) finishOldest();
    if (failures.length > 0) break;
    running.push(start(item));
  }
  while (running.length > 0) finishOldest();
  if (failures.length > 0) throw failures[0];
  return results;
}

function connect(): ThreadSetup {
  const { port1, port2 } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(4));
  new Worker(join(__dirname, "s3-thread.cjs"), {
    workerData: { port: port2, answered } satisfies ThreadSetup,
    transferList: [port2],
    env: SHARE_ENV,
    // The SDK warns that its later releases drop Node 20, which does not concern users of the bundled one.
    execArgv: ["--no-warnings"],
  }).unref();
  return { port: port1, answered };
}

function receiveAnswer({ port, answered }: ThreadSetup): void {
  const count = Atomics.load(answered, 0);
  const answer = receiveMessageOnPort(port)?.message as Answer | undefined;
  if (!answer) return void Atomics.wait(answered, 0, count);
  unanswered.get(answer.id)!(answer);
  unanswered.delete(answer.id);
}
