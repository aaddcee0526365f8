// This file follows a value from a parameter or an assigned variable back to the expression that made it, as from
// `schema` to the argument of `clean(rows, z.number())`. It gives up wherever two expressions may have.
import type { AnyNode, CallExpression } from "acorn";
import type { Reference } from "eslint-scope";
import { chainOf, isFunction, keyName } from "../../syntax/tree";
import { callers } from "../../trace/site";
import { callsOf, type Declaration, type UserModule } from "./user-modules";

/** Where a value came from: a declaration, and the members that lead from its value to this one. */
export interface Origin {
  readonly declaration: Declaration;
  readonly path: readonly string[];
}

/** Likewise, from an expression. */
interface Source {
  readonly module: UserModule;
  readonly node: AnyNode;
  readonly path: readonly string[];
}

/** `isOnStack` says that the holder belongs to a call that is still running, so that the stack can tell which. */
export function traceBack(
  holder: Origin,
  isOnStack: boolean,
  passed: readonly Declaration[] = [],
): Origin | undefined {
  const { declaration, path } = holder;
  const { module, variable, initialiser } = declaration;
  if (passed.includes(declaration)) return undefined;
  const isModuleConstant = initialiser && (!variable || module.isTopLevel(variable));
  const source = isModuleConstant ? undefined : sourceOf(declaration, isOnStack);
  const given = source && intoLiteral({ ...source, path: [...source.path, ...path] });
  const named = given && variableAt(given);
  if (named) return traceBack(named, isOnStack, [...passed, declaration]);
  const origin = initialiser
    ? holder
    : given && { declaration: given.module.declarationOf(given.node, declaration.name), path: given.path };
  for (const alias of [...passed, declaration])
    if (alias !== origin?.declaration) origin?.declaration.aliases.add(alias);
  return origin;
}

/** For an expression that only names a variable, or a member of one. */
export function variableAt({ module, node, path }: Source): Origin | undefined {
  const { declaration, path: members = [] } = module.meaningOf(chainOf(node)) ?? {};
  const isKnown = declaration && !members.includes(undefined);
  return isKnown ? { declaration, path: [...(members as string[]), ...path] } : undefined;
}

/** The only expression that can have given a variable an object. */
function sourceOf({ module, variable }: Declaration, isOnStack: boolean): Source | undefined {
  const parameters = variable?.defs.filter(({ type }) => type === "Parameter").map(({ name }) => name) ?? [];
  const assigned = variable?.references.filter(mayAssignObject).map(({ identifier }) => identifier) ?? [];
  const [target, ...others] = [...parameters, ...assigned] as AnyNode[];
  if (!target || others.length > 0) return undefined;
  const path: string[] = [];
  for (const [child, parent] of module.syntax!.tree.ancestorsOf(target)) {
    const key = parent.type === "Property" ? keyName(parent.key, parent.computed) : undefined;
    if (key !== undefined) path.unshift(key);
    else if (parent.type === "VariableDeclarator")
      return parent.init ? { module, node: parent.init, path } : undefined;
    else if (parent.type === "AssignmentExpression") return { module, node: parent.right, path };
    else if (parent.type !== "ObjectPattern") {
      const argument = isFunction(parent) ? argumentFor(module, parent, child, isOnStack) : undefined;
      return argument && { ...argument, path };
    }
  }
  return undefined;
}

function mayAssignObject(use: Reference): boolean {
  const value = use.writeExpr as AnyNode | undefined;
  return use.isWrite() && value?.type !== "Literal" && value?.type !== "UnaryExpression";
}

/** From the function's only call, or from the only one that is running. */
function argumentFor(
  module: UserModule,
  fn: AnyNode,
  parameter: AnyNode,
  isOnStack: boolean,
): Omit<Source, "path"> | undefined {
  const { name } = module.syntax!.enclosureOf(fn);
  const all = name === undefined ? [] : callsOf(name);
  const calls =
    all.length > 1 && isOnStack
      ? all.filter(({ caller, position }) => isRunning(caller, position.node as CallExpression))
      : all;
  if (calls.length !== 1) return undefined;
  const [{ caller, position }] = calls as [(typeof calls)[number]];
  const index = (fn as { params: AnyNode[] }).params.indexOf(parameter);
  const given = (position.node as CallExpression).arguments.slice(0, index + 1);
  const isDirect = position.passedTo === undefined && given.every(({ type }) => type !== "SpreadElement");
  return isDirect && given[index] ? { module: caller, node: given[index] } : undefined;
}

/** A frame stands at the name of the function that it calls, or at the `await` before it. */
function isRunning(module: UserModule, call: CallExpression): boolean {
  const parent = module.syntax!.tree.parentOf(call)!;
  const { start } = parent.type === "AwaitExpression" ? parent : call;
  const end = call.arguments[0]?.start ?? call.end;
  return module.offsetsOf(callers()).some((offset) => start <= offset && offset < end);
}

/** Leaves out the rest of an object such as `{ rows, schema: z.number() }`. */
export function intoLiteral(source: Source): Source {
  const { node, path } = source;
  const last = (node.type === "ObjectExpression" ? node.properties : []).findLast(
    (item) => item.type !== "Property" || [path[0], undefined].includes(keyName(item.key, item.computed)),
  );
  const isNamed = last?.type === "Property" && last.kind === "init" && !last.computed && !last.method;
  return isNamed ? intoLiteral({ ...source, node: last.value, path: path.slice(1) }) : source;
}
