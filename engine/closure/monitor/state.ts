// This file holds what the hooks of all functions on a worker share: the snapshots of the running task, and
// what is known about their objects.
import { PermanentError } from "../../support/errors";
import type { Copies } from "../census";
import type { TaskTraits } from "../contract";
import { isObject } from "../values";
import { ObjectNotes } from "./baseline";
import { compiledCodeOf, type CompiledCode } from "./compiled-code";
import type { MemoAddress } from "./memo-entries";
import type { PackageMemo } from "./package-memos";
import type { Watch } from "./watch";

export class MonitorState {
  readonly notes = new ObjectNotes();
  readonly classes: CompiledCode[] = [];
  /** One for each snapshot that the running task uses. */
  watches: readonly Watch[] = [];
  traits: TaskTraits = {};
  /** All that any callback of the running task may meet copies of. */
  copies: Copies = new Set();
  /** How often tasks have stored something in a memo or a lazy variable. */
  fillCount = 0;
  /** For each object that may be a memo, which one it is. */
  readonly addresses = new WeakMap<object, MemoAddress>();
  /** While a recipe runs, the memos that it has had packages make. */
  madeMemos: PackageMemo[] | undefined;

  noteFill(watch: Watch): void {
    watch.hasFilledMemos = true;
    this.fillCount++;
  }

  /** Whether other workers may meet this key. An object that is not captured belongs to one record. */
  isSharedKey(key: unknown, mayDiffer: boolean): boolean {
    return isObject(key) ? mayDiffer && this.watchOf(key) !== undefined : typeof key !== "symbol";
  }

  /** The watch that answers for an object, or `undefined` if the object is the task's own. */
  watchOf(object: object): Watch | undefined {
    const watch = this.watches.find((each) => each.holds(object));
    // A class outlives the snapshots, and so may the memos that it holds.
    const isOfClass = this.notes.memoContainers.has(object) || this.classes.includes(compiledCodeOf(object)!);
    return watch ?? (isOfClass ? this.watches.at(-1) : undefined);
  }

  /** All the user's code that the running task may call. */
  program(): CompiledCode[] {
    const functions = this.watches.flatMap((watch) => watch.functions);
    return [...functions.flatMap((fn) => compiledCodeOf(fn) ?? []), ...this.classes];
  }

  /** Throws, and sees to it that the task fails even if the user's code catches the error. */
  refuse(message: string): never {
    const error = new PermanentError(message);
    for (const watch of this.watches) watch.refusal ??= error;
    throw error;
  }
}
