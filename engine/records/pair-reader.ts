// This file generates the code that reads single values from a batch of pairs, for `encoded-values.ts`.
import type { RecordClasses } from "./classes";
import type { DecodedColumns } from "./columns";
import { COLUMN_NAMES, cursorsIn, stepsOf, type Cursor } from "./cursors";
import { INLINE_CHARACTERS } from "./key-words";
import { LEAVES } from "./leaf-code";
import { RowCode } from "./row-code";
import { membersOf, type Shape } from "./shape";

/** Reads the keys of a batch of pairs first, and its values later, in any order. */
export interface PairReader {
  /** How many cursors must be noted to say where a value starts. */
  readonly cursors: number;
  /** How many primitives a value has at most. It is infinite if the shape does not say. */
  readonly valueWidth: number;
  /** Also writes those cursors, for one value after another. */
  readKeys(columns: DecodedColumns, starts: Int32Array, keys: unknown[]): void;
  /**
   * As `readKeys`, but it only writes each key's start and length in the letters. It gives up, with false, at a key
   * that is not a short string.
   */
  locateKeys(columns: DecodedColumns, starts: Int32Array, places: Int32Array): boolean;
  /** Whether any value may be cut from the letters as a string. */
  readonly valuesUseLetters: boolean;
  readValue(columns: DecodedColumns, starts: Int32Array, row: number, key: unknown): unknown;
  /** Reads the memory where a value starts, to bring it into the processor's cache. */
  prefetch(columns: DecodedColumns, starts: Int32Array, row: number): number;
}

/** For each cursor: a read of its column. */
const READS: Record<Cursor, string> = {
  i: "ints[i]",
  f: "floats[f]",
  l: "letters.charCodeAt(l)",
  t: "0",
  o: "0",
};

export function compilePairReader([key, value]: readonly Shape[], classes: RecordClasses): PairReader {
  const code = new RowCode(classes);
  const readValue = code.read(value!, "value");
  const used = cursorsIn(readValue);
  // A cursor that moves equally far in every row follows from the row's number.
  const strideOf = (cursor: Cursor): number => stepsOf(key!, cursor) + stepsOf(value!, cursor);
  const noted = used.filter((cursor) => Number.isNaN(strideOf(cursor)));
  const startOf = (cursor: Cursor): string =>
    noted.includes(cursor)
      ? `starts[${noted.length} * row + ${noted.indexOf(cursor)}]`
      : `${strideOf(cursor)} * row + ${stepsOf(key!, cursor)}`;
  const goToValue = used.map((cursor) => `let ${cursor} = ${startOf(cursor)};`).join(" ");
  const forEachKey = (takeKey: string): string =>
    `for (let row = 0, i = 0, f = 0, l = 0, t = 0, o = 0; row < rows; row++) {
      ${takeKey}
      ${noted.map((cursor) => `${startOf(cursor)} = ${cursor};`).join(" ")}
      ${skip(value!)}
    }`;
  const locateKey = `const first = ints[i++];
    if (first < 0 || first > ${INLINE_CHARACTERS}) return false;
    places[2 * row] = l;
    l += places[2 * row + 1] = first;`;
  return code.compile(`{
    cursors: ${noted.length},
    valueWidth: ${widthOf(value!)},
    readKeys({ rows, ${COLUMN_NAMES} }, starts, keys) {
      ${forEachKey(`${code.read(key!, "first")} keys[row] = first;`)}
    },
    locateKeys({ rows, ${COLUMN_NAMES} }, starts, places) {
      ${key === "string" ? `${forEachKey(locateKey)} return true;` : "return false;"}
    },
    valuesUseLetters: ${used.includes("l")},
    readValue({ ${COLUMN_NAMES} }, starts, row, first) {
      ${goToValue} ${readValue}
      return value;
    },
    prefetch({ ${COLUMN_NAMES} }, starts, row) {
      ${goToValue}
      return 0 ${used.map((cursor) => `^ ${READS[cursor]}`).join(" ")};
    },
  }`);
}

function widthOf(shape: Shape): number {
  if (typeof shape === "string") return /^(any|Buffer|.*Array)$/.test(shape) ? Infinity : 1;
  if ("either" in shape) return Math.max(...shape.either.map(widthOf));
  return membersOf(shape)?.reduce((sum: number, member) => sum + widthOf(member), 0) ?? Infinity;
}

/** Statements that move the cursors past a value of this shape. */
function skip(shape: Shape): string {
  if (typeof shape === "string") return `${LEAVES[shape].skip ?? LEAVES[shape].get};`;
  if ("collection" in shape) return skip(shape.spread);
  if ("list" in shape) return `for (let left = ints[i++]; left > 0; left--) { ${skip(shape.list)} }`;
  if (!("either" in shape)) return membersOf(shape)!.map(skip).join(" ");
  return `switch (ints[i++]) { ${shape.either.map((variant, tag) => `case ${tag}: ${skip(variant)} break;`).join(" ")} }`;
}
