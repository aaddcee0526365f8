// This file holds the hash table behind combining, grouping and joining.
import { notInlined } from "../support/not-inlined";
import { CompoundKeys } from "./compound-keys";
import { copyRecord } from "./copy";
import { COMPOUND, HASHED, KEY_BATCH, SLOT_WORDS, spell, spellAll, startOf, WHOLE, words } from "./key-words";
import { keysEqual } from "./keys";
import { mixedArray } from "./mixed-array";
import { ShortStrings } from "./short-strings";

const INITIAL_SLOTS = 64;
/** Whole numbers are looked up by index once they fill at least one in this many places up to the largest. */
const SPARSEST_INDEX = 8;
/** A table of this size stays in the processor's cache. */
const CACHED_BYTES = 128 * 1024;
/** Until it has room for the expected keys, or for this many, a table grows eightfold at a time. */
const MOST_FORESEEN_KEYS = 250_000;
/** Up to this many keys have eight slots each, not two, so that the processor can foresee where a search ends. */
const FEW_KEYS = 1024;
const NO_INDEX = new Int32Array(0);
/** In place of a key, it finds only one that is spelled in full. */
const NOT_MADE = Symbol("not made");

interface KeyTableOptions {
  /** If false, `keys` holds only those that the table needs to compare. */
  readonly listsKeys?: boolean;
  /** How many keys are likely to come. Ids that will lie close together in the end are then indexed from the start. */
  readonly expectedSize?: number;
}

/**
 * Numbers keys 0, 1, 2… in order of first sight, comparing them by value. Numbers and short strings sit
 * whole in their slot, so that finding one touches a single cache line and no heap object. Whole numbers
 * that lie close together, as ids do, need no slot at all.
 */
export class KeyTable {
  /** Indexed by id. */
  keys = mixedArray(0);
  /** Whether a key is a bigint, which may have been found as a number that equals it. */
  hasBigints = false;
  /** A slot is the key's id plus one (0 marks it free), then the key's three words. */
  private slots = new Int32Array(SLOT_WORDS * INITIAL_SLOTS);
  private usedSlots = 0;
  /** The id plus one of each whole number below its length. Those keys are never in `slots`. */
  private index = NO_INDEX;
  private largestWhole = -1;
  private compounds = new CompoundKeys();
  private ids = new Int32Array(KEY_BATCH);
  private readonly listsKeys: boolean;
  private readonly expectedSize: number;

  constructor({ listsKeys = true, expectedSize = 0 }: KeyTableOptions = {}) {
    this.listsKeys = listsKeys;
    this.expectedSize = expectedSize;
  }

  get size(): number {
    return this.keys.length;
  }

  /** The bytes that the table itself takes, without the keys. */
  get bytes(): number {
    return this.slots.byteLength + this.index.byteLength + this.compounds.words.byteLength;
  }

  /** The key's id. An unknown key gets the next id if `insert` is set, and -1 otherwise. */
  idOf(key: unknown, insert: boolean): number {
    this.compounds.startBatch();
    spell(key, 0, this.compounds);
    return this.find(key, 0, insert);
  }

  /**
   * `idOf` for the first `count` keys. In a table beyond the processor's cache this is several times faster
   * than one key at a time. The result is valid only until the next call.
   */
  idsOf(keys: readonly unknown[], count: number, insert: boolean): Int32Array {
    if (count === 1) this.ids[0] = this.idOf(keys[0], insert);
    else KeyTable.findAll(this, keys, count, insert);
    return this.ids;
  }

  /** As `idsOf` with `insert`. It makes a string only of a key that is new. */
  addShortStrings(keys: ShortStrings, count: number): Int32Array {
    if (this.ids.length < count) this.ids = new Int32Array(powerOfTwoAbove(count));
    for (let from = 0; from < count; from += KEY_BATCH) {
      const to = Math.min(count, from + KEY_BATCH);
      ShortStrings.spellAll(keys, from, to, this.compounds);
      KeyTable.addSpelled(this, keys, from, to);
    }
    return this.ids;
  }

  clear(): void {
    this.keys = mixedArray(0);
    this.slots = new Int32Array(SLOT_WORDS * INITIAL_SLOTS);
    this.usedSlots = 0;
    this.index = NO_INDEX;
    this.largestWhole = -1;
    this.compounds = new CompoundKeys();
  }

  private static readonly findAll = notInlined(
    (table: KeyTable, keys: readonly unknown[], count: number, insert: boolean): void => {
      if (table.ids.length < count) table.ids = new Int32Array(powerOfTwoAbove(count));
      for (let from = 0, to; from < count; from = to) {
        from = KeyTable.findInIndex(table, keys, from, count, insert);
        to = Math.min(count, from + KEY_BATCH);
        if (from === to) break;
        spellAll(keys, from, to, table.compounds);
        KeyTable.findSpelled(table, keys, from, to, insert);
      }
    },
  );

  /** Fills `ids` without hashing, and returns the row of the first key that the index has no place for. */
  private static readonly findInIndex = notInlined(
    (table: KeyTable, keys: readonly unknown[], from: number, to: number, insert: boolean): number => {
      const { ids, index } = table;
      let row = from;
      for (; row < to; row++) {
        const key = keys[row];
        const isWhole = typeof key === "number" && (key & 0x7fffffff) === key;
        if (!isWhole || key >= index.length) break;
        // `insert` comes first, so that a mere search has no branch that waits for memory.
        if (insert && index[key] === 0) index[key] = table.keys.push(key);
        ids[row] = index[key]! - 1;
      }
      return row;
    },
  );

  /** Fills `ids` for the keys that are in `words`. */
  private static readonly findSpelled = notInlined(
    (table: KeyTable, keys: readonly unknown[], from: number, to: number, insert: boolean): void => {
      const { ids, slots } = table;
      // V8 would drop the reads if their result went nowhere.
      if (table.bytes > CACHED_BYTES)
        ids[from] = prefetch(to - from, slots, table.index, table.compounds.words);
      for (let row = from; row < to; row++)
        ids[row] = table.find(keys[row], SLOT_WORDS * (row - from), insert);
    },
  );

  /** As `findSpelled`. */
  private static readonly addSpelled = notInlined(
    (table: KeyTable, keys: ShortStrings, from: number, to: number): void => {
      const { ids, slots } = table;
      if (table.bytes > CACHED_BYTES)
        ids[from] = prefetch(to - from, slots, table.index, table.compounds.words);
      for (let row = from; row < to; row++) {
        const spelling = SLOT_WORDS * (row - from);
        const id = table.find(NOT_MADE, spelling, false);
        ids[row] = id >= 0 ? id : table.find(keys.at(row), spelling, true);
      }
    },
  );

  /** `spelling` is where the key lies in `words`. */
  private find(key: unknown, spelling: number, insert: boolean): number {
    const { slots, index } = this;
    const a = words[spelling + 1]!;
    const b = words[spelling + 2]!;
    const c = words[spelling + 3]!;
    if (c === WHOLE && a < index.length) {
      if (insert && index[a] === 0) index[a] = this.list(key, c);
      return index[a]! - 1;
    }
    const mask = slots.length - 1;
    for (let at = words[spelling]! & mask; ; at = (at + SLOT_WORDS) & mask) {
      const id = slots[at]! - 1;
      if (id < 0) return insert ? this.insert(key, at, a, b, c) : -1;
      if (slots[at + 1] !== a || slots[at + 3] !== c) continue;
      if (c === COMPOUND) {
        if (this.compounds.areEqual(slots[at + 2]!, b)) return id;
      } else if (slots[at + 2] === b && (c !== HASHED || keysEqual(this.keys[id], key))) return id;
    }
  }

  private insert(key: unknown, at: number, a: number, b: number, c: number): number {
    const size = this.list(key, c);
    const { slots } = this;
    slots[at] = size;
    slots[at + 1] = a;
    slots[at + 2] = c === COMPOUND ? this.compounds.keep(b) : b;
    slots[at + 3] = c;
    if (c === WHOLE && a > this.largestWhole) this.largestWhole = a;
    if (SLOT_WORDS * slotsFor(++this.usedSlots) > slots.length) this.makeRoom();
    return size - 1;
  }

  /** Adds a key to `keys`, and returns their number. `kind` is its third word. */
  private list(key: unknown, kind: number): number {
    this.hasBigints ||= typeof key === "bigint";
    if (kind !== HASHED && !this.listsKeys) return this.keys.push(undefined);
    return this.keys.push(kind === HASHED || kind === COMPOUND ? detach(key) : key);
  }

  private makeRoom(): void {
    const { largestWhole, index } = this;
    const size = Math.max(this.size, this.expectedSize);
    if (largestWhole >= index.length && largestWhole < SPARSEST_INDEX * size) this.extendIndex();
    const foreseen = Math.min(4 * this.usedSlots, this.expectedSize, MOST_FORESEEN_KEYS);
    // This is at least twice the size, unless keys have just left for the index.
    this.rehash(Math.max(INITIAL_SLOTS, powerOfTwoAbove(slotsFor(Math.max(this.usedSlots, foreseen)))));
  }

  /** Moves every whole number from its slot to the index. */
  private extendIndex(): void {
    const { slots } = this;
    const index = new Int32Array(powerOfTwoAbove(this.largestWhole));
    index.set(this.index);
    this.index = index;
    for (let at = 0; at < slots.length; at += SLOT_WORDS) {
      if (slots[at + 3] !== WHOLE) continue;
      index[slots[at + 1]!] = slots[at]!;
      slots[at] = 0;
      this.usedSlots--;
    }
  }

  private rehash(count: number): void {
    const old = this.slots;
    const slots = (this.slots = new Int32Array(SLOT_WORDS * count));
    const mask = slots.length - 1;
    for (let from = 0; from < old.length; from += SLOT_WORDS) {
      if (old[from] === 0) continue;
      let at = startOf(old[from + 1]!, old[from + 2]!, old[from + 3]!) & mask;
      while (slots[at] !== 0) at = (at + SLOT_WORDS) & mask;
      for (let word = 0; word < SLOT_WORDS; word++) slots[at + word] = old[from + word]!;
    }
  }
}

/** Reads what finding the keys in `words` will. Nothing here waits for a read, so many cache lines come at once. */
const prefetch = notInlined(
  (count: number, slots: Int32Array, index: Int32Array, spellings: Int32Array): number => {
    const mask = slots.length - 1;
    let read = 0;
    for (let at = 0; at < SLOT_WORDS * count; at += SLOT_WORDS) {
      const isIndexed = words[at + 3] === WHOLE && words[at + 1]! < index.length;
      read ^= isIndexed ? index[words[at + 1]!]! : slots[words[at]! & mask]!;
    }
    if (words[3] !== COMPOUND) return read;
    for (let at = 0; at < SLOT_WORDS * count; at += SLOT_WORDS) {
      const slot = words[at]! & mask;
      if (slots[slot + 3] === COMPOUND) read ^= spellings[slots[slot + 2]!]!;
    }
    return read;
  },
);

/** An object may be changed later, and a substring keeps the whole text that it was cut from alive. */
function detach(key: unknown): unknown {
  return typeof key === "string" ? ` ${key}`.slice(1) : copyRecord(key);
}

function slotsFor(keys: number): number {
  return Math.max(2 * keys, 8 * Math.min(keys, FEW_KEYS));
}

function powerOfTwoAbove(value: number): number {
  return 2 ** (32 - Math.clz32(value));
}
