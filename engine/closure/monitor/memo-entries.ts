// Some memos may use more than their key, as `cache.set(user.id, format(user))` may, or as a package may draw on chance.
// Such a memo gives the answer of an array if each key's first record is computed and all workers compute one value.
// This file lists what a worker has computed, as digests for the driver to compare.
import { types } from "node:util";
import { crc32 } from "node:zlib";
import { hashKey, stir } from "../../records/keys";
import { PermanentError } from "../../support/errors";
import { ENTRY_WORDS, FROM_UNREAD_CODE, IN_DOUBT, MAX_MEMO_ENTRIES, type MemoEntries } from "../contract";
import type { MemoIdentity } from "../graph";
import { largeMemoMessage } from "../syntax/write-messages";
import { isObject, remember } from "../values";
import type { ObjectNotes } from "./baseline";
import { isOfDataKind, isOnlyData } from "./only-data";
import { ValueHasher } from "./value-hasher";

/** A memo that reads nothing of a record but its key is checked on this many entries. */
const SAMPLED_ENTRIES = 1000;

/** Entries are packed this many at a time, and an error can name the first keys of each list. */
const LIST_ENTRIES = 16_384;
const NAMED_KEYS = 100;

/** Which of the driver's memos a worker's object is a copy of, or lies inside. */
export interface MemoAddress extends Pick<MemoIdentity, "id" | "deletions" | "isClearHeard"> {
  /** The keys that lead to it from there. */
  readonly prefix?: string;
  /** Set if the driver has not numbered its owner, so that it stands for the memos of all instances of a class. */
  readonly isBorrowed?: boolean;
}

/** What computes a value besides the user's code. A file or a server may change while the program runs. */
export type UnreadSource = "package" | "file or server";

export interface Computed {
  readonly address: MemoAddress;
  readonly name: string;
  /** As the memo files it. */
  readonly key: unknown;
  readonly value: unknown;
  /** Whether the value may depend on more of the record than the key. */
  readonly isInDoubt: boolean;
  readonly unread: UnreadSource | undefined;
  /** What the key was before an object's memo turned it into text. */
  readonly rawKey?: unknown;
  /** False if code goes on to build the value after it has stored it. */
  readonly isComplete: boolean;
}

/** The address of the memo that a task has made and stored under a key, or in a variable, of another. */
export function addressInside(outer: MemoAddress, key: unknown): MemoAddress {
  return { ...outer, prefix: spell(outer, key), deletions: new Map(), isClearHeard: false };
}

const keyHasher = new ValueHasher(() => false);

/** A key that the driver has deleted is a new key. */
function spell({ prefix = "", deletions }: MemoAddress, key: unknown): string {
  const text = isObject(key) ? keyHasher.hashOf(key) : String(key);
  return `${prefix}${deletions.get(key) ?? ""} ${typeof key} ${text}\0`;
}

/** The entries of one snapshot. */
export class ComputedEntries {
  hasDoubts = false;
  #sampled = 0;
  /** The running task's entries of the other two kinds, and the name of a memo that has too many in doubt. */
  #doubted = 0;
  #unread = 0;
  #overflowing: string | undefined;
  readonly #open = new Map<number, { name: string; words: number[]; keys: string[] }>();
  readonly #packed: MemoEntries[] = [];
  readonly #incomplete: Computed[] = [];

  /** Both leave out the memos that a value refers to, which each worker fills in its own order. */
  readonly #wholeHasher: ValueHasher;
  /** A client or a stream may well differ on each worker, so this leaves those out too. */
  readonly #dataHasher: ValueHasher;

  constructor(
    private readonly snapshot: string,
    { memoContainers }: ObjectNotes,
  ) {
    this.#wholeHasher = new ValueHasher((part) => memoContainers.has(part));
    this.#dataHasher = new ValueHasher((part) => memoContainers.has(part) || !isOfDataKind(part));
  }

  add(entry: Computed): void {
    this.hasDoubts ||= entry.isInDoubt;
    if (entry.isInDoubt) {
      if (++this.#doubted > MAX_MEMO_ENTRIES) return void (this.#overflowing = entry.name);
    } else if (isUnread(entry) ? ++this.#unread > MAX_MEMO_ENTRIES : ++this.#sampled > SAMPLED_ENTRIES)
      return;
    if (!isObject(entry.value)) this.#note(entry);
    else if (types.isPromise(entry.value))
      entry.value.then(
        (value) => this.#note({ ...entry, value }),
        () => undefined,
      );
    else if (entry.isComplete) this.#note(entry);
    else this.#incomplete.push(entry);
  }

  take(): MemoEntries[] {
    if (this.#overflowing !== undefined)
      throw new PermanentError(largeMemoMessage(this.#overflowing, MAX_MEMO_ENTRIES));
    this.#doubted = this.#unread = 0;
    for (const entry of this.#incomplete.splice(0)) this.#note(entry);
    for (const memo of this.#open.keys()) this.#pack(memo);
    return this.#packed.splice(0);
  }

  #pack(memo: number): void {
    const list = this.#open.get(memo)!;
    this.#packed.push({ ...list, memo, words: new Int32Array(list.words) });
    this.#open.delete(memo);
  }

  #note(entry: Computed): void {
    const { address, name, key, value, isInDoubt } = entry;
    const inputs = isInDoubt ? IN_DOUBT : this.#inputsOf(entry);
    if (inputs === undefined) return;
    const memo = address.id;
    const { words, keys } = remember(this.#open, memo, () => ({ name, words: [], keys: [] }));
    const hasher = isInDoubt ? this.#wholeHasher : this.#dataHasher;
    const text = spell(address, key);
    if (keys.length < NAMED_KEYS) keys.push(isObject(key) ? "{…}" : String(key).slice(0, 100));
    words.push(hashKey(text), crc32(text) | 0, hasher.hashOf(value), inputs);
    if (words.length === ENTRY_WORDS * LIST_ENTRIES) this.#pack(memo);
  }

  /** The last word of an entry that is not in doubt, or `undefined` if its value is no data. */
  #inputsOf(entry: Computed): number | undefined {
    const { value, rawKey } = entry;
    if (isUnread(entry)) return isObject(value) && !isOfDataKind(value) ? undefined : FROM_UNREAD_CODE;
    // Another snapshot may have captured other values, and must still give each key the same value.
    return isOnlyData(value) ? stir(this.#wholeHasher.hashOf(rawKey), hashKey(this.snapshot)) | 1 : undefined;
  }
}

/** A file's new contents are right after the driver has emptied the memo, so they count only where that is heard. */
function isUnread({ unread, address }: Computed): boolean {
  if (address.isBorrowed) return false;
  return unread === "package" || (unread !== undefined && address.isClearHeard);
}
