// This file finds where a function changes something that it did not make itself, and says which of those
// changes are allowed because they fill a memo or initialise something lazily.
import type { AnyNode } from "acorn";
import { changeThrough, type Change, type PropertyPath } from "./changes";
import { canonicalText, definitionOf } from "./data-flow";
import type { Guard } from "./guards";
import { isConstant, isEmptyContainer, lazyGuardOf } from "./lazy";
import { isRefresh, memoOf, type Memo } from "./memo";
import { chainOf, type Tree } from "./tree";

export interface Write {
  /** A variable from outside the function, or `this`. */
  readonly variable: string;
  /** From the variable to what is assigned, or to the object whose `method` is called. */
  readonly path: PropertyPath;
  /** Whether calling it changes anything depends on the object, which only the capture knows. */
  readonly method: string | undefined;
  /** For lazy initialisation and memos, which are allowed: the path to what they fill. */
  readonly memo: PropertyPath | undefined;
  /** For a write that only looks like a memo: what is wrong with it. */
  readonly flaw: string | undefined;
  readonly position: number;
}

export interface JudgedChange extends Change {
  /** Set for a store that looks like a memo, even one with a flaw. */
  readonly memo: Memo | undefined;
  /** Set for lazy initialisation. */
  readonly lazyGuard: Guard | undefined;
  readonly isAllowed: boolean;
}

/** The writes through each of `roots`, which are free variables and `this`. */
export function findWrites(tree: Tree, roots: readonly AnyNode[]): Write[] {
  return judgeChanges(tree, roots).map(({ node, target, root, path, method, memo, isAllowed }) => ({
    variable: root.type === "Identifier" ? root.name : "this",
    path,
    method,
    memo: isAllowed ? namedPart(chainOf(memo?.container ?? target), root, path) : undefined,
    flaw: isAllowed ? undefined : memo?.flaw,
    position: node.start,
  }));
}

/** Where some nodes fill a memo that they did not make themselves, evict from one, or initialise something lazily. */
export function allowedChangesIn(tree: Tree, nodes: readonly AnyNode[]): JudgedChange[] {
  const isMadeHere = (node: AnyNode): boolean =>
    /^(Object|Array|New)Expression$/.test(definitionOf(tree, node)?.type ?? "");
  // An assignment starts the inner memo of `(cache[a] ??= {})[b] ??= value`.
  const roots = nodes.filter(
    (node) =>
      /^(This|Assignment)Expression$/.test(node.type) || (tree.referenceAt(node) && !isMadeHere(node)),
  );
  return judgeChanges(tree, roots).filter(
    ({ isAllowed, target, method }) => isAllowed && (method !== undefined || !tree.variableAt(target)),
  );
}

function judgeChanges(tree: Tree, roots: readonly AnyNode[]): JudgedChange[] {
  const changes = roots.flatMap((root) => changeThrough(tree, root) ?? []);
  const memos = changes.map((change) => memoOf(tree, change));
  // A container that gets nothing but one constant, such as `true`, only marks what has been seen.
  const sound = memos.flatMap((memo) => (memo && !memo.flaw ? [memo] : []));
  const differ = (a: Memo, b: Memo): boolean => tree.textOf(a.value) !== tree.textOf(b.value);
  const computed = sound.filter(
    (memo) => !isConstant(memo.value) || sound.some((other) => differ(memo, other)),
  );
  const containers = new Set(computed.map(({ container }) => canonicalText(tree, container)));
  const isContainer = (node: AnyNode): boolean => containers.has(canonicalText(tree, node));

  return changes.map((change, index) => {
    const { node, target, method } = change;
    const memo = memos[index];
    if (memo && !memo.flaw && isContainer(memo.container))
      return { ...change, memo, lazyGuard: undefined, isAllowed: true };
    const lazyGuard = lazyGuardOf(tree, change, changes);
    const replacesContainer =
      node.type === "AssignmentExpression" && isEmptyContainer(node.right) && isContainer(target);
    const deletesField =
      node.type === "UnaryExpression" && target.type === "MemberExpression" && isContainer(target.object);
    const reorders =
      method === "delete" || method === "clear" || (method === "set" && isRefresh(tree, change));
    const evicts = deletesField || (reorders && isContainer(target));
    const isAllowed = lazyGuard !== undefined || replacesContainer || evicts;
    return { ...change, memo: isAllowed ? undefined : memo, lazyGuard, isAllowed };
  });
}

/** Whether the write is to the variable itself. */
export function isAssignment({ path, method }: Write): boolean {
  return path.length === 0 && !method;
}

/** The path of a chain up to its first computed name. */
function namedPart(chain: ReturnType<typeof chainOf>, root: AnyNode, whole: PropertyPath): PropertyPath {
  const path = chain.root === root ? chain.path : whole;
  return path.includes(undefined) ? path.slice(0, path.indexOf(undefined)) : path;
}
