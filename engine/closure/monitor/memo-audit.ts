// This file looks for what is wrong with a memo beyond its own function: in the helpers that compute its value,
// in the calls that pass it a function, and in other code that uses its container.
import type { AnyNode } from "acorn";
import { changeThrough } from "../syntax/changes";
import { canonicalText, enclosingFunction, fateOf, sliceOf } from "../syntax/data-flow";
import { keysOf, NEVER_READ, USES_EARLIER_ENTRIES, usesOtherInput, usesUnrepeatable } from "../syntax/memo";
import { callsFunction, derive, determinedBy } from "../syntax/memo-key";
import { descendants, isFunction, type Tree } from "../syntax/tree";
import { isUnrepeatableName } from "../syntax/unrepeatable";
import { constructorOf, isNative, isObject, nameOf, sourceOf } from "../values";
import {
  callOf,
  isResultIgnored,
  mayRun,
  referencesTo,
  resultFragmentOf,
  withHelpers,
  type Fragment,
} from "./call-graph";
import { calleesOf, compiledCodeOf, type CompiledCode, type Resolved } from "./compiled-code";
import { isHousekeeping, otherUsesOf } from "./container-uses";
import type { FillSite } from "./instrument";
import type { UnreadSource } from "./memo-entries";

const DRAWS_ON_CHANCE = /Math\.random|getRandomValues|random(UUID|Bytes|Fill)/;

const READS_FILE_OR_SERVER = /^(fetch|read(File|dir|link)?|exists|l?stat|exec(File)?|spawn)(Sync)?$/;

/** A value that is about to be stored. */
interface Storing {
  readonly code: CompiledCode;
  readonly site: FillSite;
  readonly container: object | undefined;
  readonly self: unknown;
  /** The functions that the memo was given as arguments. */
  readonly given: readonly unknown[];
  /** All the code of the task. */
  readonly program: readonly CompiledCode[];
  /** The functions that the engine itself calls. */
  readonly callbacks: readonly unknown[];
  /** The function whose result the task ignores, if it is a `foreach`. */
  readonly visitor: unknown;
}

/** About a memo or a lazy initialisation. */
export interface Verdict {
  /** What makes it a lost write, as the end of a sentence. */
  readonly flaw?: string;
  /** What may make it one, which only its values can show. */
  readonly doubt?: string;
  readonly unread?: UnreadSource;
}

/** `foreign` holds the packages, and the other objects that are no copies. */
export function audit(storing: Storing, foreign: WeakSet<object>): Verdict {
  const { code, site, self, given } = storing;
  const { memo, value } = site;
  const calls = memo?.calledParameters.length ? callsOf(storing) : [];
  const doubtful = calls.filter(({ otherInputs }) => otherInputs.length > 0);
  const keepsRecord = doubtful.find(({ code, nodes }) => !callsFunction(code.tree, nodes));
  const worst = keepsRecord ?? doubtful[0];
  const doubt = worst ? usesOtherInput(worst.code.tree, worst.otherInputs[0]!) : memo?.doubt;
  const fragments = withHelpers([
    { code, nodes: memo?.slice ?? sliceOf(code.tree, [value!]), self },
    ...calls,
    ...given.flatMap((fn) => calleesOf(fn, undefined)).map(resultFragmentOf),
  ]);
  const unread = findUnreadSource(fragments, given, foreign);
  return { flaw: keepsRecord ? doubt : findFlaw(storing, fragments), doubt, unread };
}

/** For a function that a package has memoised, as in `_.memoize(() => randomUUID())`. */
export function auditMemoised(
  code: CompiledCode,
  argument: AnyNode,
  fn: unknown,
  foreign: WeakSet<object>,
): Verdict {
  const written = isFunction(argument)
    ? resultFragmentOf({ code, node: argument, self: undefined })
    : { code, nodes: descendants(argument), self: undefined };
  const fragments = withHelpers([written, ...calleesOf(fn, undefined).map(resultFragmentOf)]);
  const [source] = fragments.flatMap((fragment) => findUnrepeatable(fragment) ?? []);
  return { flaw: source && usesUnrepeatable(source), unread: findUnreadSource(fragments, [fn], foreign) };
}

/** `called` are the functions that the fragments call through a parameter. */
function findUnreadSource(
  fragments: readonly Fragment[],
  called: readonly unknown[],
  foreign: WeakSet<object>,
): UnreadSource | undefined {
  const isUnread = (value: unknown): boolean => {
    const isWritten = typeof value === "function" && (!isNative(value) || nameOf(value).startsWith("bound "));
    return isWritten ? !compiledCodeOf(value) : foreign.has(value as object);
  };
  const uses = fragments
    .flatMap(({ code, nodes, self }) => nodes.flatMap((node) => code.resolve(node, self) ?? []))
    .filter(({ callees, values }) => callees.length === 0 && values.some(isUnread));
  const names = [
    ...uses.map(({ names }) => names.at(-1) ?? ""),
    ...called.filter(isUnread).map((fn) => (typeof fn === "function" ? nameOf(fn) : "")),
  ];
  if (names.length === 0) return undefined;
  return names.some((name) => READS_FILE_OR_SERVER.test(name)) ? "file or server" : "package";
}

function findFlaw(storing: Storing, fragments: readonly Fragment[]): string | undefined {
  const { code, site, container, self, program, callbacks, visitor } = storing;
  const { memo } = site;
  for (const fragment of fragments) {
    const source = findUnrepeatable(fragment);
    if (source) return usesUnrepeatable(source);
    if (memo && otherUsesOf(fragment, container).length > 0) return USES_EARLIER_ENTRIES;
  }
  if (!memo) return undefined;
  const owner = enclosingFunction(code.tree, site.node);
  if (memo.isOnlyReturned && isResultIgnored(owner, program, compiledCodeOf(visitor)?.root))
    return NEVER_READ;
  for (const other of program) {
    const whole = { code: other, nodes: descendants(other.root), self: other === code ? self : undefined };
    const use = otherUsesOf(whole, container).find(
      (node) => !isHousekeeping(other, node) && mayRun(other, node, program, callbacks),
    );
    if (use)
      return `is also used in \`${other.tree.textOf(other.tree.parentOf(use)!)}\`, which depends on earlier records`;
  }
  return undefined;
}

/** The source of an expression that gives another value each time: chance, the clock, or a counter. */
function findUnrepeatable({ code, nodes, self }: Fragment): string | undefined {
  const { tree } = code;
  for (const node of nodes) {
    const resolved = code.resolve(node, self);
    if (!resolved) continue;
    const change = changeThrough(tree, node)?.node;
    const counts =
      change?.type === "UpdateExpression" && fateOf(tree, change) !== "discarded" && !isPrototype(self);
    if (counts) return tree.textOf(change);
    if (resolved.callees.length === 0 && isUnrepeatableFunction(tree, resolved))
      return tree.textOf(resolved.top);
  }
  return undefined;
}

/** We cannot read a package as we read the user's code, so this goes by its names and by its own few lines. */
function isUnrepeatableFunction(tree: Tree, { top, names, values }: Resolved): boolean {
  const fn = values.at(-1);
  const isWhole = values.length === names.length;
  if (isWhole && typeof fn !== "function") return false;
  const use = callOf(tree, top) ?? tree.parentOf(top);
  const isCalled = use?.type === "CallExpression" || use?.type === "NewExpression";
  if (!isWhole && !isCalled) return false;
  const candidates = [
    names.at(-1),
    ...names.filter((name) => name === "faker"),
    typeof fn === "function" && isWhole ? nameOf(fn) : undefined,
  ];
  const isNamedSo = candidates.some((name) => name !== undefined && isUnrepeatableName(name, use));
  return isNamedSo || (isWhole && typeof fn === "function" && DRAWS_ON_CHANCE.test(sourceOf(fn)));
}

/** For each call of a function such as `cached(key, compute)`: how the given function derives its value from the key. */
function callsOf({ code, site, program }: Storing): (Fragment & { otherInputs: readonly AnyNode[] })[] {
  const { tree } = code;
  const memo = site.memo!;
  const fn = tree.variableAt(memo.calledParameters[0]!)!.scope.block as AnyNode & { params: AnyNode[] };
  const positionsOf = (nodes: readonly AnyNode[]): number[] =>
    nodes.map((node) =>
      fn.params.findIndex((parameter) => tree.textOf(parameter) === canonicalText(tree, node)),
    );
  const keyPositions = positionsOf(keysOf(tree, memo).flatMap((key) => determinedBy(tree, key)));
  const calledPositions = positionsOf(memo.calledParameters);

  return referencesTo(fn, program).flatMap(({ code: caller, root, call, self }) => {
    if (!call) return [];
    const argumentsAt = (positions: number[]): AnyNode[] =>
      positions.flatMap((at) => call.arguments[at] ?? []);
    const keys = [...argumentsAt(keyPositions), root];
    const { slice, otherInputs } = derive(caller.tree, call, keys, argumentsAt(calledPositions));
    return [{ code: caller, nodes: slice, self, otherInputs }];
  });
}

/** A class's prototype stands in for an instance that the memo makes itself, whose counters are its own. */
function isPrototype(self: unknown): boolean {
  return isObject(self) && constructorOf(self) !== undefined;
}
