// How each kind of object is written on a tape, and compared with that later. None of it calls the user's code.
import { types } from "node:util";
import { crc32 } from "node:zlib";

/** For each object in turn: the object, its layout, and what that layout wrote. One array is far smaller than many. */
export type Tape = unknown[];

export interface Layout {
  write(object: object, tape: Tape): void;
  /** Where the object's part of the tape ends, or `CHANGED`. */
  compare(object: object, tape: Tape, at: number): number;
}

export const CHANGED = -1;

type Fields = Record<string, unknown>;

/** For the built-in kinds whose content is not in fields. */
export function builtInLayout(object: object): Layout | undefined {
  if (Array.isArray(object)) return ARRAY;
  if (Object.getPrototypeOf(object) === Object.prototype) return undefined;
  if (types.isDate(object)) return DATE;
  if (types.isMap(object)) return MAP;
  if (types.isSet(object)) return SET;
  if (ArrayBuffer.isView(object) || types.isArrayBuffer(object)) return BYTES;
  return object instanceof URL || object instanceof URLSearchParams ? ADDRESS : undefined;
}

/** The fields of an object, except those that a task may fill. Objects with the same names can share one. */
export class FieldsLayout implements Layout {
  constructor(
    /** Every enumerable name, and those of them whose values are compared. */
    readonly names: readonly string[],
    private readonly watched: readonly string[],
    /** Whether a task may add a field of this name, or delete it. */
    private readonly isFree: (name: string) => boolean,
  ) {}

  write(object: object, tape: Tape): void {
    for (const name of this.watched) tape.push((object as Fields)[name]);
  }

  compare(object: object, tape: Tape, at: number): number {
    const { names, watched, isFree } = this;
    const end = at + watched.length;
    if (watched.length === names.length && this.#isSame(object as Fields, tape, at)) return end;
    const fixed = (all: readonly string[]): number => all.filter((name) => !isFree(name)).length;
    const holdsSame = watched.every((name, index) => Object.is((object as Fields)[name], tape[at + index]));
    return holdsSame && fixed(Object.keys(object)) === fixed(names) ? end : CHANGED;
  }

  /** V8 reads a field that `for…in` has named without looking it up. */
  #isSame(object: Fields, tape: Tape, at: number): boolean {
    const { names } = this;
    let index = 0;
    for (const name in object) {
      if (name !== names[index] || !Object.is(object[name], tape[at + index])) return false;
      index++;
    }
    return index === names.length;
  }
}

const ARRAY: Layout = {
  write(array: unknown[], tape) {
    tape.push(array.length);
    for (let index = 0; index < array.length; index++) tape.push(array[index]);
  },
  compare(array: unknown[], tape, at) {
    if (array.length !== tape[at++]) return CHANGED;
    for (let index = 0; index < array.length; index++)
      if (!Object.is(array[index], tape[at++])) return CHANGED;
    return at;
  },
};

const MAP: Layout = {
  write(map: Map<unknown, unknown>, tape) {
    tape.push(Reflect.get(Map.prototype, "size", map));
    Map.prototype.forEach.call(map, (value, key) => tape.push(key, value));
  },
  compare(map: Map<unknown, unknown>, tape, at) {
    if (Reflect.get(Map.prototype, "size", map) !== tape[at++]) return CHANGED;
    let isSame = true;
    Map.prototype.forEach.call(map, (value, key) => {
      isSame &&= Object.is(key, tape[at++]) && Object.is(value, tape[at++]);
    });
    return isSame ? at : CHANGED;
  },
};

const SET: Layout = {
  write(set: Set<unknown>, tape) {
    tape.push(Reflect.get(Set.prototype, "size", set));
    Set.prototype.forEach.call(set, (member) => tape.push(member));
  },
  compare(set: Set<unknown>, tape, at) {
    if (Reflect.get(Set.prototype, "size", set) !== tape[at++]) return CHANGED;
    for (const member of Set.prototype.values.call(set)) if (!Object.is(member, tape[at++])) return CHANGED;
    return at;
  },
};

const DATE = summarised((date) => Date.prototype.getTime.call(date));

const ADDRESS = summarised((address) =>
  (address instanceof URL ? URL : URLSearchParams).prototype.toString.call(address),
);

/** A checksum, since a copy would double the memory of the largest tables. */
const BYTES = summarised((bytes) => {
  if ((bytes as ArrayBuffer).byteLength === 0) return 0;
  return crc32(ArrayBuffer.isView(bytes) ? (bytes as Uint8Array) : new Uint8Array(bytes as ArrayBuffer));
});

function summarised(summaryOf: (object: object) => unknown): Layout {
  return {
    write: (object, tape) => void tape.push(summaryOf(object)),
    compare: (object, tape, at) => (Object.is(summaryOf(object), tape[at]) ? at + 1 : CHANGED),
  };
}
