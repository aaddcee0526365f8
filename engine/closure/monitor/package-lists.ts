// This file finds the values that a package's search will compare, where they are not simply its arguments.
import { constructorOf, follow, isObject, prototypeOf } from "../values";
import { compiledCodeOf } from "./compiled-code";

type Wrapper = Partial<Record<"commit" | "value" | "toArray" | "includes" | "contains", () => unknown>>;

/** The members of lodash's or underscore's `_(list)`, or of a package's collection such as Immutable's `List`. */
export function membersOfWrapper(value: unknown): unknown[] {
  if (!isObject(value) || compiledCodeOf(constructorOf(prototypeOf(value) ?? {}))) return [];
  const wrapper: Wrapper = value;
  // A lazy chain runs its steps for each result, so they are done now and taken off it.
  if ("__wrapped__" in value) Object.assign(value, wrapper.commit?.());
  if ("__wrapped__" in value || "_wrapped" in value) return Object.values(wrapper.value?.() ?? []);
  const isSearchable = typeof (wrapper.includes ?? wrapper.contains) === "function";
  return isSearchable && typeof wrapper.toArray === "function" ? Object.values(wrapper.toArray() ?? []) : [];
}

/** What a call such as `uniqBy(rows, "shop")` compares. Keys that begin with a primitive are not computed twice. */
export function keysOfMembers(args: readonly unknown[]): unknown[] {
  const by = args.find((each) => typeof each === "function" || typeof each === "string");
  const keys: unknown[] = [];
  for (const member of args.filter(Array.isArray).flat()) {
    const key: unknown =
      typeof by === "function"
        ? Reflect.apply(by, undefined, [member])
        : follow(member, by?.split(".") ?? []);
    if (key && !isObject(key) && !keys.some(isObject)) return [];
    keys.push(key);
  }
  return [keys];
}
