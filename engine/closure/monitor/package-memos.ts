// A package's memo has no hooks, so this file watches the functions that the program gives to the package. A call of
// the memoised one is a miss. The key is what the key function gives, or else the arguments that the package tells apart.
import type { AnyNode } from "acorn";
import { flawedMemoMessage } from "../syntax/write-messages";
import { follow, isObject, originals, prototypeOf, sourceOf, type AnyFunction } from "../values";
import type { CompiledCode } from "./compiled-code";
import { COMPUTING_OPTION, type Call } from "./instrument";
import { auditMemoised, type Verdict } from "./memo-audit";
import { isOnlyData } from "./only-data";
import type { MonitorState } from "./state";

/** A call such as `_.memoize(f, keyOf)`. */
export interface MemoiserCall {
  readonly code: CompiledCode;
  readonly node: Call;
  /** Makes that call with any arguments. */
  readonly memoise: (...given: unknown[]) => unknown;
  readonly given: readonly unknown[];
}

/** `isWhole` says that the parts are all the arguments. */
type KeyOf = (self: unknown, args: unknown[]) => { parts: unknown[]; isWhole: boolean };

const NO_KEY =
  "takes different arguments for equal, and has no key function by which to compare what workers compute";
const NO_ADDRESS = "may use more than its key, and lies where the driver cannot compare what workers compute";

/** The options that say which arguments count, in memoizee and moize. */
const KEY_OPTIONS = ["length", "maxArgs", "primitive"];

/** Makes the call, and adds what it gives to the memos of the recipe that is running. */
export function memoiseWatched(monitor: MonitorState, call: MemoiserCall): unknown {
  const { code, node, memoise, given } = call;
  // Ramda's `memoizeWith` takes the key function first.
  const position = code.tree.textOf(node.callee).endsWith("With") ? 1 : 0;
  const argument = given[position];
  const option =
    node.type === "NewExpression" &&
    Object.keys(Object(argument) as object).find((name) => COMPUTING_OPTION.test(name));
  const compute = follow(argument, option ? [option] : []);
  if (typeof compute !== "function") return memoise(...given);
  const memo = new PackageMemo(monitor, call, compute, node.arguments[position] ?? node);
  const watched = option ? { ...(argument as object), [option]: memo.computing } : memo.computing;
  memo.value = memoise(...given.map((each, at) => (at === position ? watched : memo.watch(each))));
  if (isObject(memo.value)) monitor.madeMemos!.push(memo);
  return memo.value;
}

export class PackageMemo {
  /** What the package has made. */
  value: unknown;
  /** What the package gets in the place of the function to memoise. */
  readonly computing: AnyFunction;
  /** The variable that holds it, or that holds what it is a part of. */
  name = "";
  /** Whether later snapshots use it too: it holds something like a client, or it is a `once` that nothing can empty. */
  isKept: boolean;
  /** The other functions that may say whether two keys are equal. */
  readonly #comparers: AnyFunction[] = [];
  /** What the package called first, before its first miss, and the first argument that it last got. */
  #keyFunction: { readonly fn: AnyFunction; readonly first: unknown } | undefined;
  /** These are known from the first miss on. */
  #keyOf: KeyOf | undefined;
  #verdict: Verdict = {};

  constructor(
    private readonly monitor: MonitorState,
    private readonly call: MemoiserCall,
    private readonly compute: AnyFunction,
    /** The argument that gives `compute`. */
    private readonly argument: AnyNode,
  ) {
    this.computing = observed(compute, (self, args) => this.#miss(self, args));
    this.isKept = call.code.tree.textOf(call.node.callee).endsWith("once");
  }

  /** Watches a function that comes beside the memoised one, or those among the options. */
  watch(other: unknown, option?: string): unknown {
    if (!option && isObject(other) && prototypeOf(other) === Object.prototype)
      return Object.fromEntries(Object.entries(other).map(([name, each]) => [name, this.watch(each, name)]));
    if (typeof other !== "function") return other;
    if (!option || /equal|match/i.test(option)) this.#comparers.push(other);
    return observed(other, (self, args) => {
      const isKeyFunction = !this.#keyOf && (this.#keyFunction?.fn ?? other) === other;
      if (isKeyFunction) this.#keyFunction = { fn: other, first: args[0] };
      return Reflect.apply(other, self, args);
    });
  }

  #miss(self: unknown, args: unknown[]): unknown {
    const { monitor } = this;
    const { code, node } = this.call;
    const isFirst = !this.#keyOf;
    if (isFirst) {
      const hasNoKey = !this.#keyFunction && !this.#comparers.every(tellsContentsApart);
      this.#verdict = hasNoKey
        ? { flaw: NO_KEY }
        : auditMemoised(code, this.argument, this.compute, monitor.notes.ignored);
    }
    if (node.type === "NewExpression") this.#keyOf = keyOfLruCache;
    this.#keyOf ??= this.#keyFunction ? this.#keyByFunction(args) : this.#keyByArguments();
    // The driver has done the same, if a recipe is running.
    const watch = monitor.madeMemos ? undefined : (monitor.watchOf(code.fn) ?? monitor.watches.at(-1));
    if (!watch) return Reflect.apply(this.compute, self, args);
    const { flaw, unread } = this.#verdict;
    if (flaw) this.#refuse(flaw);

    const { parts, isWhole } = this.#keyOf(self, args);
    const value: unknown = Reflect.apply(this.compute, self, args);
    const isInDoubt = !isWhole || (isObject(self) && /\bthis\b/.test(sourceOf(this.compute)));
    this.isKept = !isInDoubt && (this.isKept || (isFirst && isAlive(value)));
    if (!this.isKept) monitor.noteFill(watch);
    if (!parts.every((part) => monitor.isSharedKey(part, isInDoubt || unread !== undefined))) return value;
    const address = monitor.addresses.get(this.value as object);
    if (!address && isInDoubt) this.#refuse(NO_ADDRESS);
    const key = parts.length > 1 ? parts : parts[0];
    if (address)
      watch.computed.add({ address, name: this.name, key, value, isInDoubt, unread, isComplete: true });
    return value;
  }

  #keyByFunction(firstArgs: unknown[]): KeyOf {
    const { fn, first } = this.#keyFunction!;
    // Some packages give it the list of arguments, and take a list of parts from it.
    const takesList = !Object.is(first, firstArgs[0]);
    return (self, args) => {
      const key: unknown = Reflect.apply(fn, self, takesList ? [[...args]] : args);
      return { parts: takesList && Array.isArray(key) ? key : [key], isWhole: false };
    };
  }

  #keyByArguments(): KeyOf {
    const counts: boolean[] = [];
    const isInKey = (_: unknown, at: number): boolean => {
      if (at < counts.length) return counts[at]!;
      const zeros = Array<number>(at).fill(0);
      return (counts[at] = this.#tellsApart([...zeros, 0], [...zeros, 1]));
    };
    const usesText = isInKey(0, 0) && !this.#tellsApart([{ n: 0 }], [{ n: 1 }]);
    return (_self, args) => {
      const parts = args.filter(isInKey);
      const isWhole = parts.length === args.length && !(usesText && parts.some(isObject));
      return { parts: usesText ? parts.map(String) : parts, isWhole };
    };
  }

  /** Tries two lists of arguments on another memo like this one. */
  #tellsApart(first: unknown[], second: unknown[]): boolean {
    const { memoise, given } = this.call;
    let misses = 0;
    const counter = observed(this.compute, () => ++misses);
    const options = Object.entries(Object(given[1]) as object).filter(([name]) => KEY_OPTIONS.includes(name));
    const other = memoise(counter, ...(options.length > 0 ? [Object.fromEntries(options)] : []));
    for (const args of [first, second]) Reflect.apply(other as AnyFunction, undefined, args);
    // A memo of promises calls nothing at once, and goes by its first argument.
    return misses === 0 ? first.length === 1 : misses === 2;
  }

  #refuse(flaw: string): never {
    return this.monitor.refuse(flawedMemoMessage(`\`${this.name}\``, flaw));
  }
}

/** It passes the key, the stale value, and options with whatever `context` the caller has given. */
const keyOfLruCache: KeyOf = (_self, [key, , options]) => ({
  parts: [key],
  isWhole: follow(options, ["context"]) === undefined,
});

/** What a promise will hold is not known yet, and is most often data. */
function isAlive(value: unknown): boolean {
  return !(value instanceof Promise) && !isOnlyData(value);
}

/** True for a deep comparison, and false for one that looks at some fields, such as an id. */
function tellsContentsApart(isEqual: AnyFunction): boolean {
  try {
    return !Reflect.apply(isEqual, undefined, [[{ n: 0 }], [{ n: 1 }]]);
  } catch {
    return false;
  }
}

/** Stands in for a function, whose calls go to `call`. Some packages go by its `length`. */
function observed(fn: AnyFunction, call: (self: unknown, args: unknown[]) => unknown): AnyFunction {
  function standIn(this: unknown, ...args: unknown[]): unknown {
    return call(this, args);
  }
  originals.set(standIn, fn);
  return Object.defineProperties(standIn, { length: { value: fn.length }, name: { value: fn.name } });
}
