import { TRAVEL, type Handle } from "../closure/contract";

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

  [TRAVEL](): Handle {
    return { kind: "broadcast", id: this.id };
  }
}
