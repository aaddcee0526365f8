// The monitor is a worker's check that working on copies has not changed an answer. It refuses lost writes,
// memos that depend on more than their key, and comparisons between an object and a copy of it.
// The rest of the engine uses this folder only through this file.
import type { Copies } from "../census";
import type { TaskTraits } from "../contract";
import { isObject, remember, type AnyFunction } from "../values";
import { isEdited } from "./package-edits";
import { checkedMethod } from "./checked-methods";
import { CompiledCode, compiledCodeOf } from "./compiled-code";
import { Hooks } from "./hooks";
import { IdentityCheck } from "./identity";
import { noteRewritten } from "./insertions";
import { instrument, type InstrumentedCode, type KnownVariables } from "./instrument";
import { addressInside, type MemoAddress } from "./memo-entries";
import type { PackageMemo } from "./package-memos";
import { MonitorState } from "./state";
import { Watch, type Watched } from "./watch";

export { originalColumn } from "./insertions";
export { fillsMemo, HOOKS, MEMOISER } from "./instrument";
export { copierOfZero, driverIds, objectAt, pathsToMarkers } from "./markers";
export type { PackageMemo } from "./package-memos";
export type { Watch, Watched } from "./watch";

/** A function's source with calls of the hooks in it. */
interface Instrumented {
  readonly expression: string;
  /** The value for the variable that `HOOKS` names. */
  readonly hooks: unknown;
  /** To be called with the compiled function. `read` gives its free variables, and the `this` of an arrow function. */
  readonly attach: (fn: AnyFunction, read: (name: string) => unknown) => void;
}

const instrumented = new Map<string, InstrumentedCode>();

export class Monitor {
  readonly #state = new MonitorState();
  readonly #knownContainers: object[] = [];
  /** What the builder knows about the objects that it makes. */
  readonly notes = this.#state.notes;
  /** The variables of each function that a task must not change. */
  readonly variables = new WeakMap<object, readonly Watched[]>();

  /** How often tasks have stored something that the driver may clear. */
  get fillCount(): number {
    return this.#state.fillCount;
  }

  /** For a value that is not a copy, or that may change. */
  ignore<T>(value: T): T {
    if (isObject(value)) this.notes.ignored.add(value);
    return value;
  }

  /** For a memo that a class holds. No snapshot has it, so its hooks could not tell that it is a copy. */
  allowEntries(container: unknown): void {
    if (isObject(container)) this.#knownContainers.push(container);
  }

  instrument(expression: string, filename: string, known: KnownVariables): Instrumented {
    const rewritten = remember(
      instrumented,
      `${known.dates.join()} ${known.memoisers.join()} ${expression}`,
      () => instrument(expression, known),
    );
    noteRewritten(filename, rewritten);
    const identity = new IdentityCheck(this.#state);
    const code = new CompiledCode(rewritten, identity);
    return {
      expression: rewritten.text,
      hooks: new Hooks(this.#state, code, identity),
      attach: (fn, read) => {
        code.attach(fn, read);
        if (/^\s*class\b/.test(expression)) this.#state.classes.push(code);
      },
    };
  }

  /** For the target of a bound function, which has no source to put hooks in. */
  checked(method: unknown): unknown {
    return checkedMethod(method, this.#state, new IdentityCheck(this.#state));
  }

  /** Runs a piece of a recipe, and lists the memos that it has packages make. */
  listMemos<T>(memos: PackageMemo[], run: () => T): T {
    const outer = this.#state.madeMemos;
    this.#state.madeMemos = memos;
    try {
      return run();
    } finally {
      this.#state.madeMemos = outer;
    }
  }

  /** Says which of the driver's memos a value is. It also stands for those of `inside` that the driver cannot see. */
  identify(value: unknown, address: MemoAddress, inside: readonly PackageMemo[] = []): void {
    const { addresses } = this.#state;
    if (isObject(value)) addresses.set(value, address);
    inside.forEach((memo, at) => remember(addresses, memo.value as object, () => addressInside(address, at)));
  }

  /** Whether the running task's code asks a package's value to change. */
  isEdited(value: unknown): boolean {
    return isEdited(value, this.#state.program(), this.#state.traits.visitor);
  }

  /** Throws, and fails the task even if the user's code catches the error. */
  refuse(message: string): never {
    return this.#state.refuse(message);
  }

  /** Remembers all that one snapshot holds. */
  watch(digest: string, roots: readonly Watched[]): Watch {
    // They are complete by now.
    for (const container of this.#knownContainers.splice(0)) this.notes.allowEntries(container);
    return new Watch(digest, roots, this.notes, this.variables);
  }

  /** Says which snapshots the coming task uses, and what the code of each may meet copies of. */
  beginTask(used: ReadonlyMap<Watch, Copies | undefined>, traits: TaskTraits): void {
    const state = this.#state;
    state.watches = [...used.keys()];
    state.traits = traits;
    state.copies = new Set([...used.values()].flatMap((copies) => [...(copies ?? [])]));
    const expected = new Map<CompiledCode | undefined, Copies>();
    // Code that serves several callbacks, as a class or a broadcast does, may meet what any of them does.
    for (const [{ functions }, copies] of used) {
      for (const code of functions.map(compiledCodeOf))
        expected.set(code, (expected.has(code) ? undefined : copies) ?? state.copies);
    }
    for (const code of state.classes) expected.set(code, state.copies);
    for (const [code, copies] of expected) code?.identity.expect(copies);
  }
}
