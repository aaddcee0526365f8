// Which parts of a snapshot its code can reach. A member counts once some reachable code names it, so a
// socket or a lost write behind a member that nothing names is no reason to refuse.
import { ANY_MEMBER } from "../syntax/function";
import { remember } from "../values";

type Action = () => void;

/** Something that may turn out to be reachable. */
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

  /** A gate that opens when this one is open and the member is named. */
  member(name: string): Gate {
    const gate = new Gate(this.reach);
    this.whenOpen(() => this.reach.gateOf(name).whenOpen(() => gate.open()));
    return gate;
  }
}

export class Reach {
  readonly start = new Gate(this);
  readonly #names = new Map<string, Gate>();
  readonly #agenda: Action[] = [];

  constructor() {
    this.start.open();
  }

  gateOf(name: string): Gate {
    return remember(this.#names, name, () => {
      const gate = new Gate(this);
      if (name !== ANY_MEMBER) this.gateOf(ANY_MEMBER).whenOpen(() => gate.open());
      return gate;
    });
  }

  mention(names: Iterable<string>): void {
    for (const name of names) this.gateOf(name).open();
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
