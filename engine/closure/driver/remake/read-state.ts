// This file reads the state of a value that a package built: its fields and entries, and what only the inspector shows.
import { ChildProcess } from "node:child_process";
import { Server, Socket } from "node:net";
import { types } from "node:util";
import { MessagePort, Worker } from "node:worker_threads";
import { urlOf } from "../../inspector";
import { packageOf } from "../../packages";
import {
  contentOf,
  countersOf,
  isRecentTime,
  isStream,
  keysOf,
  kindOf,
  scopesOf,
  UNSEEN,
  wordsIn,
  type ObjectState,
  type Reading,
  type State,
} from "../../state";
import {
  constructorOf,
  constructorsOf,
  isCache,
  isNative,
  isObject,
  memoised,
  prototypeOf,
  remember,
  sourceOf,
  type AnyFunction,
} from "../../values";
import { isCopyablePrototype, travelOf } from "../built-ins";
import { isPackage } from "../exports";
import { isGenerated, provenanceOf } from "../provenance";
import { currentScopesOf, findBinding, MODULE_WRAPPER } from "../scopes";
import type { Knowledge } from "../walk";
import { userModules } from "./user-modules";

/** Each costs a fraction of a millisecond, here and on every worker. The nearest come first. */
const MAX_INSPECTIONS = 200;

export interface DriverReading extends Reading {
  /** The user's own functions inside the value, such as a schema's refinements. */
  readonly userFunctions: readonly AnyFunction[];
  /** Whether it holds a socket, a server, a process or a thread. */
  readonly holdsConnection: boolean;
}

/**
 * For a `value`, it looks into every function, but not at the variables of packages' modules, which all values share.
 * For a `package`, it looks at just those, through the functions that `root[0]` may call.
 */
export function readState(root: unknown, of: "value" | "package", knowledge: Knowledge): DriverReading {
  return new StateReader(of, knowledge).read(root);
}

function hasPrivateFields(instance: object): boolean {
  return constructorsOf(instance).some((type) => /^class\b[^]*\bthis\.#/.test(sourceOf(type)));
}

/** The #private fields that a cache counts up. What it holds shows in its other fields. */
function countersOfCache(instance: object): string[] {
  const classes = isCache(instance) ? constructorsOf(instance) : [];
  return classes.flatMap((type) => sourceOf(type).match(/#[\w$]+(?=\+\+)/g) ?? []);
}

class StateReader {
  readonly #states = new Map<object, ObjectState>();
  readonly #userFunctions: AnyFunction[] = [];
  /** The words in the functions that have been looked into. */
  readonly #words = new Set<string>(["0"]);
  readonly #isNodes = new Map<object, boolean>();
  readonly #isInUsersModule = memoised((text) => userModules().some(({ source }) => source.includes(text)));
  /** By their source, functions whose variables only lead to what is seen anyway. A schema has hundreds alike. */
  readonly #withoutOwnState = new Map<string, ObjectState>();
  /** The package of the first function that was looked into. */
  #package: string | undefined;
  #inspections = 0;
  #holdsConnection = false;

  constructor(
    private readonly of: "value" | "package",
    private readonly knowledge: Knowledge,
  ) {}

  read(root: unknown): DriverReading {
    const state = this.#stateOf(root);
    // A map's iterator also visits what is added on the way, which makes this breadth first.
    for (const [object, each] of this.#states) this.#fill(object, each);
    const isComplete = this.#inspections <= MAX_INSPECTIONS;
    return { state, isComplete, userFunctions: this.#userFunctions, holdsConnection: this.#holdsConnection };
  }

  #stateOf(value: unknown): State {
    if (typeof value === "symbol") return UNSEEN;
    if (!isObject(value)) return value as State;
    if (!this.#states.has(value) && this.#isUnseen(value)) return UNSEEN;
    return remember(this.#states, value, () => {
      return { kind: kindOf(value), properties: new Map(), entries: [], hidden: new Map() };
    });
  }

  #isUnseen(object: object): boolean {
    if (types.isProxy(object) || travelOf(object) || Object.hasOwn(object, "globalThis")) return true;
    const address = this.knowledge.exports.known(object);
    if (address && !isPackage(address)) return true;
    if (typeof object === "function") return isNative(object);
    const isOpen = [Socket, Server, ChildProcess, Worker, MessagePort].some((kind) => object instanceof kind);
    this.#holdsConnection ||= isOpen && !("_isStdio" in object);
    const prototype = prototypeOf(object);
    if (!prototype || isCopyablePrototype(prototype)) return constructorOf(object) !== undefined;
    // Where a logger writes to may differ on a worker. A logger may itself be a stream.
    const isOutput = this.#states.size > 0 && isStream(object);
    return (
      isOpen ||
      isOutput ||
      remember(this.#isNodes, prototype, () => this.knowledge.classes.provenanceOf(prototype).of === "node")
    );
  }

  #fill(object: object, state: ObjectState): void {
    const isUsers = typeof object === "function" && this.#isUsersFunction(object);
    if (isUsers) {
      this.#userFunctions.push(object);
      // A worker drops the name of a method, and replaces `import`.
      state.words = [...wordsIn(sourceOf(object).replace(/^[^(=]*|\bimport(\.meta)?\b/g, ""))];
    } else state.content = contentOf(object);
    this.#readHidden(object, state, isUsers);
    for (const [name, key] of keysOf(object)) {
      const descriptor = Object.getOwnPropertyDescriptor(object, key)!;
      const isUncalled =
        this.of === "package" && typeof descriptor.value === "function" && !this.#words.has(name);
      state.properties.set(
        name,
        "value" in descriptor && !isUncalled ? this.#stateOf(descriptor.value) : UNSEEN,
      );
    }
    if (!types.isMap(object) && !types.isSet(object)) return;
    for (const [key, value] of object.entries())
      state.entries.push([this.#stateOf(key), this.#stateOf(value)]);
  }

  #readHidden(object: object, state: ObjectState, isUsers: boolean): void {
    const isFunction = typeof object === "function";
    if (isFunction ? /^class\b/.test(sourceOf(object)) : !hasPrivateFields(object)) return;
    const source = isFunction ? sourceOf(object) : "";
    const alike = this.#withoutOwnState.get(source);
    if (alike) return void (state.author = alike.author);
    if (!isUsers && ++this.#inspections > MAX_INSPECTIONS) return;
    const seenBefore = this.#states.size;
    if (isFunction) state.author = this.#authorOf(object);
    const scopes = isFunction
      ? currentScopesOf(object, { withoutModule: this.of === "value" || isUsers })
      : scopesOf(object);
    const names = isFunction ? wordsIn(source) : Object.keys(scopes[0]!);
    const counters = isFunction ? (this.of === "package" ? countersOf(object) : []) : countersOfCache(object);
    for (const name of names) {
      this.#words.add(name);
      // The wrapper's variables differ from thread to thread, and hold nothing of the package's.
      const binding = MODULE_WRAPPER.has(name) ? undefined : findBinding(scopes, name);
      // What the user's functions close over is copied, and only a worker's own time or chance could differ.
      const isCompared = binding && (!isUsers || !isObject(binding.value) || types.isDate(binding.value));
      // How often and when a package was used is no part of its set-up.
      const isUsage = counters.includes(name) || (this.of === "package" && isRecentTime(binding?.value));
      if (isCompared) state.hidden.set(name, isUsage ? UNSEEN : this.#stateOf(binding.value));
    }
    const showsNothingNew = this.#states.size === seenBefore && [...state.hidden.values()].every(isObject);
    if (isFunction && !isUsers && showsNothingNew) this.#withoutOwnState.set(source, state);
  }

  #authorOf(fn: AnyFunction): ObjectState["author"] {
    if (isGenerated(fn)) return "generator";
    const name = packageOf(urlOf(fn))?.name;
    return name !== undefined && name === (this.#package ??= name) ? "package" : undefined;
  }

  /** The text is the quick test, and the inspector the sure one. */
  #isUsersFunction(fn: AnyFunction): boolean {
    return this.#isInUsersModule(sourceOf(fn)) && provenanceOf(fn, this.knowledge.exports).of === "user";
  }
}
