// This file reads from a function's source whether its result may hold one object twice, as that of
// `order.items.map((item) => [item, order])` does. Whatever cannot be followed counts as a repeat.
import type { AnyNode } from "acorn";
import type { Variable } from "eslint-scope";
import { chainOf, descendants, isFunction, type Step, type Tree } from "../closure/syntax/tree";
import { MEASURING_METHOD, READER } from "./argument-use";
import { MAX_CALL_DEPTH, parseFunction, type SourceFunction } from "./source-function";

const BUILT_INS = [Array, String, Number, Map, Set, RegExp, Date];
const REPEATING_METHOD = /^(fill|copyWithin)$/;

/** What it has captured is left out, since a census lists that. */
export function mayRepeatObjects(fn: SourceFunction, depth = 0): boolean {
  const code = depth <= MAX_CALL_DEPTH ? parseFunction(fn) : undefined;
  if (!code) return true;
  const { tree, root } = code;
  const callRepeats = (node: AnyNode): boolean => {
    const helper = code.resolve(node);
    if (helper) return helper !== "global" && mayRepeatObjects(helper, depth + 1);
    const use = tree.parentOf(node)!;
    const isCalled = "callee" in use && use.callee === node;
    return isCalled && !tree.variableAt(node) && !isPlainMethod(chainOf(node).path.at(-1) ?? "");
  };
  const variables = tree.scopes.scopes.flatMap((scope) => scope.variables);
  return variables.some((variable) => isPassedOnTwice(tree, variable)) || descendants(root).some(callRepeats);
}

function isPlainMethod(name: string): boolean {
  return BUILT_INS.some(({ prototype }) => name in prototype) && !REPEATING_METHOD.test(name);
}

/** Whether one part of a variable's value is passed on in two places, or in a loop or a function inside its scope. */
function isPassedOnTwice(tree: Tree, { references, scope }: Variable): boolean {
  const paths: Step[][] = [];
  for (const reference of references) {
    const name = reference.identifier as AnyNode;
    const path = reference.isRead() ? partPassedOn(tree, name) : undefined;
    if (!path) continue;
    if (isRepeatedWithin(tree, name, scope.block as AnyNode)) return true;
    if (paths.some((earlier) => mayOverlap(earlier, path))) return true;
    paths.push(path);
  }
  return false;
}

/** The path to the part of a variable that this use of it may keep, unless it only looks. */
function partPassedOn(tree: Tree, name: AnyNode): Step[] | undefined {
  const { top, path } = tree.chainFrom(name);
  const use = tree.parentOf(top)!;
  if (use.type !== "CallExpression" || use.callee !== top)
    return path.at(-1) === "length" || isOnlyLookedAt(tree, top) ? undefined : path;
  const givesNothing = MEASURING_METHOD.test(path.at(-1) ?? "") || isOnlyLookedAt(tree, use);
  return givesNothing && !use.arguments.some(isFunction) ? undefined : path.slice(0, -1);
}

function isOnlyLookedAt(tree: Tree, node: AnyNode): boolean {
  const use = tree.parentOf(node)!;
  if (use.type === "ConditionalExpression") return use.test === node;
  if (use.type === "AssignmentExpression") return use.left === node;
  return READER.test(use.type) || /^(TemplateLiteral|(Member|Update)Expression)$/.test(use.type);
}

function isRepeatedWithin(tree: Tree, node: AnyNode, block: AnyNode): boolean {
  for (const [child, parent] of tree.ancestorsOf(node)) {
    if (parent === block) break;
    const isLoopBody = /^(For|While|DoWhile)/.test(parent.type) && "body" in parent && parent.body === child;
    if (isLoopBody || isFunction(parent)) return true;
  }
  return false;
}

function mayOverlap(a: readonly Step[], b: readonly Step[]): boolean {
  return a.every((step, at) => step === undefined || b[at] === undefined || step === b[at]);
}
