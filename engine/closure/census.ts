// This file lists the driver's objects in a snapshot, in `parallelize`'s data or in an action's result. From those lists
// the driver works out which objects a callback may meet copies of, and only for those does a worker doubt a comparison.
import { types } from "node:util";
import { ownValue, remember } from "./values";

/** Any object past this many is in doubt. */
export const MAX_COUNTED = 10_000;
/** Looking for repeats costs far less than listing, so it goes further. */
const MAX_SEARCHED = 500_000;
const MAX_FIELDS_IN_SHAPE = 16;

/** Stands for one of the driver's objects, without keeping it alive. */
export interface Token {
  /** Its number as a marker, by which a worker knows it too. */
  marker?: number;
}

export interface Census {
  /** The shape of each object. */
  readonly shapes: ReadonlyMap<Token, string>;
  /** The shapes of the objects that are reached in more than one way, or `ANY_RECORD` if that is not known. */
  readonly repeated: ReadonlySet<string>;
  /** False if there are more objects than it lists. */
  readonly isComplete: boolean;
  /** Whether a worker adds objects that the driver never sees, as it does to a memo. */
  readonly growsOnWorker?: boolean;
}

export const NO_OBJECTS: Census = { shapes: new Map(), repeated: new Set(), isComplete: true };

/** What a callback may meet copies of: the objects of some shapes, and the kinds below. */
export type Copies = ReadonlySet<string>;

/** Two equal objects in its records may be one, as after a self-join. */
export const ANY_RECORD = "(any record)";
/** An object in its records may be a copy of any equal one that it has captured. */
export const ANY_CAPTURED = "(any captured object)";
/** Its records may hold another snapshot's copy of an object, which a worker can tell from a new object. */
export const OTHER_SNAPSHOTS = "(other snapshots)";
/** A copy may differ from the captured object that it was made from. This comes with `unequalTo` entries. */
export const UNEQUAL = "(unequal)";

export const EMPTY_ARRAY = "[]";

/** The entry for one marker, for the objects of a shape that are no markers, or for `"any"` of a shape. */
export function unequalTo(shape: string, marker: number | "any" | undefined): string {
  return `${UNEQUAL} ${marker} ${shape}`;
}

const tokens = new WeakMap<object, Token>();

export function tokenOf(object: object): Token {
  return remember(tokens, object, () => ({}));
}

/** What an object has in common with its copies, and with the other rows of its table. */
export function shapeOf(object: object): string {
  if (Array.isArray(object)) return object.length === 0 ? EMPTY_ARRAY : "[…]";
  return ArrayBuffer.isView(object) ? "bytes" : Object.keys(object).slice(0, MAX_FIELDS_IN_SHAPE).join();
}

/** It goes depth first, so that of a long table it sees the first rows whole. */
export function takeCensus(
  roots: readonly unknown[],
  maxCounted = MAX_COUNTED,
  maxSearched = MAX_SEARCHED,
): Census {
  const shapes = new Map<Token, string>();
  const pending: Iterator<unknown>[] = [roots.values()];
  while (pending.length > 0 && shapes.size < maxCounted) {
    const next = pending.at(-1)!.next();
    if (next.done) pending.pop();
    const value: unknown = next.value;
    if (!isCounted(value) || shapes.has(tokenOf(value))) continue;
    shapes.set(tokenOf(value), shapeOf(value));
    pending.push(membersOf(value)[Symbol.iterator]());
  }
  const repeated = shapes.size === 0 ? NO_OBJECTS.repeated : repeatedShapes(roots, maxSearched);
  return { shapes, repeated, isComplete: pending.length === 0 };
}

function repeatedShapes(roots: readonly unknown[], maxSearched: number): Set<string> {
  const unknown = new Set([ANY_RECORD]);
  if (roots.length > maxSearched) return unknown;
  const [seen, repeated] = [new Set<object>([roots]), new Set<object>()];
  for (const object of seen)
    for (const member of membersOf(object)) {
      if (isCounted(member)) (seen.has(member) ? repeated : seen).add(member);
      if (seen.size > maxSearched + 1) return unknown;
    }
  // What a repeated object holds is repeated with it.
  for (const object of repeated)
    for (const member of membersOf(object)) if (isCounted(member)) repeated.add(member);
  return new Set(Array.from(repeated, shapeOf));
}

function isCounted(value: unknown): value is object {
  return typeof value === "object" && value !== null && !types.isProxy(value);
}

function membersOf(object: object): Iterable<unknown> {
  if (Array.isArray(object)) return Array.prototype.values.call(object);
  if (types.isSet(object)) return Set.prototype.values.call(object);
  if (types.isMap(object)) return [...(Map.prototype.entries.call(object) as Iterable<unknown[]>)].flat();
  return ArrayBuffer.isView(object) ? [] : Object.keys(object).map((name) => ownValue(object, name));
}

export function isEmpty({ shapes, isComplete, growsOnWorker }: Census): boolean {
  return isComplete && shapes.size === 0 && !growsOnWorker;
}

export function combined(a: Census, b: Census): Census {
  if (isEmpty(b) || a === b) return a;
  if (isEmpty(a)) return b;
  const shapes = new Map(a.shapes);
  // Beyond the limit, one object stands for all of its shape.
  const known = new Set(shapes.values());
  for (const [token, shape] of b.shapes) {
    if (shapes.size < MAX_COUNTED || !known.has(shape)) shapes.set(token, shape);
    known.add(shape);
  }
  return {
    shapes,
    repeated: new Set([...a.repeated, ...b.repeated]),
    isComplete: a.isComplete && b.isComplete && shapes.size < MAX_COUNTED,
    growsOnWorker: a.growsOnWorker === true || b.growsOnWorker === true,
  };
}
