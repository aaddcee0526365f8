import type { AnyNode } from "acorn";
import { offsetAt } from "../values";
import { contains, descendants, Tree } from "./tree";

/**
 * Whether the variable that the function at a place in a script calls `name` has no value until a
 * declaration runs that may come after the function is made: a constant, a class, or a `let` further down.
 */
export function isInitialisedLater(script: string, line: number, column: number, name: string): boolean {
  const tree = new Tree(script);
  const start = offsetAt(script, line, column);
  const fn = descendants(tree.program).findLast(
    (node) => /Function|^Class(Ex|De)/.test(node.type) && contains(node, { start, end: start }),
  );
  const definition = descendants(fn ?? tree.program)
    .filter((node) => node.type === "Identifier" && node.name === name)
    .map((node) => tree.variableAt(node)?.defs[0])
    .find((found) => found && !(fn && contains(fn, found.name as AnyNode)));
  if (definition?.type === "ClassName") return true;
  if (definition?.type !== "Variable") return false;
  const declarator = definition.node as Extract<AnyNode, { type: "VariableDeclarator" }>;
  const { kind } = definition.parent;
  return kind === "const" || (kind === "let" && Boolean(declarator.init) && declarator.start > start);
}
