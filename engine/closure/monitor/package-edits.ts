// A package may write to its own insides, as a cache does. This file finds where the user's code asks for such a write,
// as in `index.add(row);`, which is lost like any other.
import type { AnyNode } from "acorn";
import { enclosingFunction, fateOf } from "../syntax/data-flow";
import { descendants, keyName, rootOfCallee } from "../syntax/tree";
import { sourceOf } from "../values";
import { isResultIgnored } from "./call-graph";
import { compiledCodeOf, type CompiledCode } from "./compiled-code";

const EDITING_METHOD = /\.((add|append|push|insert|put|remove)([A-Z]\w*)?|set)\b/;

/** Whether the program calls such a method of a package's value for its effect alone, other than to fill a memo. */
export function isEdited(value: unknown, program: readonly CompiledCode[], visitor: unknown): boolean {
  const editsAt = (code: CompiledCode, call: AnyNode): boolean => {
    const { tree, sites } = code;
    if (call.type !== "CallExpression" || call.callee.type !== "MemberExpression") return false;
    const method = keyName(call.callee.property, call.callee.computed);
    if (!EDITING_METHOD.test(`.${method}`) || sites.some(({ node }) => node === call)) return false;
    const resolved = code.resolve(startOf(call), undefined);
    if (!resolved?.values.includes(value) || resolved.callees.length > 0) return false;
    const fate = fateOf(tree, call);
    if (fate !== "returned") return fate === "discarded";
    return isResultIgnored(enclosingFunction(tree, call), program, compiledCodeOf(visitor)?.root);
  };
  return program
    .filter(({ fn }) => EDITING_METHOD.test(sourceOf(fn as () => unknown)))
    .some((code) => descendants(code.root).some((node) => editsAt(code, node)));
}

/** The `$` of `$("ul").append(item)`. */
function startOf(node: AnyNode): AnyNode {
  return node.type === "CallExpression" ? startOf(rootOfCallee(node)) : node;
}
