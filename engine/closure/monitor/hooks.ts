// This file holds the functions that instrumented code calls as it runs. Each gives back the user's value or
// comparison unchanged, or throws where a worker's copy would make the answer differ from an array's.
import { asNumberKey } from "../../records/keys";
import { bigintLookupMessage, flawedMemoMessage } from "../syntax/write-messages";
import { isInRegion } from "../syntax/guards";
import { chainOf, descendants } from "../syntax/tree";
import { isNative, isObject, nameOf, remember, type AnyFunction } from "../values";
import { assertOwnPattern, checkedMethod } from "./checked-methods";
import { createComparer, type Comparer } from "./comparer";
import type { CompiledCode } from "./compiled-code";
import type { IdentityCheck } from "./identity";
import type { FillSite } from "./instrument";
import { audit } from "./memo-audit";
import { isOnlyData } from "./only-data";
import { keysOfMembers, membersOfWrapper } from "./package-lists";
import type { MonitorState } from "./state";
import type { Watch } from "./watch";

/** Code that changes a memo's entries changes the first ones too, so only this many are watched for each site. */
const MAX_WATCHED_ENTRIES = 1000;

/** What has happened at a site so far. */
interface SiteState {
  /** The latest object that it changed. */
  holder?: object;
  /** The snapshot in which its memo was found sound. A class's code serves many. */
  auditedFor?: Watch;
  /** Set if the values that it stores must be compared with those of other workers. */
  isCompared?: boolean;
  name?: string;
  storedObjects: number;
}

/** The hooks of one compiled function or class. */
export class Hooks {
  /** The left side of a comparison, from `hold` until its right side is evaluated. */
  held: unknown;
  /** For each comparison in the code, what it calls in place of `a === b`. */
  readonly same: readonly Comparer[];
  readonly #states: SiteState[];
  #harmlessPattern: unknown;

  constructor(
    private readonly monitor: MonitorState,
    private readonly code: CompiledCode,
    readonly identity: IdentityCheck,
  ) {
    this.#states = code.sites.map(() => ({ storedObjects: 0 }));
    this.same = Array.from({ length: code.comparisonCount }, () => createComparer(identity));
  }

  /** Called with the object that a memo or a lazy initialisation is about to change. */
  fill<T>(index: number, holder: T): T {
    const state = this.#states[index]!;
    if (!isObject(holder)) return holder;
    state.holder = holder;
    if (!this.monitor.watchOf(holder)) return holder;
    const { field } = this.code.sites[index]!;
    const { notes } = this.monitor;
    if (field === undefined) notes.allowEntries(holder);
    else remember(notes.lazyFields, holder, () => new Set<string>()).add(field);
    return holder;
  }

  /** Called with the value that it stores, its `this`, its key, and the parameters that it called for that value. */
  store<T>(index: number, value: T, self: unknown, key: unknown, ...given: unknown[]): T {
    const [site, state] = [this.code.sites[index]!, this.#states[index]!];
    // A lazy variable has no holder, and belongs to the snapshot of its function.
    const watch = this.monitor.watchOf(state.holder ?? this.code.fn);
    if (!watch) return value;
    // A client or a stream that is opened lazily may differ on each worker, and stays open for later stages.
    if (!site.memo && !isOnlyData(value)) return value;
    watch.hasFilledMemos = true;
    this.monitor.fillCount++;
    if (state.auditedFor !== watch) state.isCompared = this.#audit(site, state.holder, self, given, watch);
    state.auditedFor = watch;
    const memo = state.isCompared && !watch.computed.isFull && this.#addressOf(site, state.holder!, watch);
    // An object that is not captured belongs to one record, so no other worker has it as a key.
    const position = memo && isObject(key) ? watch.positionOf(key) : undefined;
    const sharedKey = position === undefined ? key : `object ${position}`;
    if (memo) watch.computed.add(memo, (state.name ??= this.#nameOf(site)), sharedKey, value);
    if (isObject(value)) {
      const isWatched =
        state.storedObjects++ < MAX_WATCHED_ENTRIES && this.#isComplete(site) && isOnlyData(value);
      watch.addStored(value, isWatched ? this.#nameOf(site) : undefined);
    }
    return value;
  }

  /** `a == b` */
  looselySame(index: number, a: unknown, b: unknown): boolean {
    // eslint-disable-next-line eqeqeq -- it stands for the user's `==`
    return a == b || this.same[index]!(a, b);
  }

  hold<T>(value: T): T {
    return (this.held = value);
  }

  /** Called with the value of a `switch` and one of its cases, or with the arguments of `Object.is`. */
  against(index: number, held: unknown, value: unknown): unknown {
    this.held = held;
    return isObject(held) && this.same[index]!(held, value) ? held : value;
  }

  /** Called with the argument of `includes`, `has`, `add` and the like. */
  search(collection: unknown, method: string, sought: unknown): unknown {
    const { identity } = this;
    if (typeof sought === "bigint") this.#assertNotNumberKey(collection, sought);
    const mayBeCopy = typeof sought === "object" ? identity.mayMeetCopies : typeof sought === "function";
    return mayBeCopy && sought ? identity.memberFor(collection, sought, method) : sought;
  }

  /** Called with a new set or map, and with what it was made from. */
  distinct<T>(collection: T, given: unknown): T {
    if (this.identity.mayMeetCopies && isObject(collection)) this.identity.assertDistinct(collection, given);
    return collection;
  }

  /** Called with the arguments of a function such as `without`, which has no hooks if it is a package's. */
  searchOfPackage(index: number, wrapper: unknown, ...args: unknown[]): unknown[] {
    const { identity, code, monitor } = this;
    if (!identity.mayMeetCopies) return args;
    const { root, isOfWrapper, takesKey } = code.packageSearches[index]!;
    const compared = (all: unknown[]): unknown[] => (takesKey ? keysOfMembers(all) : all);
    if (isOfWrapper) {
      const members = membersOfWrapper(wrapper);
      if (members.length > 0) identity.assertIndifferent(compared([members, ...args]));
      return args;
    }
    const resolved = code.resolve(root, undefined);
    if (!resolved || resolved.callees.length > 0 || resolved.values.length < resolved.names.length)
      return args;
    const [self, fn] = [resolved.values.at(-2), resolved.values.at(-1)];
    const isOfPackage = resolved.values.some((value) => isObject(value) && monitor.notes.ignored.has(value));
    if (isOfPackage && typeof fn === "function" && !isNative(fn))
      identity.assertIndifferent(
        compared(args),
        takesKey ? undefined : (given): unknown => Reflect.apply(fn, self, given),
      );
    return args;
  }

  /** Called with a member such as `set.has`, where the code passes it on. */
  method(method: unknown): unknown {
    return checkedMethod(method, this.monitor, this.identity);
  }

  /** Called with the object whose `test` or `exec` would start where an earlier record left it. */
  match<T>(pattern: T): T {
    if (pattern !== this.#harmlessPattern) assertOwnPattern(pattern, this.monitor);
    return (this.#harmlessPattern = pattern);
  }

  /** Called with the argument of `match` or `replace`, which start a pattern with the `g` flag at 0. */
  matchAgainst<T>(pattern: T): T {
    const isSticky = pattern instanceof RegExp && pattern.sticky && !pattern.global;
    return isSticky ? this.match(pattern) : pattern;
  }

  /** A map from `collectAsMap` finds `5n` under `5`. Its copy is a plain `Map`, which would miss it. */
  #assertNotNumberKey(map: unknown, key: bigint): void {
    const isPlain = map instanceof Map && map.get === Map.prototype.get;
    const isMissed = isPlain && !map.has(key) && map.has(asNumberKey(key));
    if (isMissed && this.monitor.watchOf(map)) this.monitor.refuse(bigintLookupMessage(key));
  }

  /** Says whether the memo's values must be compared among workers. */
  #audit(
    site: FillSite,
    container: object | undefined,
    self: unknown,
    given: unknown[],
    watch: Watch,
  ): boolean {
    const { code, monitor } = this;
    const { flaw, doubt } = audit({
      code,
      site,
      container,
      self,
      given,
      program: monitor.program(),
      callbacks: monitor.watches.flatMap((watch) =>
        watch.arguments.filter((each) => typeof each === "function"),
      ),
      visitor: monitor.traits.visitor,
    });
    const isComparable = site.memo !== undefined && this.#addressOf(site, container!, watch) !== undefined;
    const refusal = flaw ?? (isComparable ? undefined : doubt);
    if (refusal) monitor.refuse(flawedMemoMessage(`\`${this.#nameOf(site)}\``, refusal));
    return isComparable && (doubt !== undefined || site.memo.hasCompoundKey);
  }

  /** A name for a memo that is the same on every worker. One that a task has made inside another has none. */
  #addressOf(site: FillSite, container: object, watch: Watch): string | undefined {
    const position = watch.positionOf(container);
    if (position !== undefined) return String(position);
    const { root, path } = chainOf(site.memo!.container);
    const isOneVariable = this.code.tree.isFree(root) && !path.includes(undefined);
    return isOneVariable
      ? `${watch.positionOf(this.code.fn) ?? nameOf(this.code.fn as AnyFunction)} ${this.#nameOf(site)}`
      : undefined;
  }

  /** False if the code goes on to build the value after it has stored it. */
  #isComplete({ memo, lazyGuard, node }: FillSite): boolean {
    if (!lazyGuard) return memo?.isComplete ?? false;
    const later = lazyGuard.region
      .flatMap((part) => descendants(part))
      .filter(({ start }) => start >= node.end);
    return later.every(
      (each) => !isInRegion(lazyGuard, each) || !/^(Call|Assignment|Update)Expression$/.test(each.type),
    );
  }

  #nameOf({ memo, target }: FillSite): string {
    return this.code.tree.textOf(memo?.container ?? target);
  }
}
