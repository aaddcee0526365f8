// This file lets synchronous code use S3. A thread that does gets a second one, which loads the SDK and runs requests
// side by side. Starting one takes as long as reading 50 MB, so the first workers read through the driver's.
import { join } from "node:path";
import { MessageChannel, receiveMessageOnPort, SHARE_ENV, Worker } from "node:worker_threads";
import { PermanentError, StagelightError } from "../../support/errors";
import type { Answer, Operations, S3Channel, S3Request } from "./thread/main";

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
let s3Thread: Worker | undefined;
let ownChannel: S3Channel | undefined;
let readingChannel: S3Channel | undefined;
let lastId = 0;

export function startRequest<N extends Name>(
  operation: N,
  ...args: Parameters<Operations[N]>
): Pending<Result<N>> {
  const id = ++lastId;
  let answer: Answer | undefined;
  unanswered.set(id, (received) => (answer = received));
  // Only reads are left to another's thread, since a write must end when its worker is killed.
  const channel =
    (operation === "readRange" ? readingChannel : undefined) ?? (ownChannel ??= openS3Channel());
  channel.port.postMessage({ id, operation, args } satisfies S3Request);
  return () => {
    while (!answer) receiveAnswer(channel);
    const { result, failure } = answer;
    if (!failure) return result as Result<N>;
    const message = `Cannot ${VERBS[operation] ?? "write"} ${args[0]}: ${failure.reason}.`;
    throw failure.isTransient ? new StagelightError(message) : new PermanentError(message);
  };
}

/** Has this thread read through the second thread of another. */
export function readS3Through(channel: S3Channel): void {
  readingChannel = channel;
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

/** A new line to this thread's second one. */
export function openS3Channel(): S3Channel {
  // The SDK warns that its later releases drop Node 20, which does not concern users of the bundled one.
  s3Thread ??= new Worker(join(__dirname, "s3-thread.cjs"), { env: SHARE_ENV, execArgv: ["--no-warnings"] });
  s3Thread.unref();
  const { port1, port2 } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(4));
  s3Thread.postMessage({ port: port2, answered } satisfies S3Channel, [port2]);
  return { port: port1, answered };
}

function receiveAnswer({ port, answered }: S3Channel): void {
  const count = Atomics.load(answered, 0);
  const answer = receiveMessageOnPort(port)?.message as Answer | undefined;
  if (!answer) return void Atomics.wait(answered, 0, count);
  unanswered.get(answer.id)!(answer);
  unanswered.delete(answer.id);
}
