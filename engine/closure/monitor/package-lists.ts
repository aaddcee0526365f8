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

/** What a call such as `uniqBy(rows, "shop")` compares. */
export function keysOfMembers(args: readonly unknown[]): unknown[] {
  const path = args.find((each) => typeof each === "string")?.split(".") ?? [];
  return args.filter(Array.isArray).flatMap((list) => list.map((member) => follow(member, path)));
}
