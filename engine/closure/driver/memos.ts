// This file numbers the objects that may be memos, so that all the copies of one are held to one value for each key.
// Only workers fill a memo, so its contents never show that the driver has emptied it. We listen for that instead.
import { types } from "node:util";
import type { Link, MemoIdentity, Ref } from "../graph";
import { INSIDE } from "../state";
import { findProperty, isCache, isObject, isPrimitive, listeners, ownValue, remember } from "../values";
import type { Walk } from "./walk";

/** Memos are looked for among this many of a snapshot's objects, the nearest first, and not inside large tables. */
const MAX_OBJECTS = 1000;
const MAX_MEMBERS = 100;

/** The deletion of any further key goes unheard. */
const MAX_DELETED_KEYS = 10_000;

const identities = new WeakMap<object, MemoIdentity>();
const byNumber = new Map<number, WeakRef<MemoIdentity>>();
const forget = new FinalizationRegistry<number>((id) => byNumber.delete(id));
let lastId = 0;

/** It lasts as long as the driver's object, or any snapshot of that. */
export function memoNumbered(id: number): MemoIdentity | undefined {
  return byNumber.get(id)?.deref();
}

/** Numbers what a walk has copied, since code may be given any of it as its memo. */
export function numberCopiedMemos(walk: Walk): void {
  const { nodes, memos } = walk.graph;
  const places = new Map<object, { link: Link; path: string[] }>();
  const visited = new Map(walk.visited());
  const links = new Set<Ref>(visited.values());
  for (const [value, link] of visited) {
    const node = nodes[link.at]!;
    // A function or a class stands for the memo that it makes when it first needs one.
    const isLazy =
      node.kind === "function" && node.variables.some((each) => each.memo && !links.has(each.value));
    if (isLazy || /^(data|object|class)$/.test(node.kind)) places.set(value, { link, path: [] });
  }
  for (const [object, { link, path }] of places) {
    if (memos.length === MAX_OBJECTS) return;
    // The list of a call's arguments is new each time.
    const isArguments = link.at === 0 && path.length === 0 && Array.isArray(object);
    if (!isArguments) memos.push({ link, path, memo: identify(walk, object, types.isMap(object)) });
    for (const [step, member] of nodes[link.at]!.kind === "data" ? membersOf(object) : [])
      if (isObject(member)) remember(places, member, () => ({ link, path: [...path, step] }));
  }
}

/** For a package's cache, or a function that a package may have memoised. */
export function numberRemadeMemo(walk: Walk, value: object): MemoIdentity | undefined {
  const cache = ownValue(value, "cache");
  if (typeof value === "function") return identify(walk, isCache(cache) ? cache : value, true);
  return isCache(value) ? identify(walk, value, true) : undefined;
}

function membersOf(object: object): [step: string, member: unknown][] {
  const size = types.isMap(object) ? object.size : Array.isArray(object) ? object.length : 0;
  if (size > MAX_MEMBERS || ArrayBuffer.isView(object)) return [];
  if (!types.isMap(object)) return Object.entries(object).slice(0, MAX_MEMBERS);
  return [...object].flatMap(([key, member]) => (typeof key === "string" ? [[INSIDE + key, member]] : []));
}

function identify(walk: Walk, object: object, mayListen: boolean): MemoIdentity {
  const identity = remember(identities, object, () => {
    const deletions = new Map<unknown, number>();
    const isClearHeard = mayListen && listen(object, "clear", () => identities.delete(object));
    if (isClearHeard) listen(object, "delete", (key) => noteDeletion(identities.get(object), key));
    const made = { id: ++lastId, isClearHeard, deletions };
    byNumber.set(made.id, new WeakRef(made));
    forget.register(made, made.id);
    return made;
  });
  walk.outermost.memos.add(identity);
  return identity;
}

function noteDeletion(identity: MemoIdentity | undefined, key: unknown): void {
  if (!identity || !isPrimitive(key)) return;
  const count = identity.deletions.get(key) ?? 0;
  if (count > 0 || identity.deletions.size < MAX_DELETED_KEYS) identity.deletions.set(key, count + 1);
}

/** Puts a method in front of the object's own, where listing or printing the object does not show it. */
function listen(object: object, name: string, listener: (key: unknown) => void): boolean {
  const method: unknown = findProperty(object, name)?.value;
  const isListed = Object.prototype.propertyIsEnumerable.call(object, name);
  if (typeof method !== "function" || isListed) return false;
  if (listeners.has(method)) return true;
  function value(this: unknown, ...args: unknown[]): unknown {
    listener(args[0]);
    return Reflect.apply(method as () => unknown, this, args);
  }
  listeners.add(value);
  return Reflect.defineProperty(object, name, { value, writable: true, configurable: true });
}
