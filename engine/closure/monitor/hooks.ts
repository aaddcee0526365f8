// This file holds the functions that instrumented code calls as it runs. Each gives back the user's value or
// comparison unchanged, or throws where a worker's copy would make the answer differ from an array's.
import { asNumberKey } from "../../records/keys";
import { bigintLookupMessage, flawedMemoMessage } from "../syntax/write-messages";
import { isInRegion } from "../syntax/guards";
import { descendants, rootOfCallee } from "../syntax/tree";
import { isNative, isObject, ownValue, remember, type AnyFunction } from "../values";
import { assertOwnPattern, checkedMethod } from "./checked-methods";
import { createComparer, type Comparer } from "./comparer";
import type { CompiledCode } from "./compiled-code";
import type { IdentityCheck } from "./identity";
import type { FillSite } from "./instrument";
import { audit, type Verdict } from "./memo-audit";
import { addressInside } from "./memo-entries";
import { isOnlyData } from "./only-data";
import { keysOfMembers, membersOfWrapper } from "./package-lists";
import { memoiseWatched, type MemoiserCall } from "./package-memos";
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
  verdict?: Verdict;
  isComplete?: boolean;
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
    const { monitor, code } = this;
    const { holder = code.fn } = state;
    // A lazy variable has no holder, and belongs to the snapshot of its function. So does a package's cache.
    const watch = monitor.watchOf(holder) ?? (monitor.addresses.has(holder) && monitor.watchOf(code.fn));
    if (!watch) return value;
    // A client or a stream that is opened lazily may differ on each worker, and stays open for later stages.
    if (!site.memo && !isOnlyData(value)) return value;
    monitor.noteFill(watch);
    if (state.auditedFor !== watch) state.verdict = this.#audit(site, state.holder, self, given);
    state.auditedFor = watch;
    const name = (state.name ??= this.#nameOf(site));
    const isComplete = (state.isComplete ??= this.#isComplete(site));
    if (site.memo) this.#report(site, state, watch, key, value);
    else this.#reportLazy(site, state, watch, value);
    if (isObject(value)) {
      const isWatched = state.storedObjects++ < MAX_WATCHED_ENTRIES && isComplete && isOnlyData(value);
      watch.addStored(value, isWatched ? name : undefined);
    }
    return value;
  }

  /** Called in the place of a function such as `memoize`, which has no hooks if it is a package's. */
  memoise(index: number, memoise: MemoiserCall["memoise"], ...given: unknown[]): unknown {
    const { monitor, code } = this;
    const node = code.memoiserCalls[index]!;
    const isOfPackage =
      monitor.madeMemos && code.resolve(rootOfCallee(node), undefined)?.callees.length === 0;
    return isOfPackage ? memoiseWatched(monitor, { code, node, memoise, given }) : memoise(...given);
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
    const keyOf = takesKey && args.find((each): each is AnyFunction => typeof each === "function");
    const checked = (all: unknown[], call?: (given: unknown[]) => unknown): unknown[] => {
      if (keyOf) return args.map((each) => (each === keyOf ? identity.checkedKeyFunction(keyOf) : each));
      if (takesKey) identity.assertIndifferent([keysOfMembers(all)]);
      else identity.assertIndifferent(all, call);
      return args;
    };
    if (isOfWrapper) {
      const members = membersOfWrapper(wrapper);
      return members.length > 0 ? checked([members, ...args]) : args;
    }
    const resolved = code.resolve(root, undefined);
    if (!resolved || resolved.callees.length > 0 || resolved.values.length < resolved.names.length)
      return args;
    const [self, fn] = [resolved.values.at(-2), resolved.values.at(-1)];
    const isOfPackage = resolved.values.some((value) => isObject(value) && monitor.notes.ignored.has(value));
    const isUnhooked = isOfPackage && typeof fn === "function" && !isNative(fn);
    return isUnhooked ? checked(args, (given): unknown => Reflect.apply(fn, self, given)) : args;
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

  /** Refuses a lost write, and else gives what only the memo's values can settle. */
  #audit(site: FillSite, container: object | undefined, self: unknown, given: unknown[]): Verdict {
    const { code, monitor } = this;
    const verdict = audit(
      {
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
      },
      monitor.notes.ignored,
    );
    if (verdict.flaw) monitor.refuse(flawedMemoMessage(`\`${this.#nameOf(site)}\``, verdict.flaw));
    return verdict;
  }

  /** Lists an entry for the driver to compare with those of other workers. */
  #report(site: FillSite, state: SiteState, watch: Watch, rawKey: unknown, value: unknown): void {
    const { monitor } = this;
    const { holder, name = "", isComplete = false } = state;
    const { doubt, unread } = state.verdict!;
    const key = site.method || typeof rawKey === "symbol" ? rawKey : String(rawKey);
    const isInDoubt = doubt !== undefined || site.memo!.hasCompoundKey;
    if (!monitor.isSharedKey(key, isInDoubt || unread !== undefined)) return;
    const address = site.passesKey ? monitor.addresses.get(holder!) : undefined;
    if (!address && doubt) monitor.refuse(flawedMemoMessage(`\`${name}\``, doubt));
    if (!address) return;
    if (isObject(value) && mayBeMemo(value))
      remember(monitor.addresses, value, () => addressInside(address, key));
    watch.computed.add({ address, name, key, rawKey, value, isInDoubt, unread, isComplete });
  }

  /** A lazy value is known by its place: as a memo that is made on first use, and as the one entry of that place. */
  #reportLazy(site: FillSite, state: SiteState, watch: Watch, value: unknown): void {
    const { holder, name = "", isComplete = false, verdict } = state;
    const { addresses } = this.monitor;
    const owners = [holder, this.code.fn, ownValue(this.code.fn, "prototype")];
    const outer = owners.map((owner) => addresses.get(owner as object)).find(Boolean);
    if (!outer) return;
    const key = site.field ?? name;
    const isBorrowed = typeof holder === "object" && !addresses.has(holder);
    const address = addressInside(isBorrowed ? { ...outer, isBorrowed } : outer, key);
    if (isObject(value)) remember(addresses, value, () => address);
    if (verdict!.unread === "package" && !address.isBorrowed)
      watch.computed.add({ address, name, key, value, isInDoubt: false, unread: "package", isComplete });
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

/** An entry that is a memo itself starts empty. */
function mayBeMemo(value: object): boolean {
  if (value instanceof Map) return value.size === 0;
  if (Array.isArray(value)) return value.length === 0;
  for (const _ in value) return false;
  return true;
}
