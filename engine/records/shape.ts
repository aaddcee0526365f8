// The shape that all records of a batch share, which lets it be stored in typed columns.
import type { ClassTable } from "./classes";
import { hasOnlyFields, isPlainArray, isPrimitive } from "./copy";

/** `primitive` is any mix of primitives; `any` stands only for a whole record, key or value. */
export type Leaf = "int" | "float" | "string" | "boolean" | "date" | "primitive" | "any";

export type Shape =
  | Leaf
  | { readonly tuple: readonly Shape[] }
  | { readonly list: Shape }
  | { readonly object: readonly Shape[]; readonly names: readonly string[]; readonly classId?: number };

/** Longer arrays are lists, whose elements share one shape. */
const MAX_TUPLE = 16;
/** These keep generated code small enough for V8 to optimise. */
const MAX_FIELDS = 256;
const MAX_DEPTH = 5;

export function shapeOf(record: unknown, classes: ClassTable): Shape {
  const seen = new Set<object>();

  function visit(value: unknown, depth: number): Shape {
    if (typeof value === "number") return Object.is(value | 0, value) ? "int" : "float";
    if (typeof value === "string") return "string";
    if (typeof value === "boolean") return "boolean";
    if (isPrimitive(value)) return "primitive";
    // Columns cannot say that two parts of a record are one object.
    if (typeof value !== "object" || value === null || depth > MAX_DEPTH || seen.has(value)) return "any";
    seen.add(value);
    return Array.isArray(value) ? visitArray(value, depth) : visitObject(value, depth);
  }

  function visitArray(array: readonly unknown[], depth: number): Shape {
    if (!isPlainArray(array)) return "any";
    const tuple = Array.from(array, (element, index) => (index in array ? visit(element, depth + 1) : "any"));
    if (tuple.length > MAX_TUPLE) return listOf(tuple);
    return tuple.includes("any") ? "any" : { tuple };
  }

  function visitObject(value: object, depth: number): Shape {
    const prototype = Object.getPrototypeOf(value) as object | null;
    if (prototype === Date.prototype) return "date";
    if (prototype === null || !hasOnlyFields(value)) return "any";
    const names = Object.keys(value);
    if (names.length > MAX_FIELDS || hasEnumerableMembers(prototype)) return "any";
    const object = Object.values(value).map((field) => visit(field, depth + 1));
    if (object.includes("any")) return "any";
    return prototype === Object.prototype
      ? { object, names }
      : { object, names, classId: classes.idOf(prototype) };
  }

  return visit(record, 0);
}

/** The narrowest shape that holds the records of both. */
export function widen(a: Shape, b: Shape): Shape {
  if (typeof a === "string" || typeof b === "string") return widenLeaves(a, b);
  if ("object" in a || "object" in b) {
    if (!("object" in a && "object" in b) || a.classId !== b.classId) return "any";
    if (a.names.length !== b.names.length || a.names.some((name, index) => name !== b.names[index]))
      return "any";
    const object = widenEach(a.object, b.object);
    return object.includes("any") ? "any" : { ...a, object };
  }
  if ("tuple" in a && "tuple" in b && a.tuple.length === b.tuple.length) {
    const tuple = widenEach(a.tuple, b.tuple);
    return tuple.includes("any") ? "any" : { tuple };
  }
  return listOf([a, b].flatMap((shape) => ("tuple" in shape ? shape.tuple : [shape.list])));
}

function widenLeaves(a: Shape, b: Shape): Leaf {
  if (a === b) return a as Leaf;
  if ([a, b].every((shape) => shape === "int" || shape === "float")) return "float";
  return [a, b].every((shape) => typeof shape === "string" && shape !== "any" && shape !== "date")
    ? "primitive"
    : "any";
}

function widenEach(a: readonly Shape[], b: readonly Shape[]): Shape[] {
  return a.map((shape, index) => widen(shape, b[index]!));
}

function listOf(elements: readonly Shape[]): Shape {
  const list = elements.reduce(widen);
  return list === "any" ? "any" : { list };
}

/** Generated code lists fields with `for…in`, which would see these too. */
function hasEnumerableMembers(prototype: object): boolean {
  for (const name in prototype) if (name !== undefined) return true;
  return false;
}
