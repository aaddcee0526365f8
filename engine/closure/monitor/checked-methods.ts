// This file wraps the built-in methods that compare by identity or move a pattern's `lastIndex`. The wrappers serve
// where code does not call such a method by its name, as in `rows.filter(seen.has, seen)` or `test.call(pattern, line)`.
import { keepsPlace, patternRefusal } from "../syntax/patterns";
import { isObject, ownValue, type AnyFunction } from "../values";
import type { IdentityCheck } from "./identity";
import type { MonitorState } from "./state";

const SEARCHING = methodsNamed(["has", "get", "delete", "includes", "indexOf", "lastIndexOf", "add", "set"]);
const MATCHING = methodsNamed(["test", "exec"]);

/** Any other value is given back as it is. */
export function checkedMethod(method: unknown, monitor: MonitorState, identity: IdentityCheck): unknown {
  const matches = MATCHING.has(method);
  if (!matches && !SEARCHING.has(method)) return method;
  return function (this: unknown, ...args: unknown[]): unknown {
    if (matches) assertOwnPattern(this, monitor);
    else if (isObject(args[0])) args[0] = identity.memberFor(this, args[0], (method as AnyFunction).name);
    return Reflect.apply(method as AnyFunction, this, args);
  };
}

/** Refuses a captured pattern that would start where an earlier record left it. */
export function assertOwnPattern(pattern: unknown, monitor: MonitorState): void {
  if (keepsPlace(pattern) && monitor.watchOf(pattern)) monitor.refuse(patternRefusal(pattern));
}

function methodsNamed(names: readonly string[]): Set<unknown> {
  const classes = [Array, Set, Map, WeakSet, WeakMap, RegExp];
  return new Set(
    classes.flatMap(({ prototype }) => names.flatMap((name) => ownValue(prototype, name) ?? [])),
  );
}
