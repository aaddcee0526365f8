// This file lists the driver's objects in a snapshot, in `parallelize`'s data or in an action's result. From those lists
// the driver works out which objects a callback may meet copies of, and only for those does a worker doubt a comparison.
import { types } from "node:util";
import { ownValue, remember } from "./values";

/** Any object past this many is in doubt. */
const MAX_COUNTED = 10_000;
/** Every action pays for the list of its results, so that is shorter. */
const MAX_COUNTED_RESULTS = 1000;
/** Looking for repeats costs far less than listing, so it goes further. */
const MAX_SEARCHED = 500_000;
const MAX_FIELDS_IN_SHAPE = 16;

/** Stands for one of the driver's objects, without keeping it alive. */
export interface Token {
  /** Its number as a marker, by which a worker knows it too. */
  marker?: number;
  /** Counts the tokens that were made before it. */
  readonly age: number;
  /** Whether it was found in the data of any `parallelize`. */
  isGiven: boolean;
  /** Whether the source spells the object out, as in `const NONE = {}`. The first call parses a module. */
  isLiteral?: () => boolean;
}

/** The objects of one `parallelize` that has too many to list. */
interface Search {
  found: Set<object> | WeakSet<object>;
}

export interface Census {
  /** The shape of each object. */
  readonly shapes: ReadonlyMap<Token, string>;
  /** The shapes of the objects that are reached in more than one way, or `ANY_RECORD` if that is not known. Only for `parallelize`. */
  readonly repeated: ReadonlySet<string>;
  /** False if there are more objects than it lists. */
  readonly isComplete: boolean;
  /** Set if `isGiven` is true of all its objects, listed or not. That holds for as long as these are alive. */
  readonly searches?: readonly Search[];
  /** Set if the engine made all its objects, at a time when there were this many tokens. */
  readonly madeAt?: number;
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

/** Stands for the shapes of the captured objects that are not listed. No marker is among those. */
export const ANY_SHAPE = "(any shape)";

/** The entry for one marker, or for the objects of a shape that are no markers. */
export function unequalTo(shape: string, marker: number | undefined): string {
  return `${UNEQUAL} ${marker} ${shape}`;
}

const tokens = new WeakMap<object, Token>();
let tokenCount = 0;
let searches: WeakRef<Search>[] = [];

/** A weak set takes far longer to fill, so a search gets one only when the program has let go of the data. */
const weakenSearch = new FinalizationRegistry<WeakRef<Search>>((held) => {
  const search = held.deref();
  if (search) search.found = new WeakSet(search.found as Set<object>);
});

export function tokenOf(object: object): Token {
  return remember(tokens, object, () => ({
    age: tokenCount++,
    isGiven: searches.some((search) => search.deref()?.found.has(object)),
  }));
}

/** Whether `mayHold` is never wrongly false. Else a literal may lie past the list. */
export function isExact({ isComplete, searches, madeAt }: Census): boolean {
  return isComplete || searches !== undefined || madeAt !== undefined;
}

/** Whether an object may be one of a census's, listed or not. Unless `readsSource`, any variable counts as a literal. */
export function mayHold(
  { shapes, isComplete, searches, madeAt = 0 }: Census,
  token: Token,
  readsSource: boolean,
): boolean {
  if (isComplete || shapes.has(token)) return shapes.has(token);
  if (searches) return token.isGiven;
  if (token.age < madeAt) return false;
  return !token.isLiteral || (readsSource && !token.isLiteral());
}

/** What an object has in common with its copies, and with the other rows of its table. */
export function shapeOf(object: object): string {
  if (Array.isArray(object)) return object.length === 0 ? EMPTY_ARRAY : "[…]";
  return ArrayBuffer.isView(object) ? "bytes" : Object.keys(object).slice(0, MAX_FIELDS_IN_SHAPE).join();
}

/** It goes depth first, so that of a long table it sees the first rows whole. */
export function takeCensus(roots: readonly unknown[], maxCounted = MAX_COUNTED): Census {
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
  return { ...NO_OBJECTS, shapes, isComplete: pending.length === 0 };
}

export function censusOfResults(values: readonly unknown[]): Census {
  return { madeAt: tokenCount, ...takeCensus(values, MAX_COUNTED_RESULTS) };
}

/** `records` is a copy of the `items` that `parallelize` was given. */
export function censusOfGiven(records: readonly unknown[], items: Iterable<unknown>): Census {
  const census = takeCensus(records);
  if (isEmpty(census)) return census;
  const unsearched = { ...census, repeated: new Set([ANY_RECORD]) };
  if (records.length > MAX_SEARCHED) return unsearched;
  const [found, repeated] = [new Set<object>([records]), new Set<object>()];
  for (const object of found) {
    const token = tokens.get(object);
    if (token) token.isGiven = true;
    for (const member of membersOf(object)) {
      if (isCounted(member)) (found.has(member) ? repeated : found).add(member);
      if (found.size > MAX_SEARCHED + 1) return unsearched;
    }
  }
  // What a repeated object holds is repeated with it.
  for (const object of repeated)
    for (const member of membersOf(object)) if (isCounted(member)) repeated.add(member);
  const kept = census.isComplete ? [] : [keepSearch({ found }, items)];
  return { ...census, repeated: new Set(Array.from(repeated, shapeOf)), searches: kept };
}

function keepSearch(search: Search, items: object): Search {
  const held = new WeakRef(search);
  searches = [...searches.filter((each) => each.deref()), held];
  weakenSearch.register(items, held);
  return search;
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
  // Beyond the limit, one object stands for all of its shape that are no markers.
  const known = new Set(shapes.values());
  for (const [token, shape] of b.shapes) {
    const isNeeded = token.marker !== undefined || !known.has(shape);
    if (shapes.size < MAX_COUNTED || isNeeded) shapes.set(token, shape);
    known.add(shape);
  }
  return {
    shapes,
    repeated: new Set([...a.repeated, ...b.repeated]),
    isComplete: a.isComplete && b.isComplete && shapes.size < MAX_COUNTED,
    searches: a.searches && b.searches && [...new Set([...a.searches, ...b.searches])],
    madeAt: a.madeAt === undefined || b.madeAt === undefined ? undefined : Math.min(a.madeAt, b.madeAt),
    growsOnWorker: a.growsOnWorker === true || b.growsOnWorker === true,
  };
}
