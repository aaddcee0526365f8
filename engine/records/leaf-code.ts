// This file holds the pieces of generated code that move one value, which has no parts with shapes of their own.
// In that code `i`, `f`, `l`, `t` and `o` are the cursors in the ints, floats, letters, text and others, and `first`
// is the record, or the key of a pair.
import { MAX_TYPED_LENGTH, type Leaf } from "./shape";

export const putInt = (value: string): string =>
  `if (i === ints.length) ints = columns.growInts(); ints[i++] = ${value};`;
const putFloat = (value: string): string =>
  `if (f === floats.length) floats = columns.growFloats(); floats[f++] = ${value};`;
const putOther = (value: string): string => `columns.addOther(o++, ${value});`;

/** Stands in generated code for the value of a field that an object lacks. */
export const ABSENT = Symbol("absent");

interface LeafCode {
  fits(value: string): string;
  put(value: string): string;
  readonly get: string;
  /** Moves the cursors past the value, if that is quicker than making it. */
  readonly skip?: string;
}

const COLUMNS = {
  floats: { cursor: "f", grow: "growFloats" },
  ints: { cursor: "i", grow: "growInts" },
  letters: { cursor: "l", grow: "growLetters" },
};

/** Its length goes first, so `get` can take `ints[i++]` elements. */
function typedArray(type: string, column: keyof typeof COLUMNS, get: string): LeafCode {
  const { cursor, grow } = COLUMNS[column];
  return {
    fits: (value) =>
      `${value} instanceof ${type} && Object.getPrototypeOf(${value}) === ${type}.prototype && ${value}.length <= ${MAX_TYPED_LENGTH}`,
    put: (value) => `${putInt(`${value}.length`)}
      while (${cursor} + ${value}.length > columns.${column}.length) columns.${grow}();
      columns.${column}.set(${value}, ${cursor}); ${cursor} += ${value}.length;
      ({ ints, floats } = columns);`,
    get,
  };
}

export const LEAVES: Record<Leaf, LeafCode> = {
  int: {
    // V8 has a quick test for -0, but calls `Object.is` for any other pair of numbers.
    fits: (value) =>
      `typeof ${value} === "number" && (${value} | 0) === ${value} && !Object.is(${value}, -0)`,
    put: putInt,
    get: "ints[i++]",
  },
  float: { fits: (value) => `typeof ${value} === "number"`, put: putFloat, get: "floats[f++]" },
  string: {
    fits: (value) => `typeof ${value} === "string"`,
    // The length of a string that is in the text has its bits inverted.
    put: (value) =>
      `if (columns.addLetters(l, ${value})) { ${putInt(`${value}.length`)} l += ${value}.length; }
      else { ${putInt(`~${value}.length`)} text += ${value}; }`,
    get: "ints[i] >= 0 ? letters.substring(l, (l += ints[i++])) : text.substring(t, (t += ~ints[i++]))",
    skip: "ints[i] >= 0 ? (l += ints[i++]) : (t += ~ints[i++])",
  },
  boolean: {
    fits: (value) => `typeof ${value} === "boolean"`,
    put: (value) => putInt(`${value} ? 1 : 0`),
    get: "ints[i++] === 1",
  },
  date: {
    fits: (value) => `${value} instanceof Date && ${value}.constructor === Date`,
    put: (value) => putFloat(`${value}.getTime()`),
    get: "new Date(floats[f++])",
    skip: "f++",
  },
  Float64Array: typedArray("Float64Array", "floats", "floats.slice(f, (f += ints[i++]))"),
  Float32Array: typedArray(
    "Float32Array",
    "floats",
    "new Float32Array(floats.subarray(f, (f += ints[i++])))",
  ),
  Int32Array: typedArray("Int32Array", "ints", "ints.slice(i + 1, (i += 1 + ints[i]))"),
  Uint8Array: typedArray("Uint8Array", "letters", "letterBytes.slice(l, (l += ints[i++]))"),
  Buffer: typedArray("Buffer", "letters", "Buffer.from(letterBytes.subarray(l, (l += ints[i++])))"),
  bigint: {
    fits: (value) => `typeof ${value} === "bigint"`,
    // One that a number cannot hold goes among the others, and leaves NaN in its place.
    put: (value) =>
      `if (Number.isSafeInteger(Number(${value}))) { ${putFloat(`Number(${value})`)} }
      else { ${putFloat("NaN")} ${putOther(value)} }`,
    get: "Number.isNaN(floats[f++]) ? others[o++] : BigInt(floats[f - 1])",
  },
  null: { fits: (value) => `${value} === null`, put: () => "", get: "null" },
  undefined: { fits: (value) => `${value} === undefined`, put: () => "", get: "undefined" },
  key: { fits: (value) => `typeof ${value} === "string" && ${value} === first`, put: () => "", get: "first" },
  unread: { fits: (value) => `isPrimitive(${value})`, put: () => "", get: "undefined" },
  absent: { fits: (value) => `${value} === ABSENT`, put: () => "", get: "ABSENT" },
  any: { fits: () => "true", put: putOther, get: "others[o++]" },
};
