// This file copies a function: by name if workers have it, and else as its source and its variables.
import { types } from "node:util";
import type { Code, FunctionNode, Node } from "../../graph";
import { inspect, inspectingEachOnce, locationOf, type Internals } from "../../inspector";
import { BUILD_ON_WORKER } from "../../messages";
import { syntaxOf, type FunctionSyntax } from "../../syntax/function";
import { nameFunction } from "../../trace/origins";
import { findCaller } from "../../trace/site";
import {
  addedKeys,
  constructorOf,
  isNative,
  isObject,
  nameOf,
  ownValue,
  sourceOf,
  type AnyFunction,
} from "../../values";
import type { Exports } from "../exports";
import { findBundledPackages } from "../bundles";
import { isConstructor } from "../classes";
import { isGenerated, isGeneratedByPackage, provenanceOf, type Provenance } from "../provenance";
import { LeftBehind, Obstacle } from "../refuse";
import { toMember, toVariable, type Route } from "../route";
import { currentScopesOf } from "../scopes";
import type { Walk } from "../walk";
import { thisOf } from "./arrow-this";
import type { ClassState } from "./class-state";
import { describeProperties } from "./properties";
import type { Variables } from "./variables";

/** What the language calls without being told to by name. */
const CALLED_IMPLICITLY = ["toString", "valueOf", "toJSON", "then", "next", "return"];

/**
 * We also copy the variables of methods that no callback names, in case a package calls them.
 * They can reach the whole program, so we stop after this many functions.
 */
const MAX_SPECULATIVE_FUNCTIONS = 32;

export class Functions {
  #speculative = 0;
  #caller: string | undefined;

  constructor(
    private readonly walk: Walk,
    private readonly variables: Variables,
    private readonly classState: ClassState,
  ) {}

  describe(fn: AnyFunction, route: Route): Node {
    const { walk } = this;
    const { classes, exports } = walk.knowledge;
    if (types.isProxy(fn)) throw new Obstacle("a Proxy");
    walk.mention(CALLED_IMPLICITLY);
    if (!route.captured && isSelfContained(fn)) return this.#describeSource(fn, undefined, route);

    if (walk.isSpeculating && ++this.#speculative > MAX_SPECULATIVE_FUNCTIONS) throw new LeftBehind();
    // The inspector is slow, and for a package's export all that matters is where it was written, which is remembered.
    const bound = isNative(fn) ? inspect(fn).bound : undefined;
    const provenance = provenanceOf(bound?.target ?? fn, exports);
    const address = bound && provenance.of !== "user" ? exports.known(fn) : provenance.address;
    if (address) {
      if (provenance.of === "package") classes.numberIfExported(fn);
      return walk.exported(address);
    }
    // Only a package can bind arguments to a function that it does not export.
    const isBoundByPackage = provenance.of === "package" && !provenance.address && bound?.leading.length;
    if (bound)
      return this.#describeBound(
        bound,
        isBoundByPackage ? routeInside(provenance, fn, route, exports) : route,
      );
    if (isNative(fn)) throw new Obstacle("a native function with hidden state");
    if (provenance.of === "engine") {
      throw new Obstacle(
        "a method without its object",
        "Call it in a function, as in `(x) => total.add(x)`.",
      );
    }
    const bundled = provenance.of === "user" ? findBundledPackages(fn) : undefined;
    if (bundled) throw bundled;

    const prototype = ownValue(fn, "prototype");
    const isClass =
      isObject(prototype) &&
      constructorOf(prototype) === fn &&
      (classes.find(prototype) ?? isConstructor(fn));
    if (!isClass)
      return this.#describeSource(fn, currentScopesOf(fn), routeInside(provenance, fn, route, exports));
    const entry = classes.number(prototype);
    this.classState.use(entry, route, "constructor");
    return { kind: "class", id: entry.id, part: "constructor" };
  }

  #describeBound({ target, self, leading }: NonNullable<Internals["bound"]>, route: Route): Node {
    const { walk } = this;
    return {
      kind: "bound",
      self: walk.refOf(self, toVariable(route, "this")),
      target: walk.refOf(target, route),
      leading: leading.map((value) => walk.refOf(value, toMember(route, ".bind(…)"))),
    };
  }

  #describeSource(fn: AnyFunction, scopes: readonly object[] | undefined, route: Route): Node {
    const { walk } = this;
    const syntax = parse(fn);
    if (syntax.needsItsClass) return this.#describeMethod(fn, route);
    // A copy would fill its cache unwatched. A worker watches the memos that it makes again.
    if (route.owner && Object.hasOwn(fn, "cache") && !syntax.fillsMemo)
      throw new Obstacle(route.owner.refusal.is);
    if (syntax.form === "arrow" && syntax.variables.has("arguments")) {
      throw new Obstacle(
        "an arrow function that uses the `arguments` around it",
        "Copy them into a variable first.",
      );
    }
    const node: FunctionNode = {
      kind: "function",
      name: nameOf(fn),
      code: scopes ? codeOf(fn, syntax) : codeOf(fn, syntax, this.#placeInCall(fn)),
      variables: [],
      properties: describeProperties(walk, fn, addedKeys(fn), route),
    };
    if (isConstructor(fn)) {
      const prototype = ownValue(fn, "prototype") as object;
      walk.knowledge.classes.number(prototype);
      node.properties.push({ key: "prototype", value: walk.refOf(prototype, route), nonEnumerable: true });
    }
    const self =
      syntax.form === "arrow" && syntax.usesThis ? thisOf(fn, walk.knowledge.holders.get(fn)) : undefined;
    this.variables.bindAll(node, { fn, syntax, scopes: scopes ?? [], self }, route);
    return node;
  }

  /** A method that uses `super` or a private name is taken from its class on the worker. */
  #describeMethod(fn: AnyFunction, route: Route): Node {
    const { walk } = this;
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
    route.reached.whenMet(() => walk.reach.onPath.add([key]));
    return { kind: "method", owner: walk.refOf(owner, route), key };
  }

  /** Stands in for the place of a function that the inspector was not asked about. */
  #placeInCall(fn: AnyFunction): string {
    // The walk's own frames are many, and slow to list.
    this.#caller ??= Object.values(findCaller(inspectingEachOnce) ?? {}).join();
    return `${this.#caller} ${this.walk.graph.nodes.length} ${sourceOf(fn)}`;
  }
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

/** A function that a package made, such as `_.property("id")`, is copied if all that it uses can be. */
function routeInside(provenance: Provenance, fn: AnyFunction, route: Route, exports: Exports): Route {
  const isUsers =
    provenance.of === "user" && !(route.owner ? isGenerated(fn) : isGeneratedByPackage(fn, exports));
  if (isUsers) return { ...route, owner: undefined };
  const maker =
    provenance.of === "package"
      ? `the package ${provenance.name}`
      : provenance.of === "user"
        ? "a package"
        : "Node";
  const refusal = { is: `a function with hidden state that ${maker} made`, wayOut: BUILD_ON_WORKER };
  if (route.owner?.isInstance) throw new Obstacle(refusal.is);
  return { ...route, owner: route.owner ?? { value: fn, route, refusal, isInstance: false } };
}
