import ts from "typescript";
import { contains, declarationOf, usesOf } from "../analysis/source/references";
import { nameOfCall } from "../analysis/source/syntax";
import type { Check } from "./check";
import {
  isAssigned,
  isDiscarded,
  isExported,
  methodUse,
  outermost,
  variableFor,
} from "./support/expressions";

/** They return the RDD that they are called on, and run nothing. */
const SETTINGS = ["cache", "persist", "setName", "checkpoint"];

export const unusedTransformation: Check = {
  code: "unused-transformation",
  severity: "warning",
  *find({ distinctCalls }) {
    for (const { kind, name, node } of distinctCalls) {
      if (kind !== "transformation") continue;
      const result = withSettings(node);
      if (!isDiscarded(result) && !isNeverRead(result)) continue;
      const advice =
        name === "map" && isDiscarded(result)
          ? "Keep the result, or use foreach for a function's effects."
          : "Keep the result, and call an action such as collect() on it.";
      yield {
        node: nameOfCall(node),
        message: `This ${name} never runs: it only describes a new RDD, and nothing uses that. ${advice}`,
      };
    }
  },
};

/** `node`, with what follows it and leaves it as lazy as it was. */
function withSettings(node: ts.Node): ts.Node {
  const { parent } = outermost(node);
  const call = methodUse(node);
  if (ts.isAwaitExpression(parent)) return withSettings(parent);
  return call && SETTINGS.includes(nameOfCall(call).getText()) ? withSettings(call) : node;
}

function isNeverRead(result: ts.Node): boolean {
  const { parent } = outermost(result);
  const isAssignment =
    ts.isBinaryExpression(parent) &&
    parent.operatorToken.kind === ts.SyntaxKind.EqualsToken &&
    isDiscarded(parent);
  const variable =
    isAssignment && ts.isIdentifier(parent.left) ? declarationOf(parent.left) : variableFor(result)?.name;
  if (!variable || variable.text.startsWith("_") || isExported(variable)) return false;
  const reads = usesOf(variable).filter((use) => !isAssigned(use) && !isDiscarded(withSettings(use)));
  return !reads.some((read) => mayFollow(read, parent, variable));
}

/** Whether a read of a variable can come after a write to it. */
function mayFollow(read: ts.Node, write: ts.Node, variable: ts.Identifier): boolean {
  // A loop or a function that the variable outlives may run again, or later.
  const repeats = (node: ts.Node): boolean =>
    (ts.isIterationStatement(node, false) || ts.isFunctionLike(node)) && !contains(node, variable);
  const isInHead = ts.isIterationStatement(ts.findAncestor(variable, ts.isStatement)!, false);
  return (
    read.pos >= write.end ||
    isInHead ||
    ts.isExportSpecifier(read.parent) ||
    [read, write].some((node) => ts.findAncestor(node, repeats))
  );
}
