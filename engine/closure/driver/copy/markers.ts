// This file numbers the small objects that a variable holds. Any of them may be a marker that a later callback looks
// for, as in `row.state === States.OPEN`, and the number tells a worker that two copies stand for one object.
import type { Debugger } from "node:inspector";
import { types } from "node:util";
import type { AnyNode } from "acorn";
import { shapeOf, tokenOf } from "../../census";
import type { Link } from "../../graph";
import { changeThrough } from "../../syntax/changes";
import type { Tree } from "../../syntax/tree";
import { offsetAt, ownValue } from "../../values";
import { travelOf } from "../built-ins";
import { intoLiteral } from "../remake/trace-back";
import { userModuleOf, type Declaration } from "../remake/user-modules";
import type { Walk } from "../walk";

/** The most members of a marker, and the most markers that are looked for in one value. */
const MAX_MEMBERS = 32;

/** A variable as the function at `location` names it, with the name of an export if the variable is a module. */
export interface VariableUse {
  readonly location: Debugger.Location | undefined;
  readonly name: string;
  readonly exported?: string;
}

let lastId = 0;

export function numberMarkers(walk: Walk, link: Link, value: unknown, use: VariableUse): void {
  if (!mayBeMarker(value)) return;
  const paths = new Map<object, readonly string[]>([[value, []]]);
  for (const [marker, path] of paths) {
    const token = tokenOf(marker);
    token.isLiteral ??= literalTestOf(use, path);
    walk.graph.markers.push({ link, path, id: (token.marker ??= ++lastId) });
    walk.markerShapes.set(token, shapeOf(marker));
    for (const key of paths.size < MAX_MEMBERS ? Object.keys(marker) : []) {
      const member = ownValue(marker, key);
      if (mayBeMarker(member) && !paths.has(member)) paths.set(member, [...path, key]);
    }
  }
}

/** A function of its own, so that the test keeps no object alive. */
function literalTestOf(use: VariableUse, path: readonly string[]): () => boolean {
  let answer: boolean | undefined;
  return () => (answer ??= holdsLiteral(use, path));
}

function holdsLiteral({ location, name, exported }: VariableUse, members: readonly string[]): boolean {
  const user = location && userModuleOf(location.scriptId);
  if (!user?.syntax) return false;
  const offset = offsetAt(user.source, location!.lineNumber, location!.columnNumber ?? 0);
  const { declaration, path } = user.meaningOfName(name, offset, exported ? [exported] : []) ?? {};
  const node = path?.length === 0 ? declaration?.initialiser?.node : undefined;
  const value = node?.type !== "VariableDeclarator" ? node : node.id.type === "Identifier" && node.init;
  if (!value) return false;
  const { module } = declaration!;
  if (members.length > 0 && !(module === user && keepsItsMembers(declaration!))) return false;
  const inner = intoLiteral({ module, node: value, path: members });
  return inner.path.length === 0 && makesObject(module.syntax!.tree, inner.node);
}

/** Whether its module only ever reads members of a variable. */
function keepsItsMembers({ module, variable }: Declaration): boolean {
  const { tree } = module.syntax!;
  const uses = variable?.references.filter((use) => use.isRead()).map((use) => use.identifier as AnyNode);
  return (
    uses?.every((use) => tree.parentOf(use)!.type === "MemberExpression" && !changeThrough(tree, use)) ??
    false
  );
}

function makesObject(tree: Tree, node: AnyNode): boolean {
  if (node.type !== "CallExpression") return /^(Object|Array|New)Expression$/.test(node.type);
  const [callee, [first]] = [tree.textOf(node.callee), node.arguments];
  return callee === "Object.freeze" && first ? makesObject(tree, first) : callee === "Object.create";
}

function mayBeMarker(value: unknown): value is object {
  if (typeof value !== "object" || value === null || types.isProxy(value) || travelOf(value)) return false;
  if (Array.isArray(value)) return value.length <= MAX_MEMBERS;
  return (
    Object.prototype.toString.call(value) === "[object Object]" && Object.keys(value).length <= MAX_MEMBERS
  );
}
