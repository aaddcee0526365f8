// This file recognises a memo: `if (!cache.has(key)) cache.set(key, compute(key))` in any spelling.
// A memo loses nothing when each worker has its own copy, provided that its value follows from its key
// and that the function does the same on a hit as on a miss.
import type { AnyNode } from "acorn";
import { changeThrough, type Change } from "./changes";
import {
  canonicalText,
  conditionsOf,
  definitionOf,
  fateOf,
  functionWithParameter,
  sliceOf,
} from "./data-flow";
import { exitAround, exits, isInRegion, type Guard } from "./guards";
import { showsMiss } from "./memo-branches";
import { Entry, lookupAt, storeOf, type Store } from "./memo-entry";
import { callsFunction, derive, isCompound } from "./memo-key";
import { chainOf, contains, isFunction, rootOfCallee, type Tree } from "./tree";
import { findUnrepeatableGlobal } from "./unrepeatable";

export interface Memo extends Store {
  /** The code that computes the value. */
  readonly slice: readonly AnyNode[];
  /** The parameters that this code calls, as `cached(key, compute)` does. Only a call shows what they do. */
  readonly calledParameters: readonly AnyNode[];
  /** Set if only a run can show that the value follows from the key. It is the flaw where the run cannot. */
  readonly doubt: string | undefined;
  /** Whether the key has parts, so that other parts may spell it too. */
  readonly hasCompoundKey: boolean;
  /** Whether the value is complete when it is stored. */
  readonly isComplete: boolean;
  /** Whether the function does nothing with the entry but return it. */
  readonly isOnlyReturned: boolean;
  /** Why it is a lost write after all, as the end of a sentence about the memo. */
  readonly flaw: string | undefined;
}

export const NEVER_READ = "is never read back";
const DIFFERS_ON_HIT = "gives another result when it finds an entry than when it computes one";
export const USES_EARLIER_ENTRIES = "depends on the entries before it";

export function usesUnrepeatable(source: string): string {
  return `uses \`${source}\`, which gives each worker another value`;
}

export function usesOtherInput(tree: Tree, input: AnyNode): string {
  const name = tree.textOf(tree.chainFrom(input).top);
  return `uses \`${name}\`, which its key does not determine, so it would keep the value of each key's first record`;
}

/** `undefined` if the change does not store a value that was found missing, or if later code learns that it was. */
export function memoOf(tree: Tree, change: Change): Memo | undefined {
  const store = storeOf(change);
  if (!store) return undefined;
  const entry = new Entry(tree, store);
  const computations = computationsOf(tree, entry, store.value, new Set());
  // Either the store itself runs only on a miss, or all that computes its value does.
  const storeGuard = entry.missGuardOf(store.node);
  const computationGuards = computations.map((node) => entry.missGuardOf(node));
  const guard = storeGuard ?? (computationGuards.includes(undefined) ? undefined : computationGuards[0]);
  if (!guard) return undefined;

  const usesOnHit = [...entry.reads, ...entry.variableUses].filter((node) =>
    node === store.node ? contains(node, guard.test) : contains(guard.test, node) || !isInRegion(guard, node),
  );
  const keepsAnswerOfTest =
    entry.presenceTests.some((node) => !isCondition(tree, node)) ||
    usesOnHit.some((node) => isEmptyAfterMiss(tree, store, entry, guard, node));
  if (keepsAnswerOfTest || usesOnHit.some((node) => isChangedThrough(tree, node))) return undefined;

  const reads = usesOnHit.filter((node) => isReadBack(tree, guard, node));
  // If only some records store the entry, it must not matter whether an earlier one did.
  const laterRead = reads.find((node) => entry.isRead(node) && node.start >= store.node.end);
  // Nor may it matter which of several stores, each with its own `return`, a record reaches.
  const exit = exitAround(tree, store.node);
  const conditions = [
    ...(laterRead ? conditionsOf(tree, store.node, laterRead) : []),
    ...(exit ? conditionsOf(tree, exit, guard.test) : []),
  ];
  const { slice, otherInputs } = derive(tree, guard.test, keysOf(tree, store), [store.value, ...conditions], {
    stopsAt: (node) => node === store.node || entry.isRead(node) || entry.presenceTests.includes(node),
    before: Math.max(store.node.end, storeGuard?.region.at(-1)!.end ?? 0),
  });
  const differsOnHit = showsMiss(tree, entry, { ...store, guard, computations, slice });
  const flawOfUse = reads.length === 0 ? NEVER_READ : differsOnHit ? DIFFERS_ON_HIT : undefined;
  const calledParameters = otherInputs.filter((node) => isCalledParameter(tree, node));
  const unexplained = otherInputs.filter((node) => !calledParameters.includes(node));
  const otherInput = unexplained[0] && usesOtherInput(tree, unexplained[0]);
  // `first[row.user] ??= row.day` plainly keeps a first record. Where a helper takes part, only a run can tell.
  const helperJoinsKey = sliceOf(tree, [store.key]).some((node) => combinesValues(tree, node));
  const usesOnlyExtras = unexplained.every((node) => isExtraParameter(tree, store, node));
  const describesOneThing = describesKey(tree, store, unexplained) || isKeyedById(tree, store);
  const mayBeSound = helperJoinsKey || usesOnlyExtras || describesOneThing || callsFunction(tree, slice);
  return {
    ...store,
    slice,
    calledParameters,
    doubt: otherInput,
    hasCompoundKey: isCompound(tree, store.key),
    isComplete: !slice.some((node) => node.start >= store.node.end),
    isOnlyReturned: reads.every((node) => fateOf(tree, node) === "returned"),
    flaw: flawOfValue(tree, store, slice) ?? (mayBeSound ? undefined : otherInput) ?? flawOfUse,
  };
}

function flawOfValue(tree: Tree, store: Store, slice: readonly AnyNode[]): string | undefined {
  const container = canonicalText(tree, store.container);
  if (slice.some((node) => canonicalText(tree, node) === container && readsWholeContainer(tree, node)))
    return USES_EARLIER_ENTRIES;
  const unrepeatable = findUnrepeatableGlobal(tree, slice);
  return unrepeatable && usesUnrepeatable(unrepeatable);
}

/** Whether a use of the entry does more than ask whether it is missing, or put it in a variable. */
function isReadBack(tree: Tree, guard: Guard, use: AnyNode): boolean {
  const fate = fateOf(tree, use);
  // `cache[key] || …` both asks, and gives the value.
  const onlyAsks = contains(guard.test, use) && (fate === "tested" || use !== guard.test);
  return !onlyAsks && fate !== "assigned" && fate !== "discarded";
}

/** As `was` is at the end of `const was = seen[key]; if (!was) seen[key] = true; return !was`. */
function isEmptyAfterMiss(tree: Tree, store: Store, entry: Entry, guard: Guard, use: AnyNode): boolean {
  const variable = tree.variableAt(use);
  const isOnlyLookedUp =
    variable &&
    tree.valuesOf(variable).every((value) => entry.isRead(value) && value.end <= store.node.start);
  const followsMiss =
    use.start >= tree.parentOf(guard.test)!.end && !guard.isRestOfBlock && !guard.region.some(exits);
  return Boolean(isOnlyLookedUp) && followsMiss;
}

/** Whether an expression for a container is used for more than to look up, store or evict single entries. */
function readsWholeContainer(tree: Tree, container: AnyNode): boolean {
  const ancestors = [...tree.ancestorsOf(container)].map(([, parent]) => parent);
  const [parent, grandparent] = ancestors;
  const isLookedUp = [parent, grandparent].some(
    (node) => node && lookupAt(tree, node)?.container === container,
  );
  const isChanged = parent?.type === "MemberExpression" && /\.(set|delete|clear)$/.test(tree.textOf(parent));
  const isAssigned = parent?.type === "AssignmentExpression" && parent.left === container;
  const isOnlyNamed = ["tested", "assigned", "discarded"].includes(fateOf(tree, container));
  return !(isLookedUp || isChanged || isAssigned || isOnlyNamed);
}

/** The expressions that the stored value may come from, other than the entry itself. */
function computationsOf(tree: Tree, entry: Entry, value: AnyNode, seen: Set<unknown>): AnyNode[] {
  const variable = tree.variableAt(value);
  if (entry.isRead(value) || seen.has(variable ?? value)) return [];
  seen.add(variable ?? value);
  const inner = (nodes: AnyNode[]): AnyNode[] =>
    nodes.flatMap((node) => computationsOf(tree, entry, node, seen));
  if (value.type === "AssignmentExpression" && value.operator === "=") return inner([value.right]);
  if (value.type === "LogicalExpression") return inner([value.left, value.right]);
  if (value.type === "ConditionalExpression") return inner([value.consequent, value.alternate]);
  if (!variable || functionWithParameter(tree, value)) return [value];
  return variable.references
    .filter((reference) => reference.isWrite())
    .flatMap(({ identifier, writeExpr }) => {
      const setter = tree.parentOf(identifier as AnyNode)!;
      const isPlain =
        setter.type === "VariableDeclarator" ||
        (setter.type === "AssignmentExpression" && setter.operator === "=");
      return isPlain && writeExpr ? inner([writeExpr as AnyNode]) : [setter];
    });
}

/** Whether a change puts an entry back as it was found, as an LRU does to mark it as new. */
export function isRefresh(tree: Tree, change: Change): boolean {
  const store = storeOf(change);
  const variable = store && tree.variableAt(store.value);
  const earlier = variable ? tree.valuesOf(variable).filter(({ end }) => end <= change.node.start) : [];
  return earlier.length === 1 && new Entry(tree, store!).isRead(earlier[0]!);
}

/** What tells one entry from all others: its key, its container, and the keys under which that container was found. */
export function keysOf(tree: Tree, { container, key }: Pick<Store, "container" | "key">): AnyNode[] {
  const { root } = chainOf(definitionOf(tree, container) ?? container);
  const outerKeys = sliceOf(tree, [container]).flatMap((node) => lookupAt(tree, node)?.key ?? []);
  return [key, ...outerKeys, ...(root.type === "ThisExpression" ? [root] : [])];
}

function isCondition(tree: Tree, node: AnyNode): boolean {
  const parent = tree.parentOf(node)!;
  if (parent.type === "UnaryExpression") return isCondition(tree, parent);
  return fateOf(tree, node) === "tested" || (parent.type === "LogicalExpression" && parent.left === node);
}

/** A call such as `keyOf(x, 1)` or `Math.min(a, b)`. */
function combinesValues(tree: Tree, node: AnyNode): boolean {
  const given = node.type === "CallExpression" ? node.arguments : [];
  return (callsFunction(tree, [node]) ? given : given.filter(({ type }) => type !== "Literal")).length > 1;
}

/** As in `names[user.id] ??= user.name.trim()`: an id most often settles the other fields. */
function isKeyedById(tree: Tree, { key }: Store): boolean {
  return /\._?id$/.test(canonicalText(tree, key));
}

/** As in `` labels[user.id] ??= `${user.id}: ${user.name}` ``, and in `weekdays[date.toDateString()] ??= date.getDay()`. */
function describesKey(tree: Tree, { key, value }: Store, inputs: readonly AnyNode[]): boolean {
  const showsKey = sliceOf(tree, [value]).some(
    (node) => canonicalText(tree, node) === canonicalText(tree, key),
  );
  const converted = sliceOf(tree, [key]).flatMap((node) =>
    node.type === "CallExpression" ? [tree.variableAt(rootOfCallee(node))] : [],
  );
  return (
    showsKey ||
    inputs.every((input) => input.type === "Identifier" && converted.includes(tree.variableAt(input)))
  );
}

/** A whole parameter that has no part in the key, as `rates` in `convert(currency, rates)`. */
function isExtraParameter(tree: Tree, { key }: Store, node: AnyNode): boolean {
  const variable = functionWithParameter(tree, node) && tree.variableAt(node);
  const declared = variable?.defs[0] && tree.parentOf(variable.defs[0].name as AnyNode);
  const isWhole = declared !== undefined && (isFunction(declared) || declared.type === "AssignmentPattern");
  return isWhole && sliceOf(tree, [key]).every((part) => tree.variableAt(part) !== variable);
}

function isCalledParameter(tree: Tree, node: AnyNode): boolean {
  const call = tree.parentOf(node);
  return (
    call?.type === "CallExpression" && call.callee === node && functionWithParameter(tree, node) !== undefined
  );
}

/** Whether code changes the entry's value, other than as the next level of a memo or to reset a pattern. */
function isChangedThrough(tree: Tree, use: AnyNode): boolean {
  const change = changeThrough(tree, use);
  if (!change || change.path.at(-1) === "lastIndex") return false;
  const changesObject = change.method ? fateOf(tree, change.node) === "discarded" : change.path.length > 0;
  const inner = changesObject ? memoOf(tree, change) : undefined;
  return changesObject && (!inner || inner.flaw !== undefined);
}
