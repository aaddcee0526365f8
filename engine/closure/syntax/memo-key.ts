// This file decides whether a value follows from a key, so that every record with that key gives the same value.
import type { AnyNode } from "acorn";
import { canonicalText, definitionOf, functionWithParameter, sliceOf, type SliceOptions } from "./data-flow";
import { contains, keyName, rootOfCallee, type Tree } from "./tree";

/** Functions, methods and operators that keep different inputs apart, as people use them to build keys. */
const ENCODING_FUNCTION = /^(String|Number|BigInt|JSON\.stringify|Symbol\.for)$/;
const ENCODING_METHOD = /^(join|concat|toString|toISOString|toJSON|getTime|valueOf)$/;
const ENCODING_OPERATOR = /^(\+|-|\*|<<|\|)$/;
/** These only convert a value. */
const BUILT_IN =
  /^(String|Number|BigInt|Boolean|Date|Math|Array|Object|Set|Map|structuredClone|parseInt|parseFloat)$/;

export interface Derivation {
  /** The code that computes the value from the key. */
  readonly slice: readonly AnyNode[];
  /** Where that code uses a parameter, or `this`, that the key does not determine. */
  readonly otherInputs: readonly AnyNode[];
}

/** How `values` are computed, for code at `place` that files them under `keys`. */
export function derive(
  tree: Tree,
  place: AnyNode,
  keys: readonly AnyNode[],
  values: readonly AnyNode[],
  { stopsAt, before }: SliceOptions = {},
): Derivation {
  const known = new Set(
    keys.flatMap((key) => determinedBy(tree, key)).map((node) => canonicalText(tree, node)),
  );
  const isKnown = (node: AnyNode): boolean =>
    node.type !== "ThisExpression" &&
    /Expression$|^Identifier$/.test(node.type) &&
    known.has(canonicalText(tree, node));
  const slice = sliceOf(tree, values, {
    before,
    stopsAt: (node) => isKnown(node) || stopsAt?.(node) === true,
  });
  const otherInputs = slice.filter((node) => {
    if (node.type === "ThisExpression") return !known.has("this") && isCallersThis(tree, node);
    const fn = functionWithParameter(tree, node);
    return fn ? contains(fn, place) : isLoopVariable(tree, node, place);
  });
  return { slice, otherInputs };
}

/** The expressions whose values can be read off a key: `a` and `b` for `` `${a}|${b}` ``, but not `x` for `x % 10`. */
export function determinedBy(tree: Tree, key: AnyNode): AnyNode[] {
  const found = new Set([key]);
  for (const node of found) for (const part of encodedParts(tree, node)) found.add(part);
  return [...found];
}

/** Whether a key is put together from parts, which it may fail to keep apart: `a + b` is 3 for 1 and 2, and for 2 and 1. */
export function isCompound(tree: Tree, key: AnyNode): boolean {
  return determinedBy(tree, key).some((node) => {
    const parts = encodedParts(tree, node).filter(({ type }) => type !== "Literal");
    const isJoined = node.type === "CallExpression" && tree.textOf(node.callee).endsWith(".join");
    return isJoined || (parts.length > 1 && !/^(Array|Object)Expression$/.test(node.type));
  });
}

/** Whether code calls a function of the program's or of a package's, which a memo is there to spare. */
export function callsFunction(tree: Tree, nodes: readonly AnyNode[]): boolean {
  return nodes.some((node) => {
    if (node.type !== "CallExpression" && node.type !== "NewExpression") return false;
    const root = rootOfCallee(node);
    return root.type === "ThisExpression" || (tree.isFree(root) && !BUILT_IN.test(root.name));
  });
}

function encodedParts(tree: Tree, node: AnyNode): AnyNode[] {
  switch (node.type) {
    case "Identifier": {
      const definition = definitionOf(tree, node);
      return definition ? [definition] : [];
    }
    case "TemplateLiteral":
      return node.expressions;
    case "ArrayExpression":
      return node.elements.filter((element) => element !== null);
    case "ObjectExpression":
      return node.properties.map((item) => (item.type === "Property" ? item.value : item));
    case "ConditionalExpression": {
      const inAlternate = determinedBy(tree, node.alternate).map((part) => tree.textOf(part));
      return determinedBy(tree, node.consequent).filter((part) => inAlternate.includes(tree.textOf(part)));
    }
    case "SpreadElement":
      return [node.argument];
    case "ChainExpression":
      return [node.expression];
    case "UnaryExpression":
      return ENCODING_OPERATOR.test(node.operator) ? [node.argument] : [];
    case "BinaryExpression":
      // `x | 0` rounds.
      if (node.operator === "|" && node.right.type === "Literal") return [];
      return ENCODING_OPERATOR.test(node.operator) ? [node.left, node.right] : [];
    case "CallExpression": {
      const { callee } = node;
      if (ENCODING_FUNCTION.test(tree.textOf(callee))) return node.arguments;
      const isEncoding =
        callee.type === "MemberExpression" &&
        ENCODING_METHOD.test(keyName(callee.property, callee.computed) ?? "");
      return isEncoding ? [callee.object, ...node.arguments] : [];
    }
    default:
      return [];
  }
}

/** A method's `this` changes from call to call. That of an arrow function on its own is captured with it. */
function isCallersThis(tree: Tree, node: AnyNode): boolean {
  const ancestors = [...tree.ancestorsOf(node)].map(([, parent]) => parent);
  const [call] = ancestors;
  // A general `memoize` hands its `this` on, whether or not the function has a use for it.
  if (call?.type === "CallExpression" && /\.(apply|call)$/.test(tree.textOf(call.callee))) return false;
  const member = ancestors.find(({ type }) => type === "MethodDefinition" || type === "PropertyDefinition");
  if (member) return !("static" in member && member.static);
  return ancestors.some(({ type }) => type === "FunctionExpression");
}

/** A loop around the place gives its variable another value in each round. */
function isLoopVariable(tree: Tree, node: AnyNode, place: AnyNode): boolean {
  const block = tree.variableAt(node)?.scope.block as AnyNode | undefined;
  return block !== undefined && block.type.startsWith("For") && contains(block, place);
}
