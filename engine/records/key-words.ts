// This file spells a key in three 32-bit words: in full if it is a number or a short string, and by its hash if not.
import { notInlined } from "../support/not-inlined";
import type { CompoundKeys } from "./compound-keys";
import { asNumberKey, avalanche, hashKey, stir } from "./keys";

/** How many keys can be looked up at once: enough to hide the wait for memory, and few enough to stay cached. */
export const KEY_BATCH = 256;
/** The words that a table keeps for a key: one of its own, and the three of the spelling. */
export const SLOT_WORDS = 4;

/** Third words that no string has, since a string that is spelled in full has no character 0. */
export const WHOLE = 0x100;
const FLOAT = 0x200;
export const HASHED = 0x300;
/** The words of a compound key are its hash, and where its full spelling starts. */
export const COMPOUND = 0x400;

/** Three words hold twelve one-byte characters. Longer strings are also those that V8 makes by slicing. */
export const INLINE_CHARACTERS = 12;

/** For each key of a batch: where the search for it starts, then its three words. */
export const words = new Int32Array(SLOT_WORDS * KEY_BATCH);

const float = new Float64Array(1);
const floatWords = new Int32Array(float.buffer);

/** Writes the key to `words`, from `at` on. */
export function spell(key: unknown, at: number, compounds: CompoundKeys): void {
  if (typeof key === "number") spellNumber(key, at);
  else if (typeof key !== "string" || !spellShortString(key, at)) spellOther(key, at, compounds);
}

/** Writes a range of at most `KEY_BATCH` keys to `words`. */
export const spellAll = notInlined(
  (keys: readonly unknown[], from: number, to: number, compounds: CompoundKeys): void => {
    compounds.startBatch();
    for (let row = from; row < to; row++) spell(keys[row], SLOT_WORDS * (row - from), compounds);
  },
);

/** Mixed afresh, because the keys of one partition all agree in part of their `hashKey`. */
export function startOf(a: number, b: number, c: number): number {
  return avalanche(stir(stir(a, 0x5bd1e995), c === COMPOUND ? 0 : b) ^ c) & -SLOT_WORDS;
}

function spellNumber(key: number, at: number): void {
  // -0 becomes the same key as 0, as in a `Map`.
  if ((key & 0x7fffffff) === key) return put(at, key | 0, 0, WHOLE);
  // NaN has many bit patterns, and they are one key.
  float[0] = key === key ? key : NaN;
  put(at, floatWords[0]!, floatWords[1]!, FLOAT);
}

function spellOther(key: unknown, at: number, compounds: CompoundKeys): void {
  const number = asNumberKey(key);
  if (typeof number === "number") return spellNumber(number, at);
  const start = typeof key === "object" && key !== null ? compounds.spell(key) : -1;
  if (start < 0) put(at, hashKey(key), 0, HASHED);
  else put(at, compounds.hashAt(start), start, COMPOUND);
}

function spellShortString(key: string, at: number): boolean {
  if (key.length > INLINE_CHARACTERS) return false;
  let a = 0;
  let b = 0;
  let c = 0;
  let outOfRange = 0;
  for (let i = 0; i < key.length; i++) {
    const code = key.charCodeAt(i);
    outOfRange |= code | (code - 1);
    c = (c << 8) | (b >>> 24);
    b = (b << 8) | (a >>> 24);
    a = (a << 8) | code;
  }
  put(at, a, b, c);
  return outOfRange >>> 8 === 0;
}

export function put(at: number, a: number, b: number, c: number): void {
  words[at] = startOf(a, b, c);
  words[at + 1] = a;
  words[at + 2] = b;
  words[at + 3] = c;
}
