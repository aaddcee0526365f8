// This file compares a value that a worker has made with the state that the driver's had.
import { types } from "node:util";
import { contentOf, keysOf, kindOf, scopesOf, wordsIn, type ObjectState, type State } from "../../state";
import { isObject, originals, remember, sourceOf, type AnyFunction } from "../../values";

export interface Difference {
  /** `added` is something that only the driver's value has, and `removed` something that only the worker's has. */
  readonly kind: "changed" | "added" | "removed";
  readonly isHidden?: boolean;
  /** Whether a package has put one of its own functions in the place of another. */
  readonly isSwap?: boolean;
  /** Whether the driver has code in a variable or a property that is empty here, as loading it lazily would cause. */
  readonly mayBeLazy: boolean;
  /** Whether the driver's value is a boolean or nothing. */
  readonly isFlag?: boolean;
  /** Gives the worker's value what the driver's has. It is absent unless that is plain data in a writable place. */
  readonly copy: (() => void) | undefined;
}

type Write = (value: unknown) => void;

export class Comparison {
  readonly differences: Difference[] = [];
  /** The worker's object for each part of the state. */
  readonly pairs = new Map<ObjectState, object>();
  readonly #copies = new Map<ObjectState, object | undefined>();

  constructor(state: State, value: unknown) {
    if (isObject(value)) this.#compare(state, value, undefined);
    else this.#note("changed", state, undefined);
    for (const [each, object] of this.pairs) {
      const start = this.differences.length;
      this.#compareObject(each, object);
      // Where a compiled form cannot be copied, a flag such as `compiled` must stay unset, and its source must stay.
      const found = this.differences.splice(start);
      const lacksCode = found.some(({ mayBeLazy }) => mayBeLazy);
      const lacksParts = found.some(({ kind, copy }) => kind === "added" && !copy);
      for (const difference of found) {
        const staysUnset = difference.isFlag && (difference.copy ? lacksParts : lacksCode);
        if (!staysUnset) this.differences.push(difference);
      }
    }
  }

  #compare(state: State, found: unknown, write: Write | undefined, isHidden = false): void {
    const value = originals.get(found as object) ?? found;
    if (isObject(state)) {
      if (state.kind === "unseen" || (isObject(value) && types.isProxy(value))) return;
      if (isObject(value) && kindOf(value) === state.kind)
        return void remember(this.pairs, state, () => value);
    } else if (Object.is(state, value)) return;
    const kind = value === undefined || value === null ? "added" : "changed";
    this.#note(kind, state, write, { isHidden });
  }

  #note(
    kind: Difference["kind"],
    state: State,
    write: Write | undefined,
    traits: Pick<Difference, "isHidden" | "isSwap"> & { isCollection?: boolean } = {},
  ): void {
    const data = this.#dataOf(state);
    this.differences.push({
      kind,
      ...traits,
      mayBeLazy: kind === "added" && !data && !traits.isCollection,
      isFlag: data && typeof (data.value ?? false) === "boolean",
      copy: write && data && (() => write(data.value)),
    });
  }

  #compareObject(state: ObjectState, object: object): void {
    if (typeof object === "function") {
      if (!hasSameCode(state, object))
        return this.#note(state.author === "generator" ? "changed" : "added", state, undefined, {
          isSwap: state.author === "package",
        });
    } else if (state.content !== contentOf(object)) {
      const setTime: Write | undefined = types.isDate(object)
        ? (time) => object.setTime(time as number)
        : undefined;
      return this.#note("changed", Number(state.content), setTime);
    }
    const scopes = state.hidden.size > 0 ? scopesOf(object) : [];
    for (const [name, member] of state.hidden) {
      const scope = scopes.find((each) => Object.hasOwn(each, name));
      if (scope) this.#compare(member, Reflect.get(scope, name), undefined, true);
    }
    if (Array.isArray(object) && state.properties.get("length") !== object.length)
      this.#replaceContents(state, object, object.length);
    else this.#compareProperties(state, object);
    if (types.isMap(object) || types.isSet(object)) this.#compareEntries(state, object);
  }

  #compareProperties({ properties }: ObjectState, object: object): void {
    const keys = keysOf(object);
    for (const [name, member] of properties) {
      const key = keys.get(name) ?? name;
      const own = Object.getOwnPropertyDescriptor(object, key);
      // A getter may replace itself with its value when it is first read, as zod's do.
      if (own ? !("value" in own) : key in object) continue;
      const isWritable = own ? own.writable : Object.isExtensible(object) && !name.startsWith("Symbol(");
      const write: Write | undefined = isWritable ? (value) => Reflect.set(object, key, value) : undefined;
      if (own) this.#compare(member, own.value, write);
      else this.#note("added", member, write);
    }
    for (const [name, key] of keys) {
      if (!properties.has(name)) this.#note("removed", undefined, () => Reflect.deleteProperty(object, key));
    }
  }

  #compareEntries(state: ObjectState, collection: Map<unknown, unknown> | Set<unknown>): void {
    const entries = [...collection.entries()];
    const hasSameKeys =
      entries.length === state.entries.length &&
      state.entries.every(([key], index) => isObject(key) || Object.is(key, entries[index]![0]));
    if (!hasSameKeys) return this.#replaceContents(state, collection, entries.length);
    state.entries.forEach(([key, value], index) => {
      const [ownKey, ownValue] = entries[index]!;
      this.#compare(key, ownKey, undefined);
      if (types.isMap(collection)) this.#compare(value, ownValue, (copy) => collection.set(ownKey, copy));
    });
  }

  /** Members that stand at other places cannot be paired, so the collection is copied whole or not at all. */
  #replaceContents(
    state: ObjectState,
    own: unknown[] | Map<unknown, unknown> | Set<unknown>,
    size: number,
  ): void {
    const driversSize = Array.isArray(own)
      ? (state.properties.get("length") as number)
      : state.entries.length;
    this.#note(
      driversSize > size ? "added" : "changed",
      state,
      (copy) => {
        if (Array.isArray(own)) return void Object.assign(own, { length: 0 }, copy);
        own.clear();
        for (const [key, value] of (copy as Map<unknown, unknown>).entries()) addEntry(own, key, value);
      },
      { isCollection: true },
    );
  }

  /** `undefined` unless the state is that of plain data. */
  #dataOf(state: State): { value: unknown } | undefined {
    if (!isObject(state)) return { value: state };
    if (state.kind === "unseen") return undefined;
    if (!this.#copies.has(state)) this.#copies.set(state, this.#copyOf(state));
    const value = this.#copies.get(state);
    return value && { value };
  }

  #copyOf(state: ObjectState): object | undefined {
    // A cycle then counts as no plain data.
    this.#copies.set(state, undefined);
    const copy = emptyLike(state);
    if (!copy) return undefined;
    for (const [name, member] of state.properties) {
      const data = name.startsWith("Symbol(") ? undefined : this.#dataOf(member);
      if (!data) return undefined;
      Reflect.set(copy, name, data.value);
    }
    for (const entry of state.entries) {
      const [key, value] = entry.map((each) => this.#dataOf(each));
      if (!key || !value) return undefined;
      addEntry(copy as Set<unknown>, key.value, value.value);
    }
    return copy;
  }
}

function hasSameCode({ content, words }: ObjectState, fn: AnyFunction): boolean {
  const own = words && wordsIn(sourceOf(fn));
  return own ? words.every((word) => own.has(word)) : content === contentOf(fn);
}

function emptyLike({ kind, content }: ObjectState): object | undefined {
  if (kind === "plain") return {};
  if (kind === "dictionary") return Object.create(null) as object;
  if (kind === "array") return [];
  if (kind === "date") return new Date(Number(content));
  return kind === "map" ? new Map() : kind === "set" ? new Set() : undefined;
}

function addEntry(collection: Map<unknown, unknown> | Set<unknown>, key: unknown, value: unknown): void {
  if (types.isMap(collection)) collection.set(key, value);
  else collection.add(key);
}
