import { TRAVEL, type Handle } from "../closure/contract";
import { PermanentError } from "../errors";

/** A read-only value that is sent to each worker once, however many callbacks use it. */
export interface Broadcast<T> {
  readonly value: T;
  /** Frees the workers' copies. If a later job uses the value, it is sent again. */
  unpersist(): void;
}

export class BroadcastHandle<T> implements Broadcast<T> {
  readonly #release: () => void;

  constructor(
    readonly id: number,
    public value: T,
    release: () => void,
  ) {
    this.#release = release;
  }

  unpersist(): void {
    this.#release();
  }

  /** Arithmetic on the handle itself would give `NaN` without a word. */
  [Symbol.toPrimitive](): never {
    throw new PermanentError("A broadcast is used in place of what it holds. Read its `.value`.");
  }

  [TRAVEL](): Handle {
    return { kind: "broadcast", id: this.id };
  }
}
