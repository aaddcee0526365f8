// This file decides whether two objects that are not identical on a worker are one object on the driver. Where that
// may be so and cannot be known, it refuses.
import { isDeepStrictEqual, types } from "node:util";
import {
  ANY_CAPTURED,
  ANY_RECORD,
  ANY_SHAPE,
  EMPTY_ARRAY,
  OTHER_SNAPSHOTS,
  shapeOf,
  UNEQUAL,
  unequalTo,
  type Copies,
} from "../census";
import { ADD_METHODS } from "../syntax/comparisons";
import { COPIED_RECORDS_IDENTITY, identityMessage } from "../syntax/write-messages";
import { isObject, ownValue, remember, type AnyFunction } from "../values";
import { createComparer, type Comparer } from "./comparer";
import { hashOfContents, haveEqualContents, haveOneClass } from "./contents";
import { driverIds } from "./markers";
import { membersOfWrapper } from "./package-lists";
import type { MonitorState } from "./state";

const HASHED_PARTS = 256;
/** Searching more look-alikes than this would take quadratic time, so it is refused. */
const MAX_MEMBERS_WITH_ONE_HASH = 1000;
/** Code that has made this many objects and compared none is spared noting more. */
const MAX_NOTED_IN_VAIN = 10_000;

/** A record's object may be the changed copy of an original. Contents cannot tell, so one of each stands for all. */
type Side = "original" | "record";

/** Objects by the hash of their contents, and by their side. */
type Index = Map<number | Side, object[]>;

/** The keys that each set or map has had. We keep them ourselves, since a weak one cannot be listed. */
const indexes = new WeakMap<object, Index>();

/** The comparisons of one compiled function or class. */
export class IdentityCheck {
  /** False if no object can be compared with a copy of itself, which spares the code all checks. */
  mayMeetCopies = true;
  /** False if every copy has the contents of its original. */
  mayMeetUnequal = false;
  /** How many more of the objects that the code makes are noted. There is no limit once it has compared two. */
  leftToNote = MAX_NOTED_IN_VAIN;
  /** Unless it is set, the code may meet any copies that its task does. */
  #expected: Copies | undefined;
  #comparer: Comparer | undefined;
  readonly #made = new WeakSet<object>();

  constructor(private readonly monitor: MonitorState) {}

  get #copies(): Copies {
    return this.#expected ?? this.monitor.copies;
  }

  expect(copies: Copies): void {
    this.#expected = copies;
    this.mayMeetCopies = copies.size > 0;
    this.mayMeetUnequal = copies.has(UNEQUAL);
  }

  /** Called with an object that the code itself has made, which is a copy of nothing. */
  made<T extends object>(object: T): T {
    if (this.mayMeetCopies && this.leftToNote-- > 0) this.#made.add(object);
    return object;
  }

  areOneOnDriver(a: object, b: object): boolean {
    const verdict = this.#judge(a, b);
    return typeof verdict === "boolean" ? verdict : this.monitor.refuse(verdict);
  }

  /** What to look for in an array, a set or a map: the member that is a copy of `sought`, or else `sought` itself. */
  memberFor(collection: unknown, sought: object, method: string): unknown {
    const has = Array.isArray(collection) ? undefined : hasMethodOf(collection);
    if (!has) {
      const list = Array.isArray(collection) ? collection : membersOfWrapper(collection);
      if (method === "includes" && Array.prototype.includes.call(list, sought)) return sought;
      // A copy may come before the object itself.
      return (
        Array.prototype[method === "lastIndexOf" ? "findLast" : "find"].call(list, (member) =>
          this.#same(member, sought),
        ) ?? sought
      );
    }
    if (has.call(collection, sought) || !this.#isInDoubt(sought)) return sought;
    const index = remember(indexes, collection as object, () => this.#indexOf(keysOf(collection)));
    const isMember = (object: object): boolean => has.call(collection, object);
    return (
      this.#lookAlikes(index, sought, ADD_METHODS.test(method), isMember).find((each) =>
        this.#same(each, sought),
      ) ?? sought
    );
  }

  /** Refuses a new set or map that would have kept only one of an object and its copy. */
  assertDistinct(collection: object, given: unknown): void {
    const items = Array.isArray(given) ? (given as unknown[][]) : [];
    const weakKeys = types.isWeakMap(collection) ? items.map(([key]) => key) : items;
    const keys = types.isSet(collection) || types.isMap(collection) ? keysOf(collection) : weakKeys;
    const index = this.#indexOf(keys, (member, key) => this.#same(member, key) && this.#refuse());
    if (index.size > 0) indexes.set(collection, index);
  }

  /**
   * Refuses a call such as `without(list, record)` if it makes a difference whether objects in it that may be one are
   * so. Some packages compare by value, so it is tried both ways, on copies of the lists, if `call` can repeat it.
   */
  assertIndifferent(args: readonly unknown[], call?: (args: unknown[]) => unknown): void {
    const originals = new Map<unknown, object>();
    this.#indexOf(args.flat(), (member, key) => {
      if (!originals.has(key) && this.#judge(member, key))
        originals.set(key, originals.get(member) ?? member);
    });
    if (originals.size === 0) return;
    const resultWith = (replace: (value: unknown) => unknown): unknown =>
      call!(args.map((each) => (Array.isArray(each) ? each.map(replace) : replace(each))));
    const [apart, unified] = [(value: unknown) => value, (value: unknown) => originals.get(value) ?? value];
    if (!call || !isDeepStrictEqual(resultWith(apart), resultWith(unified))) this.#refuse();
  }

  /** Stands in for the key function of a call such as `uniqBy`, and checks each key as the package asks for it. */
  checkedKeyFunction(keyOf: AnyFunction): AnyFunction {
    const keys = new Set<unknown>();
    return (...args: unknown[]): unknown => {
      const key: unknown = Reflect.apply(keyOf, undefined, args);
      if (!isObject(key)) return key;
      const member = this.memberFor(keys, key, "add");
      keys.add(member);
      return member;
    };
  }

  #refuse(): never {
    return this.monitor.refuse(this.#copies.has(ANY_RECORD) ? COPIED_RECORDS_IDENTITY : identityMessage());
  }

  #same(a: unknown, b: unknown): boolean {
    return (this.#comparer ??= createComparer(this))(a, b);
  }

  /** Whether two objects are one, or the refusal if they may be. */
  #judge(a: object, b: object): boolean | string {
    const [idOfA, idOfB] = [driverIds.get(a), driverIds.get(b)];
    if (idOfA !== undefined && idOfB !== undefined) return idOfA === idOfB;
    let captured = 0;
    for (const watch of this.monitor.watches) {
      const held = Number(watch.holds(a)) + Number(watch.holds(b));
      // A snapshot keeps the identities of the objects in it.
      if (held === 2) return false;
      captured += held;
    }
    if (this.#isOwn(a) || this.#isOwn(b)) return false;
    if (captured === 1 && this.#sideOf(a) && this.#sideOf(b) && haveOneClass(a, b)) return identityMessage();
    const mayBeCopies = captured > 1 || this.#mayBeCopied(a, captured === 1 ? ANY_CAPTURED : ANY_RECORD);
    if (!mayBeCopies || !haveEqualContents(a, b)) return false;
    return captured > 0 ? identityMessage() : COPIED_RECORDS_IDENTITY;
  }

  #isCaptured(object: object): boolean {
    return this.monitor.watches.some((watch) => watch.holds(object));
  }

  /** What a memo has taken is no longer the code's own: an earlier stage may have made it too. */
  #isOwn(object: object): boolean {
    return this.#made.has(object) && !this.#isCaptured(object);
  }

  #sideOf(object: object): Side | undefined {
    if (!this.mayMeetUnequal || typeof object === "function") return undefined;
    if (!this.#isCaptured(object)) return driverIds.has(object) ? undefined : "record";
    const entries = [shapeOf(object), ANY_SHAPE].map((shape) => unequalTo(shape, driverIds.get(object)));
    return entries.some((entry) => this.#copies.has(entry)) ? "original" : undefined;
  }

  #mayBeCopied(object: object, wildcard: string): boolean {
    // No record can hold either.
    if (typeof object === "function" || types.isPromise(object)) return false;
    const shape = shapeOf(object);
    // Any record may hold two empty lists, which a check for cycles compares.
    const isEmptyPart = wildcard === ANY_RECORD && shape === EMPTY_ARRAY;
    return this.#copies.has(shape) || (this.#copies.has(wildcard) && !isEmptyPart);
  }

  #isInDoubt(object: object): boolean {
    this.leftToNote = Infinity;
    if (this.#isOwn(object)) return false;
    const isShared = this.#copies.has(OTHER_SNAPSHOTS) || typeof object === "function";
    if (isShared && this.#isCaptured(object)) return true;
    if (types.isPromise(object)) return false;
    return this.mayMeetUnequal || this.#copies.has(ANY_RECORD) || this.#mayBeCopied(object, ANY_CAPTURED);
  }

  #indexOf(keys: Iterable<unknown>, onLookAlike?: (member: object, key: object) => unknown): Index {
    const index: Index = new Map();
    for (const key of keys) {
      if (!isObject(key) || !this.#isInDoubt(key)) continue;
      for (const member of this.#lookAlikes(index, key, true)) onLookAlike?.(member, key);
    }
    return index;
  }

  /** The members that an object may be a copy or the original of. Those that are members no more are forgotten. */
  #lookAlikes(
    index: Index,
    object: object,
    isAdded: boolean,
    isMember: (member: object) => boolean = () => true,
  ): object[] {
    const [hash, side] = [hashOfContents(object, HASHED_PARTS), this.#sideOf(object)];
    const equal = index.get(hash)?.filter((member) => member !== object && isMember(member)) ?? [];
    if (equal.length >= MAX_MEMBERS_WITH_ONE_HASH) this.#refuse();
    if (isAdded) index.set(hash, [...equal, object]);
    if (!side) return equal;
    const ofSide = remember(index, side, () => []);
    if (isAdded && !ofSide.some((member) => haveOneClass(member, object))) ofSide.push(object);
    return [...equal, ...(index.get(side === "record" ? "original" : "record") ?? [])];
  }
}

/** The built-in method, since the user's subclass may override it. */
function hasMethodOf(collection: unknown): ((key: object) => boolean) | undefined {
  const type = [Set, Map, WeakSet, WeakMap].find((each) => collection instanceof each);
  return type && !types.isProxy(collection) ? (ownValue(type.prototype, "has") as never) : undefined;
}

function keysOf(collection: unknown): Iterable<unknown> {
  if (types.isSet(collection)) return Set.prototype.keys.call(collection);
  return types.isMap(collection) ? Map.prototype.keys.call(collection) : [];
}
