// Finds the conditions of the form "if this is missing" under which a piece of code runs.
import type { AnyNode, Statement } from "acorn";
import { isFunction, type Tree } from "./tree";

export interface Guard {
  readonly test: AnyNode;
  /** What is known to be missing, false or empty. */
  readonly missing: readonly AnyNode[];
  /** The code that runs only then. */
  readonly region: readonly AnyNode[];
}

/** The guards around a node within its function, the innermost first. */
export function guardsOf(tree: Tree, node: AnyNode): Guard[] {
  const guards: Guard[] = [];
  const add = (test: AnyNode, outcome: boolean, region: readonly AnyNode[]): void => {
    guards.push({ test, missing: missingWhen(test, outcome), region });
  };
  if (node.type === "AssignmentExpression" && ["??=", "||="].includes(node.operator)) {
    add(node.left, false, [node]);
  }
  for (const [child, parent] of tree.ancestorsOf(node)) {
    if (parent.type === "IfStatement" || parent.type === "ConditionalExpression") {
      if (child !== parent.test) add(parent.test, child === parent.consequent, [child]);
    } else if (parent.type === "LogicalExpression") {
      if (child === parent.right) add(parent.left, parent.operator === "&&", [child]);
    } else if (parent.type === "BlockStatement") {
      parent.body.forEach((statement, index) => {
        if (statement.end <= child.start && statement.type === "IfStatement" && exits(statement.consequent)) {
          add(statement.test, false, parent.body.slice(index + 1));
        }
      });
    } else if (isFunction(parent) && !isArgument(tree, parent)) break;
  }
  return guards;
}

/** A callback, as in `rows.forEach((row) => …)`, runs under the guards of the call. */
function isArgument(tree: Tree, fn: AnyNode): boolean {
  return tree.parentOf(fn)?.type === "CallExpression";
}

function exits(statement: Statement | undefined): boolean {
  if (statement?.type === "BlockStatement") return exits(statement.body.at(-1));
  return statement?.type === "ReturnStatement" || statement?.type === "ContinueStatement";
}

function missingWhen(test: AnyNode, outcome: boolean): AnyNode[] {
  if (test.type === "UnaryExpression" && test.operator === "!") return missingWhen(test.argument, !outcome);
  if (test.type === "LogicalExpression") {
    const bothHold = (test.operator === "&&") === outcome;
    return bothHold ? [...missingWhen(test.left, outcome), ...missingWhen(test.right, outcome)] : [];
  }
  if (test.type === "BinaryExpression" && test.operator !== "in") {
    const equal = test.operator.startsWith("==") ? outcome : !outcome;
    const compares = /^[=!]=/.test(test.operator) || test.operator === ">";
    if (!compares || !equal) return [];
    if (isNothing(test.right)) return [subjectOf(test.left)];
    return isNothing(test.left) ? [subjectOf(test.right)] : [];
  }
  return outcome ? [] : [subjectOf(test)];
}

function isNothing(node: AnyNode): boolean {
  if (node.type === "Identifier") return node.name === "undefined";
  if (node.type === "UnaryExpression") return node.operator === "void";
  return node.type === "Literal" && ([null, false, 0, "undefined"] as unknown[]).includes(node.value);
}

/** The `x` of `typeof x`, `x.size`, `x.length` and `(y = x)`. */
function subjectOf(node: AnyNode): AnyNode {
  if (node.type === "UnaryExpression" && node.operator === "typeof") return node.argument;
  if (node.type === "AssignmentExpression") return subjectOf(node.right);
  if (node.type === "ChainExpression") return subjectOf(node.expression);
  const measures =
    node.type === "MemberExpression" &&
    !node.computed &&
    node.property.type === "Identifier" &&
    ["size", "length"].includes(node.property.name);
  return measures ? node.object : node;
}
