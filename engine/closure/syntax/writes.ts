// Finds where a function changes something that it did not make itself.
import type { AnyNode } from "acorn";
import { isEmptyContainer, isLazyInitialisation, memoContainer, type Change } from "./memo";
import { chainOf, type Step, type Tree } from "./tree";

export interface Write {
  /** A variable from outside the function, or `this`. */
  readonly variable: string;
  /** The steps from the variable to what is assigned, or to the object whose `method` is called. */
  readonly path: readonly Step[];
  /** Whether calling it changes anything depends on the object, which only the capture knows. */
  readonly method: string | undefined;
  /** For lazy initialisation and memos, which are allowed: the steps to what they fill. */
  readonly memo: readonly Step[] | undefined;
  readonly position: number;
}

const CHANGING_METHOD =
  /^(push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin|add|delete|clear|set([A-Z]\w+)?)$/;
const CHANGING_FUNCTION = /^(Object\.(assign|defineProperty)|Reflect\.(set|deleteProperty))$/;

/** The writes through each of `roots`, which are free variables and `this`. */
export function findWrites(tree: Tree, roots: readonly AnyNode[]): Write[] {
  const found = roots.flatMap((root) => changeThrough(tree, root) ?? []);
  const containers = found.map((change) => memoContainer(tree, change));
  const isMemoContainer = (node: AnyNode): boolean =>
    containers.some((container) => container && tree.textOf(container) === tree.textOf(node));

  return found.map((change, index) => {
    const { node, target, variable, path, method } = change;
    const createsMemo =
      node.type === "AssignmentExpression" && isEmptyContainer(node.right) && isMemoContainer(target);
    const evicts = (method === "delete" || method === "clear") && isMemoContainer(target);
    const isLazy = createsMemo || evicts || isLazyInitialisation(tree, change, found);
    const filled = containers[index] ?? (isLazy ? target : undefined);
    return { variable, path, method, memo: filled && namedPart(chainOf(filled).path), position: node.start };
  });
}

/** Whether the write is to the variable itself. */
export function isAssignment({ path, method }: Write): boolean {
  return path.length === 0 && !method;
}

function namedPart(path: readonly Step[]): readonly Step[] {
  return path.includes(undefined) ? path.slice(0, path.indexOf(undefined)) : path;
}

function changeThrough(tree: Tree, root: AnyNode): (Change & Omit<Write, "memo" | "position">) | undefined {
  const variable = root.type === "Identifier" ? root.name : "this";
  const { top, path } = tree.chainFrom(root);
  const node = tree.parentOf(top)!;
  if (isAssigned(tree, top, node)) return { node, target: top, variable, path, method: undefined };
  if (node.type !== "CallExpression") return undefined;
  if (node.arguments[0] === top && CHANGING_FUNCTION.test(tree.textOf(node.callee))) {
    return { node, target: top, variable, path: [...path, undefined], method: undefined };
  }
  const method = path.at(-1);
  if (node.callee !== top || top.type !== "MemberExpression" || !method || !CHANGING_METHOD.test(method)) {
    return undefined;
  }
  return { node, target: top.object, variable, path: path.slice(0, -1), method };
}

function isAssigned(tree: Tree, node: AnyNode, parent: AnyNode): boolean {
  switch (parent.type) {
    case "AssignmentExpression":
    case "AssignmentPattern":
    case "ForInStatement":
    case "ForOfStatement":
      return parent.left === node;
    case "UpdateExpression":
    case "ArrayPattern":
    case "RestElement":
      return true;
    case "UnaryExpression":
      return parent.operator === "delete";
    case "Property":
      return parent.value === node && tree.parentOf(parent)?.type === "ObjectPattern";
    default:
      return false;
  }
}
