import type { ClassTable } from "./classes";
import { copyRecord } from "./copy";
import { avalanche, hashKey, keysEqual, stir } from "./keys";

/** A slot is the key's id plus one (0 marks it free), then three words that stand for the key. */
const SLOT = 4;
const INITIAL_SLOTS = 64;
/** Three words hold twelve one-byte characters. Longer strings are also those that V8 makes by slicing. */
const INLINE_CHARACTERS = 12;
/** Third words that no inline string has, since its characters are never 0. */
const NUMBER = 0x100;
const HASHED = 0x200;

const float = new Float64Array(1);
const floatWords = new Int32Array(float.buffer);

/**
 * Numbers keys 0, 1, 2… in order of first sight, comparing them by value. Numbers and short strings sit
 * whole in their slot, so that finding one touches a single cache line and no heap object.
 */
export class KeyTable {
  /** Indexed by id. */
  keys: unknown[] = [];
  private slots = new Int32Array(SLOT * INITIAL_SLOTS);

  constructor(private readonly classes: ClassTable) {}

  get size(): number {
    return this.keys.length;
  }

  /** The bytes that the table itself takes, without the keys. */
  get bytes(): number {
    return this.slots.byteLength;
  }

  /** The key's id. An unknown key gets the next id if `insert` is set, and -1 otherwise. */
  idOf(key: unknown, insert: boolean): number {
    let a = 0;
    let b = 0;
    let c = HASHED;
    if (typeof key === "number") {
      // Adding 0 turns -0 into 0; every NaN becomes the same one.
      float[0] = key === key ? key + 0 : NaN;
      a = floatWords[0]!;
      b = floatWords[1]!;
      c = NUMBER;
    } else if (typeof key === "string" && key.length <= INLINE_CHARACTERS) {
      let outOfRange = 0;
      c = 0;
      for (let i = 0; i < key.length; i++) {
        const code = key.charCodeAt(i);
        outOfRange |= code | (code - 1);
        const byte = code << (8 * (i & 3));
        if (i < 4) a |= byte;
        else if (i < 8) b |= byte;
        else c |= byte;
      }
      if (outOfRange >>> 8 !== 0) c = HASHED;
    }
    if (c === HASHED) {
      a = hashKey(key);
      b = 0;
    }

    const { slots } = this;
    const mask = slots.length - 1;
    for (let at = home(a, b, c) & mask; ; at = (at + SLOT) & mask) {
      const id = slots[at]! - 1;
      if (id < 0) return insert ? this.insert(key, at, a, b, c) : -1;
      if (slots[at + 1] === a && slots[at + 2] === b && slots[at + 3] === c) {
        if (c !== HASHED || keysEqual(this.keys[id], key)) return id;
      }
    }
  }

  clear(): void {
    this.keys = [];
    this.slots = new Int32Array(SLOT * INITIAL_SLOTS);
  }

  private insert(key: unknown, at: number, a: number, b: number, c: number): number {
    const size = this.keys.push(c === HASHED ? this.detach(key) : key);
    const { slots } = this;
    slots[at] = size;
    slots[at + 1] = a;
    slots[at + 2] = b;
    slots[at + 3] = c;
    if (2 * SLOT * size > slots.length) this.grow();
    return size - 1;
  }

  /** An object may be changed later, and a substring keeps the whole text that it was cut from alive. */
  private detach(key: unknown): unknown {
    return typeof key === "string" ? ` ${key}`.slice(1) : copyRecord(key, this.classes);
  }

  private grow(): void {
    const old = this.slots;
    const slots = (this.slots = new Int32Array(2 * old.length));
    const mask = slots.length - 1;
    for (let from = 0; from < old.length; from += SLOT) {
      if (old[from] === 0) continue;
      let at = home(old[from + 1]!, old[from + 2]!, old[from + 3]!) & mask;
      while (slots[at] !== 0) at = (at + SLOT) & mask;
      for (let word = 0; word < SLOT; word++) slots[at + word] = old[from + word]!;
    }
  }
}

/** Mixed afresh, because the keys of one partition all agree in part of their `hashKey`. */
function home(a: number, b: number, c: number): number {
  return avalanche(stir(stir(a, 0x5bd1e995), b) ^ c) & -SLOT;
}
