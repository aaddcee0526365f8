// This file holds all the copies of one memo to one value for each key, across workers, callbacks and actions.
// It keeps a digest of each entry for as long as the driver's memo lasts, as an array would have kept the entry.
import { flawedMemoMessage, largeMemoMessage, memoNumbered } from "../../closure";
import { ENTRY_WORDS, IN_DOUBT, MAX_MEMO_ENTRIES, type MemoEntries } from "../../closure/contract";
import { remember } from "../../closure/values";
import { PermanentError } from "../../support/errors";

/** A table grows when it is this full. */
const MAX_LOAD = 0.75;

const tables = new WeakMap<object, EntryTable>();

/** Throws if a task has computed another value for a key than an earlier one did. */
export function assertMemosAgree(lists: readonly MemoEntries[]): void {
  for (const { memo, name, words, keys } of lists) {
    const identity = memoNumbered(memo);
    if (!identity) continue;
    const table = remember(tables, identity, () => new EntryTable());
    for (let at = 0; at < words.length; at += ENTRY_WORDS) {
      if (table.size === MAX_MEMO_ENTRIES && words[at + 3] === IN_DOUBT)
        throw new PermanentError(largeMemoMessage(name, MAX_MEMO_ENTRIES));
      if (!table.add(words, at)) {
        const advice = identity.isClearHeard ? CALL_CLEAR : USE_A_MAP;
        throw new PermanentError(flawedMemoMessage(`\`${name}\``, twoValues(keys[at / ENTRY_WORDS]), advice));
      }
    }
  }
}

const CALL_CLEAR = "If its values are meant to change, call its `clear()` on the driver in between.";
const USE_A_MAP =
  "If its values are meant to change, declare a new one each time, or use a `Map` and its `clear()`.";

function twoValues(key: string | undefined): string {
  const which = key === undefined ? "one key" : `the key \`${key}\``;
  return `has computed two values for ${which}, so the answer depends on which record comes first`;
}

/** A hash table whose slots are entries as workers report them. A slot whose last word is 0 is free. */
class EntryTable {
  size = 0;
  #slots = new Int32Array(16 * ENTRY_WORDS);

  /** False if the entry at `from` contradicts an earlier one. A full table only compares. */
  add(words: Int32Array, from: number): boolean {
    const slots = this.#slots;
    const mask = slots.length - 1;
    let at = (words[from]! * ENTRY_WORDS) & mask;
    for (; slots[at + 3] !== 0; at = (at + ENTRY_WORDS) & mask) {
      if (slots[at] !== words[from] || slots[at + 1] !== words[from + 1]) continue;
      // An odd word stands for all the inputs. If they are the same, only a file or a server can have given another value.
      const hasSameInputs = slots[at + 3] === words[from + 3] && (slots[at + 3]! & 1) === 1;
      return slots[at + 2] === words[from + 2] || hasSameInputs;
    }
    if (this.size === MAX_MEMO_ENTRIES) return true;
    for (let word = 0; word < ENTRY_WORDS; word++) slots[at + word] = words[from + word]!;
    if (++this.size * ENTRY_WORDS > MAX_LOAD * slots.length) this.#grow();
    return true;
  }

  #grow(): void {
    const old = this.#slots;
    this.#slots = new Int32Array(2 * old.length);
    this.size = 0;
    for (let at = 0; at < old.length; at += ENTRY_WORDS) if (old[at + 3] !== 0) this.add(old, at);
  }
}
