// This file hashes the whole of a value, so that equal values have one hash on every thread. The values of a memo
// often share objects, so each of those is read once.
import { avalanche, stir } from "../../records/keys";
import { classNameOf, isObject, prototypeOf } from "../values";
import { contentsOf, hashOfPrimitive } from "./contents";

/** The hashes of a value's objects are kept if it took about this many parts, characters or bytes to compute. */
const MIN_KEPT_SIZE = 200;

/** Objects in a cycle that look alike are told apart by what lies up to this many steps from them. */
const MAX_ROUNDS = 32;

/** An object that is being hashed. */
interface Visit {
  readonly object: object;
  /** Its contents. Those before `next` have been replaced by their hash, or by their visit. */
  readonly parts: unknown[];
  next: number;
  /** Its place among the objects that have no hash yet, and the first such place that it leads to. */
  readonly place: number;
  firstReached: number;
  size: number;
  hash: number;
}

export class ValueHasher {
  readonly #kept = new WeakMap<object, number>();

  /** `isLeftOut` picks the objects inside a value whose contents do not count. */
  constructor(private readonly isLeftOut: (object: object) => boolean) {}

  /** The objects of a cycle are hashed together, so that it does not matter which is met first. Tarjan's method finds them. */
  hashOf(value: unknown): number {
    if (!isObject(value)) return hashOfPrimitive(value);
    if (this.#kept.has(value)) return this.#kept.get(value)!;
    const path = [visitOf(value, 0)];
    const unhashed = [...path];
    const visits = new Map<object, Visit>().set(value, path[0]!);
    for (let visit; (visit = path.at(-1));) {
      const unseen = this.#advance(visit, visits);
      if (unseen) {
        const inner = visitOf(unseen, unhashed.length);
        visits.set(unseen, inner);
        unhashed.push(inner);
        path.push(inner);
      } else if (path.pop()!.firstReached === visit.place) {
        const cycle = unhashed.splice(visit.place);
        hashTogether(cycle);
        for (const each of cycle) each.firstReached = Infinity;
      }
    }
    const { size, hash } = visits.get(value)!;
    if (size >= MIN_KEPT_SIZE) for (const [object, visit] of visits) this.#kept.set(object, visit.hash);
    return hash;
  }

  /** Goes through an object's parts, up to the next object that has not been visited. */
  #advance(visit: Visit, visits: ReadonlyMap<object, Visit>): object | undefined {
    for (const { parts } = visit; visit.next < parts.length; visit.next++) {
      const part = parts[visit.next];
      visit.size += typeof part === "string" ? part.length : 1;
      if (!isObject(part)) {
        parts[visit.next] = hashOfPrimitive(part);
        continue;
      }
      const inner = this.#kept.get(part) ?? (this.isLeftOut(part) ? 0 : visits.get(part));
      if (inner === undefined) return part;
      parts[visit.next] = inner;
      if (typeof inner === "number") continue;
      visit.size += inner.size;
      visit.firstReached = Math.min(visit.firstReached, inner.firstReached);
    }
    return undefined;
  }
}

function visitOf(object: object, place: number): Visit {
  const parts = contentsOf(object);
  const prototype = prototypeOf(object) ?? Object.prototype;
  if (prototype !== Object.prototype && prototype !== Array.prototype) parts.push(classNameOf(prototype));
  const size = ArrayBuffer.isView(object) ? object.byteLength : 0;
  return { object, parts, next: 0, place, firstReached: place, size, hash: 0 };
}

/** Each round lets an object's hash cover one more step of the cycle, until that tells no more objects apart. */
function hashTogether(cycle: readonly Visit[]): void {
  if (cycle.length === 1) return void (cycle[0]!.hash = hashOfParts(cycle[0]!));
  for (let round = 0, before = -1, distinct = 0; distinct > before && round < MAX_ROUNDS; round++) {
    const hashes = cycle.map(hashOfParts);
    cycle.forEach((visit, at) => (visit.hash = hashes[at]!));
    [before, distinct] = [distinct, new Set(hashes).size];
  }
  const whole = cycle.reduce((sum, { hash }) => (sum + hash) | 0, 0);
  for (const visit of cycle) visit.hash = stir(avalanche(whole), visit.hash);
}

function hashOfParts({ parts }: Visit): number {
  let hash = avalanche(~parts.length);
  for (const part of parts) hash = stir(hash, typeof part === "number" ? part : (part as Visit).hash);
  return avalanche(hash);
}
