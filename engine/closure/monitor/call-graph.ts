// This file follows calls between the compiled functions of a task: down to the helpers that give a result,
// and up to the places that call a function.
import type { AnyNode, CallExpression } from "acorn";
import { enclosingFunction, fateOf, resultsOf, sliceOf } from "../syntax/data-flow";
import { contains, descendants, isFunction, keyName, type Tree } from "../syntax/tree";
import { membersNamed, type Callee, type CompiledCode } from "./compiled-code";

/** Some nodes of one compiled function. */
export interface Fragment {
  readonly code: CompiledCode;
  readonly nodes: readonly AnyNode[];
  readonly self: unknown;
}

/** A place that names a function. */
interface Reference {
  readonly code: CompiledCode;
  /** The variable or the `this` that the name starts at. */
  readonly root: AnyNode;
  /** `undefined` if the function is passed on, and not called. */
  readonly call: CallExpression | undefined;
  readonly self: unknown;
}

export function referencesTo(fn: AnyNode, program: readonly CompiledCode[]): Reference[] {
  return program.flatMap((code) => {
    const self: unknown = Reflect.get(code.fn, "prototype");
    return descendants(code.root).flatMap((root) => {
      const resolved = code.resolve(root, self);
      const namesIt = resolved?.callees.some(({ node }) => node === fn);
      return namesIt ? [{ code, root, call: callOf(code.tree, resolved!.top), self }] : [];
    });
  });
}

/** False for code in a function or a method that came along with its object, and that nothing names. */
export function mayRun(
  code: CompiledCode,
  node: AnyNode,
  program: readonly CompiledCode[],
  callbacks: readonly unknown[],
): boolean {
  const fn = code.members.find((member) => contains(member, node))?.value ?? code.root;
  return callbacks.includes(code.fn) || referencesTo(fn, program).length > 0;
}

/** Whether every call of a function throws its result away. The task itself does so with the result of `visitor`. */
export function isResultIgnored(
  fn: AnyNode,
  program: readonly CompiledCode[],
  visitor: AnyNode | undefined,
  callers: readonly AnyNode[] = [],
): boolean {
  const references = callers.includes(fn) ? [] : referencesTo(fn, program);
  const ignores = ({ code: { tree }, call }: Reference): boolean => {
    const fate = call && fateOf(tree, call);
    if (fate !== "returned") return fate === "discarded";
    return isResultIgnored(enclosingFunction(tree, call!), program, visitor, [...callers, fn]);
  };
  return (fn === visitor || references.length > 0) && references.every(ignores);
}

/** The fragments, and the code that gives a result to the helpers which they call. */
export function withHelpers(start: readonly Fragment[]): Fragment[] {
  const fragments = [...start];
  const followed = new Set<AnyNode>();
  for (const { code, nodes, self } of fragments) {
    for (const node of nodes) {
      const resolved = code.resolve(node, self);
      for (const callee of resolved?.callees.flatMap((each) => partsOf(each, nodes)) ?? []) {
        if (!followed.has(callee.node)) fragments.push(resultFragmentOf(callee));
        followed.add(callee.node);
      }
    }
  }
  return fragments;
}

/** A class stands for its constructor, its fields, and the methods that the code using it names. */
function partsOf(callee: Callee, user: readonly AnyNode[]): Callee[] {
  const { code } = callee;
  if (callee.node.type !== "ClassExpression") return [callee];
  const isConstructed = user.some(({ type }) => type === "NewExpression");
  if (!isConstructed) return [];
  const named = user.flatMap((node) =>
    node.type === "MemberExpression" ? (keyName(node.property, node.computed) ?? []) : [],
  );
  const fields = code.members.flatMap(({ type, key, computed }) =>
    type === "PropertyDefinition" ? (keyName(key, computed) ?? []) : [],
  );
  const prototype = Reflect.get(code.fn, "prototype") as object;
  return ["constructor", ...fields, ...named].flatMap((name) => membersNamed(prototype, name));
}

/** Only what a helper returns counts, so it may read the clock for a log or for a delay. */
export function resultFragmentOf({ code, node, self }: Callee): Fragment {
  const { tree } = code;
  const parent = tree.parentOf(node);
  const isConstructor = parent?.type === "MethodDefinition" && parent.kind === "constructor";
  const results = isFunction(node) && !isConstructor ? resultsOf(tree, node) : [node];
  // A helper with a memo of its own returns what it stores there.
  const stored = code.sites.flatMap((site) =>
    site.value && descendants(node).includes(site.node) ? [site.value] : [],
  );
  return { code, nodes: sliceOf(tree, [...results, ...stored]), self };
}

/** The call of an expression, also in a compiler's spelling `(0, module.f)(…)`. */
export function callOf(tree: Tree, callee: AnyNode): CallExpression | undefined {
  const parent = tree.parentOf(callee);
  if (parent?.type === "SequenceExpression") return callOf(tree, parent);
  return parent?.type === "CallExpression" && parent.callee === callee ? parent : undefined;
}
