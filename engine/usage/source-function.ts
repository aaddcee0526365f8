// This file defines a function as the analyses in this folder see it: its source, and the functions that it can call.
import type { AnyNode, Function as FunctionNode } from "acorn";
import type { Variable } from "eslint-scope";
import { chainOf, descendants, isFunction, Tree } from "../closure/syntax/tree";
import { memoised } from "../closure/values";

export interface SourceFunction {
  readonly source: string;
  /** The function that a free variable, or a path of its members, holds; `"global"` if the program has no such variable. */
  resolve(path: readonly string[]): SourceFunction | "global" | undefined;
}

/** Helpers that call helpers are followed this far, which also ends recursion. */
export const MAX_CALL_DEPTH = 4;

const parsed = new WeakMap<SourceFunction, ParsedFunction | undefined>();
/** Each round of a loop captures the same sources again. */
const treeOf = memoised((source): Tree | undefined => {
  try {
    return new Tree(`(${source}\n)`);
  } catch {
    return undefined;
  }
});

/** Gives nothing for a method, a class, a native function, or one that can reach its variables without their names. */
export function parseFunction(fn: SourceFunction): ParsedFunction | undefined {
  if (!parsed.has(fn)) {
    const tree = fn.source.startsWith("class") ? undefined : treeOf(fn.source);
    const nodes = tree ? descendants(tree.program) : [];
    const root = nodes.find(isFunction) as (AnyNode & FunctionNode) | undefined;
    const hidesUses = (node: AnyNode): boolean =>
      node.type === "WithStatement" ||
      (node.type === "Identifier" && /^(arguments|eval)$/.test(node.name) && !!tree!.referenceAt(node));
    parsed.set(fn, root && !nodes.some(hidesUses) ? new ParsedFunction(fn, tree!, root) : undefined);
  }
  return parsed.get(fn);
}

export class ParsedFunction {
  constructor(
    readonly fn: SourceFunction,
    readonly tree: Tree,
    readonly root: AnyNode & FunctionNode,
  ) {}

  /** Where a node starts in the function's source. */
  offsetOf(node: AnyNode): number {
    return node.start - "(".length;
  }

  /** The variable that a name refers to or declares, unless that is free. */
  variableOf(name: AnyNode): Variable | undefined {
    const declares = ({ identifiers }: Variable): boolean => (identifiers as unknown[]).includes(name);
    return (
      this.tree.variableAt(name) ?? this.tree.scopes.scopes.flatMap((scope) => scope.variables).find(declares)
    );
  }

  resolve(callee: AnyNode): ReturnType<SourceFunction["resolve"]> {
    // A compiler writes the call of an imported function as `(0, module.name)(…)`.
    const { root, path } = chainOf(
      callee.type === "SequenceExpression" ? callee.expressions.at(-1)! : callee,
    );
    const isNamed = path.every((name) => name !== undefined);
    return this.tree.isFree(root) && isNamed ? this.fn.resolve([root.name, ...path]) : undefined;
  }

  /** The text of an expression such as `Math.max`, or `""` if it is not rooted in a global. */
  globalName(node: AnyNode): string {
    return this.resolve(node) === "global" ? this.tree.textOf(node) : "";
  }
}
