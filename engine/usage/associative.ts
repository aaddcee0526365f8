// This file tells from a reducer's source that it is associative, so that its calls may be grouped in any way.
import type { AnyNode } from "acorn";
import { chainOf, keyName } from "../closure/syntax/tree";
import { parseFunction, type ParsedFunction, type SourceFunction } from "./source-function";

/** An argument's index, and the names that lead to a part of it. */
type Path = readonly (string | undefined)[];

const ASSOCIATIVE_CALLS = new Set(["Math.max", "Math.min"]);

/** True if each part of the result is the sum, the largest, the least or one of the same two parts of the arguments. */
export function isAssociative(reducer: SourceFunction | undefined): boolean {
  const parsed = reducer && parseFunction(reducer);
  if (!parsed || parsed.root.async || parsed.root.generator) return false;
  const { params, body } = parsed.root;
  const [first] = body.type === "BlockStatement" ? body.body : [];
  const result = first?.type === "ReturnStatement" ? first.argument : body;
  const variables = new Map(params.flatMap((param, index) => variablesIn(param, [`${index}`])));
  return !!result && combines(parsed, variables, result, []);
}

/** Whether `node` gives the part `at` of the result from that part of the arguments alone. */
function combines(parsed: ParsedFunction, variables: Map<string, Path>, node: AnyNode, at: Path): boolean {
  const isPartOf = (argument: string, operand: AnyNode): boolean => {
    const { root, path } = chainOf(operand);
    const start = root.type === "Identifier" && variables.get(root.name);
    return (
      !!start &&
      !at.includes(undefined) &&
      JSON.stringify([...start, ...path]) === JSON.stringify([argument, ...at])
    );
  };
  const areBothParts = (operands: readonly AnyNode[]): boolean =>
    operands.length === 2 &&
    ["0", "1"].every((argument) => operands.some((each) => isPartOf(argument, each)));

  switch (node.type) {
    case "ArrayExpression":
    case "ObjectExpression":
      return membersOf(node).every(
        ([name, value]) => !!value && combines(parsed, variables, value, [...at, name]),
      );
    case "BinaryExpression":
      return node.operator === "+" && areBothParts([node.left, node.right]);
    case "CallExpression":
      return ASSOCIATIVE_CALLS.has(parsed.globalName(node.callee)) && areBothParts(node.arguments);
    default:
      return isPartOf("0", node) || isPartOf("1", node);
  }
}

/** The variables that a parameter declares, other than those with a default value or for the rest. */
function variablesIn(pattern: AnyNode, at: Path): [string, Path][] {
  if (pattern.type === "Identifier") return [[pattern.name, at]];
  return membersOf(pattern).flatMap(([name, member]) => (member ? variablesIn(member, [...at, name]) : []));
}

/** Of a literal or a pattern. A spread, a hole and a computed key lack a name or a value. */
function membersOf(node: AnyNode): [name: string | undefined, value?: AnyNode][] {
  if (node.type === "ArrayExpression" || node.type === "ArrayPattern")
    return node.elements.map((element, index) => [`${index}`, element ?? undefined]);
  if (node.type !== "ObjectExpression" && node.type !== "ObjectPattern") return [];
  return node.properties.map((property) =>
    property.type === "Property" ? [keyName(property.key, property.computed), property.value] : [undefined],
  );
}
