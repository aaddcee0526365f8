// This file answers small questions about values that both sides ask, which run none of the user's code unless they say so.
import { types } from "node:util";

// eslint-disable-next-line @typescript-eslint/no-unsafe-function-type -- classes and functions alike
export type AnyFunction = Function;

export function isObject(value: unknown): value is object {
  return (typeof value === "object" && value !== null) || typeof value === "function";
}

export function isPrimitive(value: unknown): boolean {
  return !isObject(value) && typeof value !== "symbol";
}

export function prototypeOf(object: object): object | null {
  return Object.getPrototypeOf(object) as object | null;
}

/** An object and its prototypes, up to the first proxy. */
export function prototypeChain(object: object | null): object[] {
  const chain: object[] = [];
  for (let link = object; link && !types.isProxy(link); link = prototypeOf(link)) chain.push(link);
  return chain;
}

/** The class of an instance, and those that it extends. */
export function constructorsOf(instance: object): AnyFunction[] {
  return prototypeChain(prototypeOf(instance)).flatMap((link) => constructorOf(link) ?? []);
}

/** The functions that an object holds in its own data properties. */
export function methodsOf(object: object): AnyFunction[] {
  const members = Reflect.ownKeys(object).map((key) => ownValue(object, key));
  return members.filter((member) => typeof member === "function");
}

/** An own data property; a getter is not called. */
export function ownValue(object: object, key: PropertyKey): unknown {
  return Object.getOwnPropertyDescriptor(object, key)?.value;
}

export function sourceOf(fn: AnyFunction): string {
  return Function.prototype.toString.call(fn);
}

export function isNative(fn: AnyFunction): boolean {
  const source = sourceOf(fn);
  return source.endsWith("{ [native code] }");
}

export function nameOf(fn: AnyFunction): string {
  const name = ownValue(fn, "name");
  return typeof name === "string" ? name : "";
}

/** The function whose `prototype` this is, if the prototype says so. */
export function constructorOf(prototype: object): AnyFunction | undefined {
  const candidate = ownValue(prototype, "constructor");
  return typeof candidate === "function" && ownValue(candidate, "prototype") === prototype
    ? candidate
    : undefined;
}

export function classNameOf(prototype: object | null): string {
  const constructors = prototypeChain(prototype).map((link) => ownValue(link, "constructor"));
  return (
    constructors.map((each) => (typeof each === "function" ? nameOf(each) : "")).find(Boolean) ?? "Object"
  );
}

const FUNCTION_FIXTURES = new Set<PropertyKey>(["length", "name", "prototype", "arguments", "caller"]);

/** The properties that someone put on a function. */
export function addedKeys(fn: AnyFunction): (string | symbol)[] {
  return ownKeysOf(fn).filter(
    (key) => !FUNCTION_FIXTURES.has(key) || Object.prototype.propertyIsEnumerable.call(fn, key),
  );
}

/** Lines and columns count from 0. */
export function offsetAt(text: string, line: number, column: number): number {
  return text.split("\n", line).reduce((offset, { length }) => offset + length + 1, column);
}

/** Gives the entry for `key`, making it first if there is none. */
export function remember<K, V>(
  table: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  let value = table.get(key);
  if (value === undefined) table.set(key, (value = make()));
  return value;
}

export function memoised<V>(compute: (text: string) => V): (text: string) => V {
  const results = new Map<string, V>();
  return (text) => remember(results, text, () => compute(text));
}

/** Reads a path of members, through getters too. */
export function follow(root: unknown, path: readonly string[]): unknown {
  return path.reduce(
    (holder, key): unknown => (isObject(holder) ? Reflect.get(holder, key) : undefined),
    root,
  );
}

/** The descriptor of an own or inherited property. A proxy is not asked. */
export function findProperty(object: object, key: PropertyKey): PropertyDescriptor | undefined {
  const owner = prototypeChain(object).find((link) => Object.hasOwn(link, key));
  return owner && Object.getOwnPropertyDescriptor(owner, key);
}

/** Whether an object has the methods of a `Map`, as the caches of packages do. */
export function isCache(value: unknown): value is object {
  const methods = ["get", "set", "has", "clear"];
  return isObject(value) && methods.every((name) => typeof findProperty(value, name)?.value === "function");
}

/** The methods that the driver has put on the program's memos. They are no part of a copy. */
export const listeners = new WeakSet<object>();

/** An object's own keys, without those of listeners. */
export function ownKeysOf(object: object): (string | symbol)[] {
  const isListener = (key: string | symbol): boolean =>
    (key === "clear" || key === "delete") && listeners.has(ownValue(object, key) as object);
  return Reflect.ownKeys(object).filter((key) => !isListener(key));
}

/** For each stand-in through which a worker watches a function, that function. */
export const originals = new WeakMap<object, object>();

/** Whether `{ stream: true }` had left a decoder with part of a character. Only ending its stream shows that. */
export function dropHeldBytes(decoder: TextDecoder): boolean {
  try {
    return decoder.decode() !== "";
  } catch {
    return true;
  }
}
