// A baseline remembers what some objects, and all that they reach, held at one moment, and says whether
// they still hold it.
import { isObject, ownValue } from "../values";
import { builtInReader, FieldReader, UNLISTED_FIELDS, type ContentReader } from "./contents";

/** A list grows by copying, so a new one is begun at this length. */
const LIST_LENGTH = 65_536;

/** V8 allows a `Set` not much more than twice this many members. */
const SET_SIZE = 2 ** 23;

/** Each object takes this many places in a list before its contents: itself, its reader, and where the next one starts. */
const HEADER_LENGTH = 3;

/** The unlisted fields are read of this many objects, if each has at most this many members. */
const MOST_READ_SLOWLY = 1000;

/** What a worker knows about its objects that their contents do not show. */
export class ObjectNotes {
  /** Objects that are not copies, and are never compared. */
  readonly ignored = new WeakSet<object>();
  /** Objects of packages, which may fill in what is missing. */
  readonly foreign = new WeakSet<object>();
  readonly withAccessors = new WeakSet<object>();
  /** The containers of memos, which may gain and lose entries. */
  readonly memoContainers = new WeakSet<object>();
  /** The fields that have been initialised lazily. */
  readonly lazyFields = new WeakMap<object, Set<string>>();

  /** A cache of the user's own, such as an LRU, keeps its entries and its counts in the objects that it reaches. */
  allowEntries(container: object): void {
    if (this.memoContainers.has(container)) return;
    const wrapsEntries = typeof Reflect.get(container, "set") === "function" && !builtInReader(container);
    const parts = new Set([container]);
    for (const part of parts) {
      this.memoContainers.add(part);
      const fields = wrapsEntries && !builtInReader(part) ? Object.keys(part) : [];
      for (const value of fields.map((name) => ownValue(part, name)))
        if (typeof value === "object" && value !== null) parts.add(value);
    }
  }
}

/** A set of objects that has no limit on its size. */
export class ObjectSet {
  readonly #parts = [new Set<object>()];

  get size(): number {
    return this.#parts.reduce((size, part) => size + part.size, 0);
  }

  has(object: object): boolean {
    const parts = this.#parts;
    return parts.length === 1 ? parts[0]!.has(object) : parts.some((part) => part.has(object));
  }

  add(object: object): void {
    if (this.#parts[0]!.add(object).size === SET_SIZE) this.#parts.unshift(new Set());
  }
}

export class Baseline {
  readonly #lists: unknown[][] = [[]];
  /** The latest reader for each number of fields, which the rows of a table share. */
  readonly #readers = new Map<number, FieldReader>();

  #readSlowly = 0;

  constructor(private readonly notes: ObjectNotes) {}

  /** Adds what `root` reaches, except what is in `seen`, and gives the functions among that. */
  add(root: unknown, seen: ObjectSet): object[] {
    const functions: object[] = [];
    const pending: object[] = [];
    const visit = (value: unknown): void => {
      if (!isObject(value) || this.notes.ignored.has(value) || seen.has(value)) return;
      seen.add(value);
      pending.push(value);
    };
    const append = (object: object, reader: ContentReader): void => {
      if (this.#lists.at(-1)!.length >= LIST_LENGTH) this.#lists.push([]);
      const list = this.#lists.at(-1)!;
      const start = list.push(object, reader, 0);
      reader.append(object, list);
      list[start - 1] = list.length;
      for (let at = list.length - 1; at >= start; at--) visit(list[at]);
    };
    visit(root);
    for (let object; (object = pending.pop());) {
      if (typeof object === "function") functions.push(object);
      const builtIn = builtInReader(object);
      if (builtIn) append(object, builtIn);
      if (!builtIn || hasFieldsToo(object)) append(object, this.#fieldReaderFor(object));
      if (this.#readSlowly++ < MOST_READ_SLOWLY && this.#isSmallAndOrdinary(object))
        append(object, UNLISTED_FIELDS);
    }
    return functions;
  }

  *objects(): Generator<object> {
    for (const list of this.#lists) {
      for (let at = 0; at < list.length; at = list[at + 2] as number) yield list[at] as object;
    }
  }

  hasChanged(): boolean {
    for (const list of this.#lists) {
      for (let at = 0; at < list.length; at = list[at + 2] as number) {
        const object = list[at] as object;
        const reader = list[at + 1] as ContentReader;
        const start = at + HEADER_LENGTH;
        if (!reader.matches(object, list, start) && !this.#mayDiffer(object, reader, list, start))
          return true;
      }
    }
    return false;
  }

  /** Whether a memo or a lazy initialisation accounts for all that differs. */
  #mayDiffer(object: object, reader: ContentReader, list: readonly unknown[], at: number): boolean {
    if (this.notes.memoContainers.has(object)) return true;
    const lazyFields = this.notes.lazyFields.get(object);
    if (lazyFields === undefined) return false;
    return reader instanceof FieldReader
      ? reader.matchesExcept(object, list, at, lazyFields)
      : reader === UNLISTED_FIELDS;
  }

  /** Built-in kinds and packages keep state of their own in unlisted fields. */
  #isSmallAndOrdinary(object: object): boolean {
    if (this.notes.foreign.has(object)) return false;
    if (Array.isArray(object)) return object.length <= MOST_READ_SLOWLY;
    const isOrdinary = Object.prototype.toString.call(object) === "[object Object]";
    return isOrdinary && Object.keys(object).length <= MOST_READ_SLOWLY;
  }

  #fieldReaderFor(object: object): FieldReader {
    const names = Object.keys(object);
    const isForeign = this.notes.foreign.has(object);
    if (isForeign || this.notes.withAccessors.has(object)) {
      const compared = names.filter((name) => {
        const descriptor = Object.getOwnPropertyDescriptor(object, name)!;
        const isMissing = descriptor.value === undefined || descriptor.value === null;
        return "value" in descriptor && !(isForeign && isMissing);
      });
      return new FieldReader(names, compared, isForeign);
    }
    const latest = this.#readers.get(names.length);
    if (latest?.names.every((name, index) => name === names[index])) return latest;
    const reader = new FieldReader(names);
    this.#readers.set(names.length, reader);
    return reader;
  }
}

/** As a map or an empty array does after `counts[name] = 1`. Listing the keys of a longer array would list every index. */
function hasFieldsToo(builtIn: object): boolean {
  return Array.isArray(builtIn) ? builtIn.length === 0 : builtIn instanceof Map || builtIn instanceof Set;
}
