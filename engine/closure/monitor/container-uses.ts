// This file finds the code that uses a memo's container for anything but the memo. What such code sees depends on
// the records that its worker has had so far.
import type { AnyNode } from "acorn";
import { fateOf, isLogging } from "../syntax/data-flow";
import { contains, rootOfCallee } from "../syntax/tree";
import type { Fragment } from "./call-graph";
import type { CompiledCode } from "./compiled-code";

export function otherUsesOf({ code, nodes, self }: Fragment, container: object | undefined): AnyNode[] {
  const { tree } = code;
  const uses = new Set<AnyNode>();
  for (const node of container ? nodes : []) {
    const depth = code.resolve(node, self)?.values.indexOf(container) ?? -1;
    if (depth >= 0) uses.add([node, ...parentsOf(code, node)][depth]!);
  }
  for (const use of uses) {
    const declarator = tree.parentOf(use);
    const alias = declarator?.type === "VariableDeclarator" ? tree.variableAt(declarator.id) : undefined;
    for (const reference of alias?.references ?? [])
      if (reference.isRead()) uses.add(reference.identifier as AnyNode);
  }
  return [...uses].filter((use) => !isPartOfMemo(code, use));
}

/** Logging, and the code that keeps a memo small: `if (cache.size > 1000) cache.delete(cache.keys().next().value)`. */
export function isHousekeeping(code: CompiledCode, use: AnyNode): boolean {
  const evictions = code.sites.filter(({ memo }) => !memo);
  return parentsOf(code, use).some((parent) => {
    const mayControl = /^(If|While|ForOf|For)Statement$|^(Logical|Call)Expression$/.test(parent.type);
    const controlsEviction = mayControl && evictions.some(({ node }) => contains(parent, node));
    // `if (cache.size < 1000) cache.set(key, value)`
    const isLimit =
      parent.type === "IfStatement" &&
      contains(parent.test, use) &&
      code.sites.some(({ node }) => contains(parent, node));
    return controlsEviction || isLimit || isLogging(code.tree, parent);
  });
}

function isPartOfMemo(code: CompiledCode, use: AnyNode): boolean {
  const { tree, sites, memoLookups } = code;
  const [parent, grandparent] = parentsOf(code, use) as [AnyNode, AnyNode];
  const isStored = sites.some(({ memo, target }) => (memo?.container ?? target) === use);
  const isLookedUp =
    memoLookups.has(parent) || (parent.type === "MemberExpression" && memoLookups.has(grandparent));
  const isEvicted = parent.type === "MemberExpression" && /\.(delete|clear)$/.test(tree.textOf(parent));
  const isOnlyNamed = ["tested", "assigned", "discarded"].includes(fateOf(tree, use));
  return isStored || isLookedUp || isEvicted || isOnlyNamed || isGivenToMemo(code, parent);
}

/** As in `getOrCompute(cache, key, compute)`. */
function isGivenToMemo(code: CompiledCode, call: AnyNode): boolean {
  const callees =
    call.type === "CallExpression" ? code.resolve(rootOfCallee(call), undefined)?.callees : undefined;
  return callees?.some((callee) => callee.code.sites.some(({ memo }) => memo)) ?? false;
}

function parentsOf({ tree }: CompiledCode, node: AnyNode): AnyNode[] {
  return Array.from(tree.ancestorsOf(node), ([, parent]) => parent).filter(
    ({ type }) => type !== "ChainExpression",
  );
}
