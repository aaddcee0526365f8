// This file is the entry of a thread that talks to S3 for other threads, which block while they wait for an answer.
import { parentPort, type MessagePort } from "node:worker_threads";
import { failureOf, type RequestFailure } from "./failures";
import { operations } from "./operations";

export type Operations = typeof operations;

/** One end of the line between this thread and one that it serves. */
export interface S3Channel {
  readonly port: MessagePort;
  /** Counts the answers, so that the other thread can sleep until there is a new one. */
  readonly answered: Int32Array;
}

export interface S3Request {
  readonly id: number;
  readonly operation: keyof Operations;
  readonly args: readonly unknown[];
}

export interface Answer {
  readonly id: number;
  readonly result?: unknown;
  readonly failure?: RequestFailure;
}

/** What sends the answer to each request that is under way. */
const unanswered = new Set<(outcome: Omit<Answer, "id">) => void>();

/** Serves each channel that the parent sends. `whenIdle` is called each time that all requests have been answered. */
export function answerRequests(whenIdle: () => void): void {
  parentPort!.on("message", (channel: S3Channel) => {
    channel.port.on("message", (request: S3Request) => {
      void serve(request, channel).then(() => unanswered.size === 0 && whenIdle());
    });
  });

  // A blocked thread would never hear of this one's death.
  process.on("uncaughtException", (error) => {
    for (const answer of unanswered) answer({ failure: failureOf(error) });
  });
}

function serve({ id, operation, args }: S3Request, { port, answered }: S3Channel): Promise<void> {
  function answer(outcome: Omit<Answer, "id">): void {
    if (!unanswered.delete(answer)) return;
    port.postMessage({ id, ...outcome } satisfies Answer);
    Atomics.add(answered, 0, 1);
    Atomics.notify(answered, 0);
  }

  unanswered.add(answer);
  return (operations[operation] as (...args: readonly unknown[]) => Promise<unknown>)(...args).then(
    (result) => answer({ result }),
    (error) => answer({ failure: failureOf(error) }),
  );
}
