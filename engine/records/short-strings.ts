// This file spells a batch's string keys straight from its bytes, as `key-words.ts` spells them from strings. That is
// several times faster than making each string and reading its characters.
import { notInlined } from "../support/not-inlined";
import type { DecodedColumns } from "./columns";
import type { CompoundKeys } from "./compound-keys";
import { INLINE_CHARACTERS, put, SLOT_WORDS, spell } from "./key-words";

/** Of the word that ends so many bytes after a string's start, the bits that belong to the string. From -8 on. */
const MASKS = Int32Array.from({ length: 21 }, (_, at) => 2 ** (8 * Math.min(Math.max(at - 8, 0), 4)) - 1);

/** Strings of at most `INLINE_CHARACTERS`, which are still parts of a batch's letters. */
export class ShortStrings {
  /** It starts early, in the batch's header or columns, so that every string has three whole words that end with it. */
  private readonly view: DataView;

  /** `places` has the start and the length of each string. */
  constructor(
    private readonly columns: DecodedColumns,
    private readonly places: Int32Array,
  ) {
    const { buffer, byteOffset, length } = columns.letterBytes;
    this.view = new DataView(buffer, byteOffset - INLINE_CHARACTERS, length + INLINE_CHARACTERS);
  }

  at(row: number): string {
    const start = this.places[2 * row]!;
    return this.columns.letters.substring(start, start + this.places[2 * row + 1]!);
  }

  /** As `spellAll`. */
  static readonly spellAll = notInlined(
    (keys: ShortStrings, from: number, to: number, compounds: CompoundKeys): void => {
      const { view, places } = keys;
      for (let row = from; row < to; row++) {
        const length = places[2 * row + 1]!;
        const first = places[2 * row]! + length;
        const maskA = MASKS[length + 8]!;
        const maskB = MASKS[length + 4]!;
        const maskC = MASKS[length]!;
        const a = view.getInt32(first + 8);
        const b = view.getInt32(first + 4);
        const c = view.getInt32(first);
        const at = SLOT_WORDS * (row - from);
        if (zeroBytes(a | ~maskA) | zeroBytes(b | ~maskB) | zeroBytes(c | ~maskC))
          spell(keys.at(row), at, compounds);
        else put(at, a & maskA, b & maskB, c & maskC);
      }
    },
  );
}

/** It is 0 unless one of the word's bytes is. */
function zeroBytes(word: number): number {
  return (word - 0x01010101) & ~word & 0x80808080;
}
