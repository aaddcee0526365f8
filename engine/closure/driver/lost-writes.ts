// This file decides whether a write that the syntax found would change what was captured, and so be lost.
import { types } from "node:util";
import { displayName } from "../messages";
import { lostWriteMessage, visibleWriteMessage } from "../syntax/write-messages";
import type { Step } from "../syntax/tree";
import type { Write } from "../syntax/writes";
import { isNative, isObject, nameOf, ownValue, sourceOf, type AnyFunction } from "../values";
import type { Exports } from "./exports";
import { isModuleObject, readExport, travelOf } from "./built-ins";
import { quote, stepText, type Route } from "./route";

export function isLost({ path, method, memo }: Write, root: unknown, exports: Exports): boolean {
  if (memo) return false;
  if (path.length === 0 && !method) return true;
  const holders = [root];
  for (const step of method ? path : path.slice(0, -1)) {
    if (isWorkersOwn(holders.at(-1), exports)) return false;
    holders.push(peek(holders.at(-1), step));
  }
  const target = holders.at(-1);
  if (isWorkersOwn(target, exports)) return false;
  if (!method) return !(types.isRegExp(target) && path.at(-1) === "lastIndex");
  // `add` and `set` may be anything on other objects. If they do change one, the check after the task finds out.
  if (!isObject(target)) return method === "push";
  const called: unknown = isCollection(target) && Reflect.get(target, method);
  return typeof called === "function" && isNative(called);
}

export function explainLostWrite(write: Write, route: Route): string {
  const { variable, path } = write;
  const target = quote(displayName(variable) + path.map(stepText).join(""));
  const subject = route.captured ? quote(route.path) : "The function";
  return visibleWriteMessage(subject, target, write);
}

/** The `uniqueId` of lodash and Underscore counts in a variable of the package, which no worker watches. */
export function explainCounter(root: unknown, caller: AnyFunction, exports: Exports): string | undefined {
  if (!isObject(root) || !/\buniqueId\)?\(/.test(sourceOf(caller))) return undefined;
  const holders = [root, readExport(root, "default")];
  const offered = [root, ...holders.filter(isObject).map((holder) => readExport(holder, "uniqueId"))];
  const counts = offered.some(
    (fn) => typeof fn === "function" && nameOf(fn) === "uniqueId" && exports.known(fn),
  );
  return counts ? lostWriteMessage("`uniqueId` counts its calls", "Use `zipWithIndex`.") : undefined;
}

/** An accumulator, a `perWorker`, or something of Node's or a package's. */
function isWorkersOwn(value: unknown, exports: Exports): boolean {
  const travel = isObject(value) ? travelOf(value) : undefined;
  if (travel) return !("kind" in travel) || travel.kind !== "broadcast";
  return !isCollection(value) && exports.known(value) !== undefined;
}

function isCollection(value: unknown): boolean {
  return (
    Array.isArray(value) ||
    ArrayBuffer.isView(value) ||
    types.isMap(value) ||
    types.isSet(value) ||
    types.isDate(value)
  );
}

/** A member's value, without calling the user's getters. Any member stands in for a computed one. */
function peek(holder: unknown, step: Step): unknown {
  if (!isObject(holder)) return undefined;
  if (step !== undefined) {
    return travelOf(holder) || isModuleObject(holder) ? Reflect.get(holder, step) : ownValue(holder, step);
  }
  if (types.isMap(holder)) return holder.values().next().value;
  return ownValue(holder, Array.isArray(holder) ? 0 : (Object.keys(holder)[0] ?? ""));
}
