// The state of a value that cannot be copied is all that the driver can see of it, for a worker to compare its own with.
// This file holds what both sides must read in the same way.
import { types } from "node:util";
import { digestOf } from "./digest";
import { inspect, privateFieldsOf } from "./inspector";
import {
  classNameOf,
  findProperty,
  follow,
  isObject,
  memoised,
  ownKeysOf,
  prototypeOf,
  sourceOf,
  type AnyFunction,
} from "./values";

export type Primitive = string | number | bigint | boolean | null | undefined;

/** `UNSEEN` stands for what is not compared, such as a getter or an object of Node's. */
export type State = Primitive | ObjectState | typeof UNSEEN;

export const UNSEEN = { kind: "unseen" } as const;

export interface ObjectState {
  readonly kind: Kind;
  /** A function's code, a pattern, a time, the name of a class, or a digest of bytes. */
  content?: string;
  /** For a function of the user's, which a worker compiles with additions: the words in it. */
  words?: readonly string[];
  /** Who wrote a function, if the value's own package did, or a code generator that may have put values into it. */
  author?: "package" | "generator";
  readonly properties: Map<string, State>;
  /** Those of a map or a set. */
  readonly entries: [key: State, value: State][];
  /** A function's variables, or an instance's #private fields. Nothing can write to them from outside. */
  readonly hidden: Map<string, State>;
}

type Kind = "plain" | "dictionary" | "array" | "map" | "set" | "date" | "function" | "other";

export interface Reading {
  readonly state: State;
  /** False if the value held more functions than we look into. */
  readonly isComplete: boolean;
}

export function kindOf(object: object): Kind {
  if (typeof object === "function") return "function";
  if (Array.isArray(object)) return "array";
  if (types.isMap(object)) return "map";
  if (types.isSet(object)) return "set";
  if (types.isDate(object)) return "date";
  const prototype: unknown = Object.getPrototypeOf(object);
  if (prototype === null) return "dictionary";
  const isPlain =
    Object.getPrototypeOf(prototype) === null && Object.hasOwn(prototype as object, "hasOwnProperty");
  return isPlain ? "plain" : "other";
}

export function contentOf(object: object): string | undefined {
  if (typeof object === "function") return digestOfCode(sourceOf(object));
  if (types.isRegExp(object)) return `/${object.source}/${object.flags}`;
  if (types.isDate(object)) return String(Date.prototype.getTime.call(object));
  // A logger that is a stream pipes into each of its outputs.
  if (isStream(object))
    return String((follow(object, ["_readableState", "pipes"]) as unknown[] | undefined)?.length);
  if (!ArrayBuffer.isView(object))
    return kindOf(object) === "other" ? classNameOf(prototypeOf(object)) : undefined;
  return digestOf(new Uint8Array(object.buffer, object.byteOffset, object.byteLength));
}

/** Generated code numbers its variables by how much was generated before, so the numbers are left out. */
const digestOfCode = memoised((source) => digestOf(source.replace(/\b([a-z]+)\d+\b/gi, "$1")));

export const wordsIn = memoised((source): ReadonlySet<string> => new Set(source.match(/[\w$]+/g)));

const DAY_MS = 86_400_000;

/** Whether a number was read from the clock, as when a logger notes its last message. */
export function isRecentTime(value: unknown): boolean {
  return typeof value === "number" && Math.abs(Date.now() - value) < DAY_MS + process.uptime() * 1000;
}

/** The variables that a function counts up. */
export function countersOf(fn: AnyFunction): string[] {
  return sourceOf(fn).match(/(?<=\+\+)[\w$]+|(?<![\w$.])[\w$]+(?=\+\+)/g) ?? [];
}

export function isStream(object: object): boolean {
  return ["write", "emit"].every((name) => typeof findProperty(object, name)?.value === "function");
}

/** The own keys that hold state, by a name that another thread can match. */
export function keysOf(object: object): Map<string, string | symbol> {
  if (ArrayBuffer.isView(object) || types.isRegExp(object) || types.isNativeError(object)) return new Map();
  // A stream's buffers and listeners say only how busy it is.
  const isBusy = isStream(object);
  const isIgnored = (key: string | symbol): boolean =>
    typeof object === "function"
      ? !Object.prototype.propertyIsEnumerable.call(object, key) || key === "prototype"
      : isBusy && (typeof key === "symbol" || key.startsWith("_"));
  return new Map(ownKeysOf(object).flatMap((key) => (isIgnored(key) ? [] : [[String(key), key]])));
}

/** The scopes of a function, the innermost first, or the #private fields of an instance as one scope. */
export function scopesOf(object: object): readonly object[] {
  return typeof object === "function" ? inspect(object).scopes : [privateFieldsOf(object)];
}

/** Starts a step of a path that leads to an entry of a map, or to a variable of a function. */
export const INSIDE = "@";

export function followInside(root: unknown, path: readonly string[]): unknown {
  return path.reduce((holder, step): unknown => {
    if (!isObject(holder) || !step.startsWith(INSIDE) || step in holder) return follow(holder, [step]);
    const name = step.slice(INSIDE.length);
    if (types.isMap(holder)) return holder.get(name);
    return follow(
      scopesOf(holder).find((scope) => Object.hasOwn(scope, name)),
      [name],
    );
  }, root);
}

/** What a statement such as `money.init(10)` or `Settings.zone = "utc"` can change: the function and its object. */
export function setUpTarget(root: unknown, path: readonly string[]): unknown[] {
  if (path.length === 0) return [root];
  const holder = follow(root, path.slice(0, -1));
  if (!isObject(holder)) return [];
  const { set } = (findProperty(holder, path.at(-1)!) ?? {}) as { readonly set?: unknown };
  return [set ?? Reflect.get(holder, path.at(-1)!), holder];
}
