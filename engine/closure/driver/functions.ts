// Describes a function: by reference if workers have it, else as its source and its variables.
import { types } from "node:util";
import type { Code, FunctionNode, Node } from "../graph";
import { syntaxOf, type FunctionSyntax } from "../syntax/function";
import { nameFunction } from "../trace/origins";
import {
  addedKeys,
  constructorOf,
  isNative,
  isObject,
  nameOf,
  ownValue,
  sourceOf,
  type AnyFunction,
} from "../values";
import { thisOf } from "./arrow-this";
import { isConstructor } from "./classes";
import { inspect, locationOf, type Internals } from "./inspector";
import { describeProperties } from "./objects";
import { provenanceOf, type Provenance } from "./provenance";
import { BUILD_ON_WORKER, Obstacle, toMember, toVariable, type Trail } from "./trail";
import type { Walk } from "./walk";

/** What the language calls without being told to by name. */
const CALLED_IMPLICITLY = ["toString", "valueOf", "toJSON", "then", "next", "return"];

export function describeFunction(walk: Walk, fn: AnyFunction, trail: Trail): Node {
  const { classes, exports } = walk.knowledge;
  if (types.isProxy(fn)) throw new Obstacle("a Proxy");
  walk.mention(CALLED_IMPLICITLY);
  if (!trail.captured && isSelfContained(fn)) return describeSource(walk, fn, undefined, trail);

  if (walk.isCopyingSpares) walk.spendSpare();
  const internals = inspect(fn);
  const provenance = provenanceOf(internals.bound?.target ?? fn, exports);
  const address = internals.bound && provenance.of !== "user" ? exports.known(fn) : provenance.address;
  if (address) {
    if (provenance.of === "package") numberIfClass(walk, fn);
    return walk.exported(address);
  }
  if (internals.bound) return describeBound(walk, internals.bound, trail);
  if (isNative(fn)) throw new Obstacle("a native function with hidden state");
  if (provenance.of === "engine") {
    throw new Obstacle("a method without its object", "Call it in a function, as in `(x) => total.add(x)`.");
  }

  const prototype = ownValue(fn, "prototype");
  if (
    isObject(prototype) &&
    constructorOf(prototype) === fn &&
    (classes.find(prototype) ?? isConstructor(fn))
  ) {
    const entry = classes.number(prototype);
    walk.cells.use(entry, trail, "constructor");
    return { kind: "class", id: entry.id, part: "constructor" };
  }
  return describeSource(walk, fn, internals, ownedBy(provenance, trail));
}

/** So that a package's instances, such as decimals, can be records. */
export function numberIfClass(walk: Walk, value: unknown): void {
  const { classes, exports } = walk.knowledge;
  if (typeof value !== "function" || !exports.known(value) || !isConstructor(value)) return;
  const prototype = ownValue(value, "prototype") as object;
  if (exports.known(prototype) && classes.provenanceOf(prototype).of === "package") classes.number(prototype);
}

export function codeOf(fn: AnyFunction, syntax: FunctionSyntax, place = placeOf(fn)): Code {
  // Only functions in sloppy mode have a `caller` of their own.
  const strict = syntax.strict && !Object.hasOwn(fn, "caller");
  return { expression: syntax.expression(), strict, ...nameFunction(fn, place) };
}

function placeOf(fn: AnyFunction): string {
  const { scriptId, lineNumber, columnNumber } = locationOf(fn)!;
  return `${scriptId}:${lineNumber}:${columnNumber}`;
}

/** Such a function is the same wherever it was written, so the inspector has nothing to add. */
function isSelfContained(fn: AnyFunction): boolean {
  if (isNative(fn) || isConstructor(fn) || addedKeys(fn).length > 0) return false;
  return parse(fn).variables.size === 0;
}

function parse(fn: AnyFunction): FunctionSyntax {
  try {
    return syntaxOf(sourceOf(fn));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new Obstacle(`a function that makes no sense outside its place (${error.message})`);
  }
}

function describeBound(
  walk: Walk,
  { target, self, leading }: NonNullable<Internals["bound"]>,
  trail: Trail,
): Node {
  return {
    kind: "bound",
    self: walk.slotOf(self, toVariable(trail, "this")),
    target: walk.slotOf(target, trail),
    leading: leading.map((value) => walk.slotOf(value, toMember(trail, ".bind(…)"))),
  };
}

function describeSource(walk: Walk, fn: AnyFunction, internals: Internals | undefined, trail: Trail): Node {
  const syntax = parse(fn);
  if (syntax.needsItsClass) return describeMethod(walk, fn, trail);
  if (syntax.form === "arrow" && syntax.variables.has("arguments")) {
    throw new Obstacle(
      "an arrow function that uses the `arguments` around it",
      "Copy them into a variable first.",
    );
  }
  const node: FunctionNode = {
    kind: "function",
    name: nameOf(fn),
    code: internals ? codeOf(fn, syntax) : codeOf(fn, syntax, walk.placeInCall(sourceOf(fn))),
    variables: [],
    properties: describeProperties(walk, fn, addedKeys(fn), trail),
  };
  const self = syntax.form === "arrow" && syntax.usesThis ? thisOf(fn, walk.holders.get(fn)) : undefined;
  if (self) node.self = walk.slotOf(self, toVariable(trail, "this"));
  if (isConstructor(fn)) {
    const prototype = ownValue(fn, "prototype") as object;
    walk.knowledge.classes.number(prototype);
    node.properties.push({ key: "prototype", value: walk.slotOf(prototype, trail), hidden: true });
  }
  walk.variables.bindAll(node, { fn, syntax, scopes: internals?.scopes ?? [], self }, trail);
  return node;
}

/** A method that uses `super` or a private name is taken from its class on the worker. */
function describeMethod(walk: Walk, fn: AnyFunction, trail: Trail): Node {
  const key = nameOf(fn);
  const owner = walk.knowledge.classes.all
    .flatMap(({ prototype, code }) => (code ? [prototype, code.fn] : []))
    .find((candidate) => ownValue(candidate, key) === fn);
  if (!owner) {
    throw new Obstacle(
      "a function that uses `super` or a #private member from outside its class",
      "Copy what it needs into a variable first, or call it as a method of its object.",
    );
  }
  walk.mention([key]);
  trail.gate.whenOpen(() => walk.reach.onPath.add([key]));
  return { kind: "method", owner: walk.slotOf(owner, trail), key };
}

/** A function that a package made, such as `_.property("id")`, is copied if all that it uses can be. */
function ownedBy(provenance: Provenance, trail: Trail): Trail {
  if (provenance.of === "user") return { ...trail, owner: undefined };
  const maker = provenance.of === "package" ? `the package ${provenance.name}` : "Node";
  const refusal = { is: `a function with hidden state that ${maker} made`, wayOut: BUILD_ON_WORKER };
  if (trail.owner?.isInstance) throw new Obstacle(refusal.is);
  return { ...trail, owner: trail.owner ?? { trail, refusal, isInstance: false } };
}
