// This file lists the contents of each kind of object, and later compares the object with that list.
// None of it calls the user's code.
import { types } from "node:util";
import { crc32 } from "node:zlib";
import { hashKey, stir } from "../../records/keys";
import { isObject, ownValue, prototypeOf, sourceOf } from "../values";

/** Reads the contents of one kind of object. Many objects share one list, which is far smaller than a list for each. */
export interface ContentReader {
  append(object: object, list: unknown[]): void;
  /** Whether the object still holds what `append` put in the list, from the index `at`. */
  matches(object: object, list: readonly unknown[], at: number): boolean;
}

type Fields = Record<string, unknown>;

/** For the built-in kinds whose content is not in fields. */
export function builtInReader(object: object): ContentReader | undefined {
  if (Array.isArray(object)) return ARRAY;
  if (Object.getPrototypeOf(object) === Object.prototype) return undefined;
  if (types.isDate(object)) return DATE;
  if (types.isMap(object)) return MAP;
  if (types.isSet(object)) return SET;
  if (ArrayBuffer.isView(object) || types.isArrayBuffer(object)) return BYTES;
  return object instanceof URL || object instanceof URLSearchParams ? ADDRESS : undefined;
}

/** Reads the fields of an object. Objects with the same field names can share one. */
export class FieldReader implements ContentReader {
  constructor(
    /** Every enumerable name. */
    readonly names: readonly string[],
    /** Those of them whose values are compared. */
    private readonly compared: readonly string[] = names,
    private readonly mayGainFields = false,
  ) {}

  append(object: object, list: unknown[]): void {
    for (const name of this.compared) list.push((object as Fields)[name]);
  }

  matches(object: object, list: readonly unknown[], at: number): boolean {
    const { names, compared } = this;
    if (compared === names && this.#matchesInOrder(object as Fields, list, at)) return true;
    return this.matchesExcept(object, list, at, new Set());
  }

  /** The same, but that the fields in `ignored` may have been added, changed or deleted. */
  matchesExcept(object: object, list: readonly unknown[], at: number, ignored: ReadonlySet<string>): boolean {
    const countOf = (names: readonly string[]): number => names.filter((name) => !ignored.has(name)).length;
    const holdsSame = this.compared.every(
      (name, index) => ignored.has(name) || Object.is((object as Fields)[name], list[at + index]),
    );
    return holdsSame && (this.mayGainFields || countOf(Object.keys(object)) === countOf(this.names));
  }

  /** V8 reads a field that `for…in` has named without looking it up. */
  #matchesInOrder(object: Fields, list: readonly unknown[], at: number): boolean {
    const { names } = this;
    let index = 0;
    for (const name in object) {
      if (name !== names[index] || !Object.is(object[name], list[at + index])) return false;
      index++;
    }
    return index === names.length;
  }
}

const ARRAY: ContentReader = {
  append(array: unknown[], list) {
    list.push(array.length);
    for (let index = 0; index < array.length; index++) list.push(array[index]);
  },
  matches(array: unknown[], list, at) {
    if (array.length !== list[at++]) return false;
    for (let index = 0; index < array.length; index++) if (!Object.is(array[index], list[at++])) return false;
    return true;
  },
};

const MAP: ContentReader = {
  append(map: Map<unknown, unknown>, list) {
    list.push(Reflect.get(Map.prototype, "size", map));
    Map.prototype.forEach.call(map, (value, key) => list.push(key, value));
  },
  matches(map: Map<unknown, unknown>, list, at) {
    if (Reflect.get(Map.prototype, "size", map) !== list[at++]) return false;
    let isSame = true;
    Map.prototype.forEach.call(map, (value, key) => {
      isSame &&= Object.is(key, list[at++]) && Object.is(value, list[at++]);
    });
    return isSame;
  },
};

const SET: ContentReader = {
  append(set: Set<unknown>, list) {
    list.push(Reflect.get(Set.prototype, "size", set));
    Set.prototype.forEach.call(set, (member) => list.push(member));
  },
  matches(set: Set<unknown>, list, at) {
    if (Reflect.get(Set.prototype, "size", set) !== list[at++]) return false;
    for (const member of Set.prototype.values.call(set)) if (!Object.is(member, list[at++])) return false;
    return true;
  },
};

/** Reads the writable fields that `FieldReader` and that of arrays pass over, such as those named by symbols. It is slow. */
export const UNLISTED_FIELDS: ContentReader = {
  append(object, list) {
    const fields = unlistedFieldsOf(object);
    list.push(fields.length, ...fields);
  },
  matches(object, list, at) {
    const fields = unlistedFieldsOf(object);
    return fields.length === list[at] && fields.every((part, index) => Object.is(part, list[at + 1 + index]));
  },
};

/** Each one's key, and then its value. */
function unlistedFieldsOf(object: object): unknown[] {
  const keys = Reflect.ownKeys(object);
  const isArray = Array.isArray(object);
  return keys.slice(isArray ? keys.indexOf("length") + 1 : 0).flatMap((key) => {
    const { writable, enumerable } = Object.getOwnPropertyDescriptor(object, key)!;
    const isListed = enumerable && typeof key === "string" && !isArray;
    return writable && !isListed ? [key, ownValue(object, key)] : [];
  });
}

const DATE = summarised((date) => Date.prototype.getTime.call(date));

const ADDRESS = summarised((address) =>
  (address instanceof URL ? URL : URLSearchParams).prototype.toString.call(address),
);

/** A checksum, since a copy would double the memory of the largest tables. */
const BYTES = summarised((bytes) => {
  if ((bytes as ArrayBuffer).byteLength === 0) return 0;
  return crc32(ArrayBuffer.isView(bytes) ? (bytes as Uint8Array) : new Uint8Array(bytes as ArrayBuffer));
});

function summarised(summaryOf: (object: object) => unknown): ContentReader {
  return {
    append: (object, list) => void list.push(summaryOf(object)),
    matches: (object, list, at) => Object.is(summaryOf(object), list[at]),
  };
}

/** A record's copy of an object without a prototype has the ordinary one. */
export function haveOneClass(a: object, b: object): boolean {
  return (prototypeOf(a) ?? Object.prototype) === (prototypeOf(b) ?? Object.prototype);
}

export function haveEqualContents(first: object, second: object): boolean {
  const pairs: [object, object][] = [[first, second]];
  const compared = new Set<object>();
  for (const [a, b] of pairs) {
    if (!haveOneClass(a, b)) return false;
    const [ours, theirs] = [contentsOf(a), contentsOf(b)];
    if (ours.length !== theirs.length) return false;
    for (let at = 0; at < ours.length; at++) {
      const [x, y] = [ours[at], theirs[at]];
      if (Object.is(x, y)) continue;
      if (!isObject(x) || !isObject(y)) return false;
      if (!compared.has(x)) pairs.push([x, y]);
      compared.add(x);
    }
  }
  return true;
}

/** Equal for equal contents, on every thread. It covers the first parts, breadth first. */
export function hashOfContents(value: unknown, maxParts: number): number {
  const parts = [value];
  let hash = 0;
  for (const part of parts) {
    if (!isObject(part)) hash = stir(hash, hashOfPrimitive(part));
    else if (parts.length < maxParts) {
      const inner = Array.isArray(part) ? (part as unknown[]) : contentsOf(part);
      for (let at = 0; at < inner.length && parts.length < maxParts; at++) parts.push(inner[at]);
      hash = stir(hash, inner.length);
    }
  }
  return hash;
}

export function hashOfPrimitive(value: unknown): number {
  if (typeof value === "symbol") return 0;
  // `5n` and `5` are one key, but two values.
  return typeof value === "bigint" ? ~hashKey(value) : hashKey(value);
}

/** What every copy of an object holds. It leaves out getters, which a record does not keep as they are. */
export function contentsOf(object: object): unknown[] {
  if (types.isProxy(object)) return [Symbol()];
  if (typeof object === "function") return [sourceOf(object)];
  if (types.isRegExp(object)) return [object.source, object.flags];
  const contents: unknown[] = types.isNativeError(object) ? [ownValue(object, "message")] : [];
  const reader = builtInReader(object);
  if (reader) reader.append(object, contents);
  else for (const name of Object.keys(object)) contents.push(name, ownValue(object, name));
  return contents;
}
