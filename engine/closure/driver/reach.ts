// Which parts of a snapshot its code reaches, judged in two ways. What it surely reaches, by a path from a
// variable, is a reason to refuse if it cannot travel. What it may reach, by any use of a member's name, must
// be copied.
import { remember } from "../values";

type Action = () => void;

/** Something that may turn out to be reached. */
export class Gate {
  #waiting: Action[] | undefined = [];

  constructor(private readonly reach: Reach) {}

  get isOpen(): boolean {
    return !this.#waiting;
  }

  whenOpen(action: Action): void {
    if (this.#waiting) this.#waiting.push(action);
    else action();
  }

  open(): void {
    const waiting = this.#waiting ?? [];
    this.#waiting = undefined;
    for (const action of waiting) this.reach.schedule(action);
  }

  /** A gate that opens when this one is open and the member lies on a path. */
  member(name: string): Gate {
    const gate = new Gate(this.reach);
    this.whenOpen(() => this.reach.onPath.gateOf(name).whenOpen(() => gate.open()));
    return gate;
  }
}

/** A set of member names that grows, and tells those who wait for one. */
class Names {
  onNew: ((name: string) => void) | undefined;
  readonly #gates = new Map<string, Gate>();

  constructor(private readonly reach: Reach) {}

  gateOf(name: string): Gate {
    return remember(this.#gates, name, () => new Gate(this.reach));
  }

  add(names: Iterable<string>): void {
    for (const name of names) {
      if (this.gateOf(name).isOpen) continue;
      this.gateOf(name).open();
      this.onNew?.(name);
    }
  }
}

export class Reach {
  readonly start = new Gate(this);
  readonly onPath = new Names(this);
  readonly mentioned = new Names(this);
  readonly #agenda: Action[] = [];

  constructor() {
    this.start.open();
  }

  /** A gate that opens with the first of some others. */
  anyOf(gates: readonly Gate[]): Gate {
    const any = new Gate(this);
    for (const gate of gates) gate.whenOpen(() => any.open());
    return any;
  }

  schedule(action: Action): void {
    this.#agenda.push(action);
  }

  /** Runs what is scheduled, in order, until nothing is left or `isStale` says to give up. */
  settle(isStale: () => boolean): void {
    for (const action of this.#agenda) {
      if (isStale()) break;
      action();
    }
    this.#agenda.length = 0;
  }
}
