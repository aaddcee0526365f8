// These types are what a launcher and the engine tell each other about a peek, which runs a program as far as one RDD
// and fetches that RDD's first records.
import type { Site } from "./graph";

/** The action that a peek's job has in events. */
export const PEEK_ACTION = "peek";

/** The launcher puts a `PeekHost` on `globalThis` under this key, before the program starts. */
export const PEEK_HOST = Symbol.for("stagelight.peek");

/** This variable of the environment tells the processes and threads that the program starts of the peek. */
export const PEEK_VARIABLE = "STAGELIGHT_PEEK";

export interface PeekRequest {
  /** The call that makes the RDD. Column 0 stands for any call on the line. */
  readonly site: Site;
  /** Which of the call's RDDs, from 0, if a loop or a helper makes several. */
  readonly evaluation: number;
  readonly rows: number;
}

/** A save or a `foreach` that the program came to on its way, and that the peek did not carry out. */
export interface LeftOutAction {
  readonly action: string;
  readonly site?: Site;
}

export interface PeekHost {
  readonly request: PeekRequest;
  isRequested(site: Site): boolean;
  /** Whether the user's line does nothing with a value but print it. */
  onlyPrints(site: Site): boolean;
  /** Abandons the code that is running, without its `catch` and `finally` blocks. The event loop goes on. */
  halt(): never;
  /** Reports the error, and ends the process. */
  fail(error: unknown): never;
}
