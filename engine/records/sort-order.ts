import { compareKeys, isDescending } from "./order";

/** Below this many keys, setting up a radix pass costs more than comparing them. */
const RADIX_THRESHOLD = 96;
/** Runs this short are sorted by insertion, which allocates nothing. */
const INSERTION_THRESHOLD = 8;
/** Strings that still tie after this many characters are left to comparison. */
const MAX_RADIX_OFFSET = 256;
const DIGIT_BITS = 11;

const float = new Float64Array(1);
const floatWords = new Uint32Array(float.buffer);

/**
 * The indexes of `keys` in sorted order; equal keys keep theirs. The keys' leading number or string is
 * sorted 32 bits at a time in typed arrays, and only what still ties needs `compareKeys`.
 */
export function sortedOrder(keys: readonly unknown[], ascending: boolean): Uint32Array {
  return new Sorter(keys, ascending).sort();
}

class Sorter {
  private readonly order: Uint32Array;
  private readonly words: Uint32Array;
  private readonly spareOrder: Uint32Array;
  private readonly spareWords: Uint32Array;
  private readonly counts = new Uint32Array(1 << DIGIT_BITS);
  private readonly sign: number;
  /** All ones where the leading field is sorted downwards. */
  private flip = 0;

  constructor(
    private readonly keys: readonly unknown[],
    ascending: boolean,
  ) {
    this.order = new Uint32Array(keys.length);
    for (let index = 0; index < keys.length; index++) this.order[index] = index;
    this.words = new Uint32Array(keys.length);
    this.spareOrder = new Uint32Array(keys.length);
    this.spareWords = new Uint32Array(keys.length);
    this.sign = ascending ? 1 : -1;
  }

  sort(): Uint32Array {
    let leading = this.keys;
    this.flip = this.sign < 0 ? ~0 : 0;
    while (leading.length > 0 && typeof leading[0] === "object") {
      if (leading.every((key) => Array.isArray(key) && key.length > 0)) {
        leading = leading.map((key) => (key as unknown[])[0]);
      } else if (leading.every(isDescending)) {
        leading = leading.map((key) => key.$descending);
        this.flip = ~this.flip;
      } else if (leading.every((key) => key instanceof Date)) {
        leading = leading.map((key) => key.getTime());
      } else break;
    }
    if (leading.every((key) => typeof key === "string")) this.sortStrings(leading, 0, leading.length, 0);
    else if (leading.every((key) => typeof key === "number")) this.sortNumbers(leading, 0, leading.length, 1);
    else this.sortByComparing(0, leading.length);
    return this.order;
  }

  /** `half` is 1 for the high word of each number, then 0 for the low one. */
  private sortNumbers(numbers: readonly number[], start: number, end: number, half: number): void {
    if (end - start < RADIX_THRESHOLD || half < 0) return this.sortByComparing(start, end);
    for (let at = start; at < end; at++) {
      const value = numbers[this.order[at]!]!;
      float[0] = value + 0;
      // A double's bits sort like its value once negatives are inverted and the sign bit is set on the rest.
      const word = value < 0 ? ~floatWords[half]! : floatWords[half]! | (half << 31);
      this.words[at] = (value === value ? word : ~0) ^ this.flip;
    }
    this.sortByWords(start, end, (from, to) => this.sortNumbers(numbers, from, to, half - 1));
  }

  private sortStrings(strings: readonly string[], start: number, end: number, offset: number): void {
    if (end - start < RADIX_THRESHOLD || offset > MAX_RADIX_OFFSET) return this.sortByComparing(start, end);
    const step =
      this.packCharacters(strings, start, end, offset, 4) ||
      this.packCharacters(strings, start, end, offset, 2);
    this.sortByWords(start, end, (from, to) => {
      const hasEnded = strings[this.order[from]!]!.length < offset + step;
      if (hasEnded) this.sortByComparing(from, to);
      else this.sortStrings(strings, from, to, offset + step);
    });
  }

  /** Packs `count` characters of each string into its word, and returns that count, or 0 if they do not fit. */
  private packCharacters(
    strings: readonly string[],
    start: number,
    end: number,
    offset: number,
    count: number,
  ): number {
    const bits = 32 / count;
    for (let at = start; at < end; at++) {
      const text = strings[this.order[at]!]!;
      let word = 0;
      for (let i = offset; i < offset + count; i++) {
        const code = i < text.length ? text.charCodeAt(i) : 0;
        if (code >>> bits !== 0) return 0;
        word = (word << bits) | code;
      }
      this.words[at] = word ^ this.flip;
    }
    return count;
  }

  /** A stable radix sort by `words`, after which `sortTies` gets each run of equal ones. */
  private sortByWords(start: number, end: number, sortTies: (start: number, end: number) => void): void {
    for (let shift = 0; shift < 32; shift += DIGIT_BITS) this.sortByDigit(start, end, shift);
    for (let from = start, to = start + 1; from < end; from = to++) {
      while (to < end && this.words[to] === this.words[from]) to++;
      if (to - from > 1) sortTies(from, to);
    }
  }

  private sortByDigit(start: number, end: number, shift: number): void {
    const { words, order, spareWords, spareOrder, counts } = this;
    const mask = counts.length - 1;
    counts.fill(0);
    for (let at = start; at < end; at++) counts[(words[at]! >>> shift) & mask]!++;
    if (counts[(words[start]! >>> shift) & mask] === end - start) return;
    for (let digit = 0, next = start; digit <= mask; digit++) {
      const count = counts[digit]!;
      counts[digit] = next;
      next += count;
    }
    for (let at = start; at < end; at++) {
      const to = counts[(words[at]! >>> shift) & mask]!++;
      spareWords[to] = words[at]!;
      spareOrder[to] = order[at]!;
    }
    words.set(spareWords.subarray(start, end), start);
    order.set(spareOrder.subarray(start, end), start);
  }

  private sortByComparing(start: number, end: number): void {
    const { keys, order, sign } = this;
    if (end - start > INSERTION_THRESHOLD) {
      order.subarray(start, end).sort((a, b) => sign * compareKeys(keys[a], keys[b]) || a - b);
      return;
    }
    for (let next = start + 1; next < end; next++) {
      const index = order[next]!;
      let at = next;
      for (; at > start && sign * compareKeys(keys[order[at - 1]!], keys[index]) > 0; at--)
        order[at] = order[at - 1]!;
      order[at] = index;
    }
  }
}
