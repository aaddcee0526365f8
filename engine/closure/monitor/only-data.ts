// This file tells data from objects that have a life of their own, such as a client, a stream or a promise.
import { types } from "node:util";
import { constructorOf, isObject, prototypeOf } from "../values";
import { compiledCodeOf } from "./compiled-code";
import { builtInReader } from "./contents";

/** A large table is judged by this many of its objects. */
const MAX_INSPECTED_OBJECTS = 1000;

/** Whether a value reaches only primitives, JavaScript's own collections, and instances of the user's classes. */
export function isOnlyData(value: unknown): boolean {
  const reached = new Set(isObject(value) ? [value] : []);
  for (const object of reached) {
    if (!isOfDataKind(object)) return false;
    const members: unknown[] = [];
    const reader = builtInReader(object);
    if (reader) reader.append(object, members);
    else if (types.isRegExp(object)) continue;
    for (const descriptor of reader ? [] : Object.values(Object.getOwnPropertyDescriptors(object))) {
      if (!("value" in descriptor)) return false;
      members.push(descriptor.value);
    }
    for (const member of members)
      if (isObject(member) && reached.size < MAX_INSPECTED_OBJECTS) reached.add(member);
  }
  return true;
}

/** The same, for an object without what it holds. */
export function isOfDataKind(object: object): boolean {
  if (typeof object === "function" || types.isProxy(object)) return false;
  if (builtInReader(object) || types.isRegExp(object)) return true;
  let link = prototypeOf(object);
  while (link && compiledCodeOf(constructorOf(link))) link = prototypeOf(link);
  return link === null || link === Object.prototype;
}
