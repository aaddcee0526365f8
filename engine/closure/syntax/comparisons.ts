// This file finds where a function compares two values by identity. A worker has copies of the captured
// objects and of the records, so such a comparison can be false there although it is true on an array.
import type { AnyNode, BinaryExpression, CallExpression, MemberExpression, SwitchStatement } from "acorn";
import { definitionOf } from "./data-flow";
import { chainOf, descendants, keyName, type Tree } from "./tree";

/** The methods that look for their first argument by identity, in an array or among the keys of a `Set` or `Map`. */
export const SEARCH_METHODS = /^(includes|indexOf|lastIndexOf|has|get|delete)$/;
export const ADD_METHODS = /^(add|set)$/;
/** What lodash, underscore and their kin call the functions that compare the members of lists. */
const SEARCH_NAMES =
  /\b(includes|contains|indexOf|lastIndexOf|without|unique|pull|eq|(difference|intersection|union|xor|uniq|pullAll)(By)?)/
    .source;
const PACKAGE_SEARCHES = new RegExp(`${SEARCH_NAMES}$`);
const MAKES_COLLECTION = /^((Weak)?(Set|Map)|Map\.groupBy)$/;

/** Tells from a function's text that it has nothing which this file finds. Most callbacks then need no parser. */
export const MAY_COMPARE = new RegExp(
  [
    /([=!]==?|\bcase\b|\.(get|set|has|add|delete|includes|indexOf|lastIndexOf)\b(\?\.)?\(?)(?![=(]|\s*(-?\d|["'`]|(null|undefined|void|true|false)\b))/,
    /\.is\(|(Set|Map|groupBy)\((?!\))/,
    new RegExp(SEARCH_NAMES + /(\)?\((?!["'`])|(?<=By)\()/.source),
  ]
    .map(({ source }) => source)
    .join("|"),
);
const EQUALITY_OPERATORS = /^[=!]==?$/;

export type Comparison = { readonly operands: readonly AnyNode[] } & (
  | { readonly kind: "operator"; readonly node: AnyNode & { readonly operator: string } }
  | { readonly kind: "objectIs"; readonly node: CallExpression }
  | { readonly kind: "set"; readonly node: AnyNode }
  | { readonly kind: "switch"; readonly node: SwitchStatement }
  | {
      readonly kind: "search";
      readonly node: CallExpression;
      readonly callee: MemberExpression;
      readonly method: string;
    }
);

export interface PackageSearch {
  readonly call: CallExpression;
  /** What its callee starts at. */
  readonly root: AnyNode;
  /** Whether it is a method of what may be a package's wrapper around a list. */
  readonly isOfWrapper: boolean;
  /** Whether its last argument gives what it compares of each member, as in `uniqBy`. */
  readonly takesKey: boolean;
}

/** Calls whose result is a new object, whatever they are given. */
const MAKES_NEW_OBJECT =
  /^structuredClone$|^JSON\.parse$|^Array\.(from|of)$|^Object\.(keys|values|entries|fromEntries)$|\.(map|flatMap|filter|slice|split|concat|toSorted)$/;

/** The comparison at a node, unless one side is surely a primitive or a new object. Its `operands` are the two sides. */
export function comparisonAt(tree: Tree, node: AnyNode): Comparison | undefined {
  const mayBeCopy = (operand: AnyNode): boolean => !isNew(tree, operand);
  if (node.type === "BinaryExpression" && EQUALITY_OPERATORS.test(node.operator)) {
    const operands = [node.left, node.right];
    const compares = operands.every(mayBeCopy) && !isShortcut(tree, node);
    return compares ? { kind: "operator", node, operands } : undefined;
  }
  const isCall = node.type === "NewExpression" || node.type === "CallExpression";
  if (isCall && MAKES_COLLECTION.test(tree.textOf(node.callee)) && node.arguments.length > 0)
    return node.arguments[0]!.type === "SpreadElement"
      ? undefined
      : { kind: "set", node, operands: node.arguments };
  if (node.type === "SwitchStatement") {
    const cases = node.cases.flatMap(({ test }) => test ?? []).filter(mayBeCopy);
    const compares = cases.length > 0 && mayBeCopy(node.discriminant);
    return compares ? { kind: "switch", node, operands: [node.discriminant, ...cases] } : undefined;
  }
  if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return undefined;
  const { callee } = node;
  const [first] = node.arguments;
  if (!first || node.arguments.some(({ type }) => type === "SpreadElement")) return undefined;
  if (tree.textOf(callee) === "Object.is") {
    const compares = node.arguments.length === 2 && node.arguments.every(mayBeCopy);
    return compares ? { kind: "objectIs", node, operands: node.arguments } : undefined;
  }
  const method = keyName(callee.property, callee.computed) ?? "";
  return (ADD_METHODS.test(method) || SEARCH_METHODS.test(method)) && mayBeCopy(first)
    ? { kind: "search", node, callee, method, operands: [callee.object, first] }
    : undefined;
}

/** A call such as `_.without(list, x)`, `uniq(list)` or `_(list).uniq()`. */
export function packageSearchAt(tree: Tree, call: AnyNode): PackageSearch | undefined {
  if (call.type !== "CallExpression") return undefined;
  const callee = call.callee.type === "SequenceExpression" ? call.callee.expressions.at(-1)! : call.callee;
  const [name] = PACKAGE_SEARCHES.exec(tree.textOf(callee)) ?? [];
  if (!name) return undefined;
  const { root } = chainOf(callee);
  const search = { call, root, takesKey: name.endsWith("By") };
  const takesLists = call.arguments.length >= (name.startsWith("uniq") ? 1 : 2);
  if (tree.isFree(root)) return takesLists ? { ...search, isOfWrapper: false } : undefined;
  // The methods that arrays have too are hooked as theirs are.
  const isOwnMethod = call.callee.type === "MemberExpression" && name !== "eq" && !SEARCH_METHODS.test(name);
  return isOwnMethod && isMadeByOuterCall(tree, root) ? { ...search, isOfWrapper: true } : undefined;
}

/** Whether an expression is a chain of calls that starts at an outer variable, such as `_.chain(list).map(f)`. */
function isMadeByOuterCall(tree: Tree, node: AnyNode): boolean {
  let link = definitionOf(tree, node) ?? node;
  if (link.type !== "CallExpression") return false;
  while (link.type === "CallExpression" || link.type === "SequenceExpression")
    link = chainOf(link.type === "CallExpression" ? link.callee : link.expressions.at(-1)!).root;
  return tree.isFree(link);
}

/** Whether a method that compares or matches is passed on, bound, or called through `call`. */
export function isPassedMethod(tree: Tree, node: AnyNode): boolean {
  const name = node.type === "MemberExpression" ? (keyName(node.property, node.computed) ?? "") : "";
  if (![SEARCH_METHODS, ADD_METHODS, /^(test|exec)$/].some((methods) => methods.test(name))) return false;
  const use = tree.parentOf(node)!;
  if (use.type === "VariableDeclarator") return true;
  if (use.type === "CallExpression") return use.callee !== node;
  const isBound = use.type === "MemberExpression" && /\.(bind|call|apply)$/.test(tree.textOf(use));
  return isBound && !tree.text.slice(node.start, node.end).includes("?.");
}

/** `a === b || a.id === b.id` and `if (a === b) return true; …` go on to compare by value, which copies pass too. */
function isShortcut(tree: Tree, node: BinaryExpression): boolean {
  const parent = tree.parentOf(node)!;
  const isFirstOfEither =
    parent.type === "LogicalExpression" && parent.operator === "||" && parent.left === node;
  const returnsAtOnce =
    parent.type === "IfStatement" && /^\{?return(true|!0|0);?\}?$/.test(tree.textOf(parent.consequent));
  if (node.operator.startsWith("!") || !(isFirstOfEither || returnsAtOnce)) return false;
  const [a, b] = [tree.textOf(node.left), tree.textOf(node.right)];
  const areSameMember = ([ofA, ofB]: readonly AnyNode[]): boolean =>
    ofA?.type === "MemberExpression" &&
    ofB !== undefined &&
    tree.textOf(ofA.object) === a &&
    tree.textOf(ofB) === b + tree.textOf(ofA).slice(a.length);
  const comparesByValue = (later: AnyNode): boolean =>
    later.type === "BinaryExpression"
      ? EQUALITY_OPERATORS.test(later.operator) && areSameMember([later.left, later.right])
      : later.type === "CallExpression" && areSameMember(later.arguments);
  const holdsForCopies = (test: AnyNode): boolean => {
    if (test.type === "LogicalExpression") {
      const sides = [test.left, test.right];
      return test.operator === "&&" ? sides.every(holdsForCopies) : sides.some(holdsForCopies);
    }
    const isNullCheck = [a, b].includes(tree.textOf(test).replace(/!==?(null|undefined|void0)$/, ""));
    const isInequality = test.type === "BinaryExpression" && test.operator.startsWith("!");
    return isNullCheck || (comparesByValue(test) && !isInequality);
  };
  if (isFirstOfEither) return holdsForCopies(parent.right);
  // Any other test of a field, such as `a.id > b.id` or `a.isOpen`, may turn a copy down.
  const mayTurnDown = (field: AnyNode): boolean => {
    const use = tree.parentOf(field)!;
    const isField = field.type === "MemberExpression" && [a, b].includes(tree.textOf(field.object));
    if (!isField || tree.textOf(field).endsWith(".length") || use.type === "CallExpression") return false;
    if (use.type !== "BinaryExpression") return /^(Logical|If|Return)/.test(use.type);
    const [, statement] = [...tree.ancestorsOf(use)].find(([, each]) => each.type.endsWith("Statement"))!;
    const isBranch = statement.type === "IfStatement";
    const isGuard = isBranch && /^\{?return(false|!1)/.test(tree.textOf(statement.consequent));
    if (isBranch && !isGuard && use.right.type === "Literal") return false;
    const pairsFields = areSameMember([use.left, use.right]) || areSameMember([use.right, use.left]);
    return !pairsFields || !(isGuard ? /^!=/ : /^==/).test(use.operator);
  };
  const rest = descendants(tree.parentOf(parent)!).filter(({ start }) => start >= parent.end);
  return rest.some(comparesByValue) && !rest.some(mayTurnDown);
}

/** Whether an expression gives a primitive, or an object that it makes. */
function isNew(tree: Tree, node: AnyNode, depth = 0): boolean {
  const inner = (part: AnyNode): boolean => depth < 8 && isNew(tree, part, depth + 1);
  switch (node.type) {
    case "Identifier": {
      const definition = definitionOf(tree, node);
      return definition ? inner(definition) : node.name === "undefined";
    }
    case "ConditionalExpression":
      return inner(node.consequent) && inner(node.alternate);
    case "MemberExpression":
      return keyName(node.property, node.computed) === "length";
    case "CallExpression":
      return MAKES_NEW_OBJECT.test(tree.textOf(node.callee));
    default:
      return /Literal$|^(Binary|Unary|Update|Object|Array|New)Expression$/.test(node.type);
  }
}
