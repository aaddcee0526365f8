// A watch notices when a task changes one snapshot's captured values in a way that the syntax could not show,
// such as through a parameter or a method. It remembers all that each object held, and compares after the task.
import { PermanentError } from "../../support/errors";
import { displayName } from "../messages";
import { lostWriteMessage } from "../syntax/write-messages";
import { remember } from "../values";
import { Baseline, ObjectSet, type ObjectNotes } from "./baseline";
import { ComputedEntries } from "./memo-entries";

/** A comparison that took less than this is not worth postponing. */
const TRIFLING_MS = 0.5;

/** The most of a worker's time that goes to comparisons which could have been postponed. */
const SHARE_OF_TIME = 0.02;

/** A variable, or any other place that holds a captured value. */
export interface Watched {
  readonly name: string;
  readonly read: () => unknown;
  /** Set if a later task may undo a change. `read` is then called after every task, and stays true once it has been. */
  readonly isFleeting?: boolean;
}

/** A variable with its first value, and the objects that were first reached through it. */
interface Remembered extends Watched {
  readonly value: unknown;
  readonly baseline: Baseline;
}

export class Watch {
  /** The functions among the captured values. */
  readonly functions: object[] = [];
  /** What the engine passed to the snapshot, such as the callback of a `map`. */
  readonly arguments: readonly unknown[];
  /** Whether a task has stored anything in a memo or a lazy variable of this snapshot. */
  hasFilledMemos = false;
  readonly computed: ComputedEntries;
  /** A refusal that was thrown at the user's code, which may have caught it. */
  refusal: PermanentError | undefined;
  readonly #variables: Remembered[] = [];
  /** What tasks have stored, by the name of the memo. */
  readonly #stored = new Map<string, Baseline>();
  readonly #storedObjects = new WeakSet<object>();
  /** Few jobs ask which objects are captured, so this is made when one does. */
  #objects: ObjectSet | undefined;
  readonly #fleeting: readonly Watched[];
  #dueAt = 0;

  constructor(
    digest: string,
    roots: readonly Watched[],
    private readonly notes: ObjectNotes,
    variablesOf: WeakMap<object, readonly Watched[]>,
  ) {
    this.computed = new ComputedEntries(digest, notes);
    this.#fleeting = roots.filter(({ isFleeting }) => isFleeting);
    const first = roots[0]?.read();
    this.arguments = Array.isArray(first) ? first : [];
    const seen = new ObjectSet();
    const pending = [...roots];
    for (const { name, read } of pending) {
      const [value, baseline] = [read(), new Baseline(notes)];
      this.#variables.push({ name, read, value, baseline });
      for (const fn of baseline.add(value, seen)) {
        this.functions.push(fn);
        pending.push(...(variablesOf.get(fn) ?? []));
      }
    }
  }

  /** False while comparing once more would take too much of the worker's time. */
  get isDue(): boolean {
    const hasFailed = this.refusal !== undefined || this.#fleeting.some(({ read }) => read());
    return hasFailed || performance.now() >= this.#dueAt;
  }

  /** Whether an object is part of the snapshot, or of what its memos hold. */
  holds(object: object): boolean {
    if (!this.#objects) {
      this.#objects = new ObjectSet();
      for (const { baseline } of this.#variables)
        for (const each of baseline.objects()) this.#objects.add(each);
    }
    return this.#objects.has(object) || this.#storedObjects.has(object);
  }

  /** Notes a value that a memo holds from now on. With a `name`, a later change to it is a lost write. */
  addStored(value: object, name: string | undefined): void {
    if (this.holds(value)) return;
    if (name !== undefined) {
      const objects = this.#objects!;
      remember(this.#stored, name, () => new Baseline(this.notes)).add(value, objects);
    }
    this.#storedObjects.add(value);
  }

  findChange(): PermanentError | undefined {
    if (this.refusal) return this.refusal;
    const start = performance.now();
    const name =
      this.#variables.find(({ read, value, baseline }) => !Object.is(read(), value) || baseline.hasChanged())
        ?.name ?? [...this.#stored].find(([, baseline]) => baseline.hasChanged())?.[0];
    const spent = performance.now() - start;
    this.#dueAt = spent < TRIFLING_MS ? 0 : start + spent / SHARE_OF_TIME;
    if (name === undefined) return undefined;
    const subject = displayName(name) ? `\`${displayName(name)}\`` : "a broadcast or captured value";
    return new PermanentError(lostWriteMessage(`A task changed ${subject}`));
  }
}
