// Notices when a task changes what was captured in a way that the syntax could not show, such as through
// a parameter or a method. It remembers what each object held, and compares after the task.
import { types } from "node:util";
import { PermanentError } from "../../errors";
import { displayName, lostWriteMessage } from "../messages";
import { isObject } from "../values";

// The most that one snapshot remembers. Of a collection beyond that, we compare the size and the first members.
const MOST_OBJECTS = 50_000;
const MOST_VALUES = 1_000_000;
const MOST_BYTES = 32 * 2 ** 20;
const FEWEST_MEMBERS = 16;
const LARGE = 256;

/** Up to this many values are compared after every task. */
const ALWAYS_COMPARED = 20_000;

/** The rest is compared after the first task, and then for at most this share of the worker's time. */
const SHARE_OF_TIME = 0.02;

export interface Watched {
  readonly name: string;
  readonly read: () => unknown;
}

/** What the builders of one worker know about the values they made. */
export class Ledger {
  readonly memoFields = new Set<string>();
  /** Objects of packages, which may fill in what is missing. */
  readonly foreign = new WeakSet<object>();
  readonly ignored = new WeakSet<object>();
  readonly variables = new WeakMap<object, readonly Watched[]>();

  /** For what is not a copy, or may change. */
  ignore<T>(value: T): T {
    if (isObject(value)) this.ignored.add(value);
    return value;
  }
}

interface Memory {
  readonly name: string;
  readonly read: () => readonly unknown[];
  readonly values: readonly unknown[];
  readonly cost: number;
}

/** Returns the check to run after each task, which gives the error if something has changed. */
export function watch(roots: readonly Watched[], ledger: Ledger): () => PermanentError | undefined {
  const memories = memorise(roots, ledger);
  let spent = 0;
  const cheap = memories.filter(({ cost }) => spent + cost <= ALWAYS_COMPARED && (spent += cost) > 0);
  let nextFullCheck = 0;
  return () => {
    const start = performance.now();
    const isFull = start >= nextFullCheck;
    const changed = (isFull ? memories : cheap).find(hasChanged);
    if (changed) return lostWrite(displayName(changed.name));
    if (isFull) nextFullCheck = start + (performance.now() - start) / SHARE_OF_TIME;
    return undefined;
  };
}

function memorise(roots: readonly Watched[], ledger: Ledger): Memory[] {
  const memories: Memory[] = [];
  /** Each object, with the variable through which it was first reached. It grows as we go through it. */
  const objects = new Map<object, string>();
  let room = MOST_VALUES;
  let roomForBytes = MOST_BYTES;
  const note = (name: string, read: () => readonly unknown[], extraCost = 1): void => {
    const values = read();
    memories.push({ name, read, values, cost: values.length + extraCost });
    room -= values.length;
    for (const value of values) {
      if (objects.size >= MOST_OBJECTS) break;
      if (isObject(value) && !objects.has(value) && !ledger.ignored.has(value)) objects.set(value, name);
    }
  };

  for (const { name, read } of roots) note(name, () => [read()]);
  for (const [object, name] of objects) {
    for (const variable of ledger.variables.get(object) ?? []) note(variable.name, () => [variable.read()]);
    if (ArrayBuffer.isView(object)) {
      const bytes = new Uint8Array(
        object.buffer,
        object.byteOffset,
        Math.min(object.byteLength, roomForBytes),
      );
      const copy = bytes.slice();
      roomForBytes -= bytes.length;
      note(name, () => [Buffer.compare(bytes, copy)], bytes.length / 64);
    } else {
      // The size and the first members are cheap enough to compare after every task.
      if (isLarge(object)) note(name, readerOf(object, FEWEST_MEMBERS, ledger));
      // Each object leaves room for those after it.
      note(name, readerOf(object, Math.max(room >> 3, FEWEST_MEMBERS), ledger));
    }
  }
  return memories;
}

/** Reads an object's size and up to `most` of its members, without calling the user's code. */
function readerOf(object: object, most: number, ledger: Ledger): () => unknown[] {
  const take = (type: typeof Array | typeof Map | typeof Set, view: "keys" | "values"): unknown[] => {
    const taken = [];
    const members = Reflect.apply(Reflect.get(type.prototype, view) as () => Iterable<unknown>, object, []);
    for (const member of members) if (taken.push(member) === most) break;
    return taken;
  };
  const size = (type: typeof Map | typeof Set): unknown => Reflect.get(type.prototype, "size", object);
  if (Array.isArray(object)) return () => [object.length, ...take(Array, "values")];
  if (types.isMap(object)) return () => [size(Map), ...take(Map, "keys"), ...take(Map, "values")];
  if (types.isSet(object)) return () => [size(Set), ...take(Set, "values")];
  if (types.isDate(object)) return () => [Date.prototype.getTime.call(object)];

  const fields = object as Record<string, unknown>;
  const keysNow = (): string[] => Object.keys(object).filter((key) => !ledger.memoFields.has(key));
  const isData = (key: string): boolean => "value" in Object.getOwnPropertyDescriptor(object, key)!;
  const keys = keysNow().slice(0, most).filter(isData);
  if (!ledger.foreign.has(object)) return () => [keysNow().length, ...keys.map((key) => fields[key])];
  const filled = keys.filter((key) => fields[key] !== undefined && fields[key] !== null);
  return () => filled.map((key) => fields[key]);
}

function isLarge(object: object): boolean {
  const size =
    types.isMap(object) || types.isSet(object) ? object.size : Array.isArray(object) ? object.length : 0;
  return size > LARGE;
}

function hasChanged({ read, values }: Memory): boolean {
  return read().some((value, index) => !Object.is(value, values[index]));
}

function lostWrite(name: string): PermanentError {
  return new PermanentError(
    lostWriteMessage(`A task changed ${name ? `\`${name}\`` : "a broadcast or captured value"}`),
  );
}
