// This file gives a function's free variables their values, and checks what it does to them.
import { Module } from "node:module";
import { types } from "node:util";
import { emptyObject, isLink, LOADERS } from "../../graph";
import type { FunctionNode, Link, Loader, Ref, Variable } from "../../graph";
import { programGlobal } from "../../realm";
import { isImportVariable, mistakenHandleMessage } from "../../messages";
import { syntaxOf, type Part, type Read } from "../../syntax/function";
import type { Step } from "../../syntax/tree";
import { isAssignment, type Write } from "../../syntax/writes";
import { pathOf } from "../../trace/source-maps";
import { isNative, isObject, ownValue, remember, sourceOf } from "../../values";
import { isUsersGlobal } from "../exports";
import { locationOf, urlOf } from "../../inspector";
import { explainCounter, explainLostWrite, isLost } from "../lost-writes";
import { isModuleObject, readExport, travelOf } from "../built-ins";
import { driversGlobalMessage, type Patches } from "./patches";
import { findBinding, namesFunctionAround, mayBeUninitialised } from "../scopes";
import { isLazy, type Closure, type Use } from "./shared-variables";
import { numberMarkers, type VariableUse } from "./markers";
import { takeReadMembers } from "../read-members";
import { Obstacle } from "../refuse";
import { quote, stepText, toMember, toVariable, type Route } from "../route";
import type { Walk } from "../walk";

export class Variables {
  readonly uses = new Map<string, Use[]>();

  constructor(
    private readonly walk: Walk,
    private readonly patches: Patches,
  ) {}

  bindAll(node: FunctionNode, closure: Closure, route: Route): void {
    const { fn, self, syntax } = closure;
    const taken = self && takeReadMembers(self, syntax.reads.get("this") ?? [[]], this.walk.knowledge);
    if (taken) node.self = this.walk.refOf(taken, toVariable(route, "this", fn));
    for (const name of syntax.variables.keys()) {
      const variable = this.bind(closure, name, route, node);
      if (variable) node.variables.push(variable);
    }
    this.walk.mention(syntax.parts[0]!.mentions);
    this.check(closure, syntax.parts[0]!, route);
  }

  /** `undefined` for a global that every worker has. */
  bind(closure: Closure, name: string, from: Route, node?: FunctionNode): Variable | undefined {
    const route = toVariable(from, name, closure.fn);
    const binding = findBinding(closure.scopes, name);
    const sandboxed = !binding && name === "process" && this.patches.processOfSandbox(closure.syntax);
    if (sandboxed) return { name, value: this.walk.refOf(sandboxed, route), assigned: false, memo: false };
    if (!binding && !LOADERS.has(name) && !isUsersGlobal(name)) {
      if (!(name in programGlobal) && namesFunctionAround(closure.fn, name)) throw hiddenVariable(name);
      this.#checkGlobal(closure, name, route);
      this.patches.checkGlobal(name, closure.syntax, route);
      return undefined;
    }
    if (closure.syntax.listed.has(name)) this.#checkListed(valueOf(closure, name), route);
    const assigned = writesTo(closure, name).some(isAssignment);
    if (binding)
      remember(this.uses, name, () => []).push({ closure, binding, assigns: assigned, route, node });
    const memo = isLazy(closure, name, binding);
    const value = this.#refFor(closure, name, valueOf(closure, name), memo, route);
    return { name, value, assigned, memo };
  }

  /** The values that decide what a variable holds on a worker. */
  contentOf(closure: Closure, name: string): unknown[] {
    const value = valueOf(closure, name);
    if (LOADERS.has(name) || isRequire(value) || mayBeUninitialised(value)) return [];
    const members = [...closure.syntax.variables.get(name)!];
    return isObject(value) && isPrunable(name, value, members)
      ? members.map((key) => readExport(value, key))
      : [value];
  }

  /** Once a part is surely reached, so are the members on its paths, and its writes count. */
  check(closure: Closure, { paths, writes }: Part, route: Route): void {
    const { walk } = this;
    walk.fillsMemo ||= closure.syntax.fillsMemo;
    for (const { variable, names } of paths) {
      if (isNodesGlobal(closure, variable)) continue;
      const root = valueOf(closure, variable);
      if (!walk.knowledge.exports.known(root)) route.reached.whenMet(() => walk.reach.onPath.add(names));
      walk.refuseIf(route, () => explainCounter(root, closure.fn, walk.knowledge.exports));
    }
    for (const write of writes) {
      // What a method does to its object depends on the object, so the check after the task judges it.
      if (write.variable === "this" && !closure.self) continue;
      const root = valueOf(closure, write.variable);
      // A compiler's helper may replace itself with a quicker one.
      if (root === closure.fn && isAssignment(write)) continue;
      const isGlobal = root === programGlobal;
      if (!isGlobal && isNodesGlobal(closure, write.variable) && !isAssignment(write)) continue;
      const losesIt = (): boolean =>
        isLost(write, isGlobal ? {} : root, walk.knowledge.exports) || this.#fillsRemade(write, root);
      // A package's function that writes to its own variables cannot be copied, but may be made again.
      if (route.owner && losesIt()) throw new Obstacle(route.owner.refusal.is);
      walk.refuseIf(route, () => (losesIt() ? explainLostWrite(write, route) : undefined));
    }
  }

  /** A worker does not watch what it makes again, so `seen.set(…)` on a package's cache must be caught here. */
  #fillsRemade({ method, memo, path }: Write, root: unknown): boolean {
    if (!method || memo || path.includes(undefined) || !isObject(root)) return false;
    const target =
      path.length === 1 && isModuleObject(root) ? readExport(root, path[0]!) : path.length === 0 && root;
    return isObject(target) && this.walk.knowledge.remade.has(target) && "has" in target;
  }

  #refFor(closure: Closure, name: string, value: unknown, memo: boolean, route: Route): Ref {
    const { walk } = this;
    const loader = LOADERS.get(name) ?? (isRequire(value) ? "require" : undefined);
    if (loader) return this.#loader(closure, loader);
    if (mayBeUninitialised(value)) return walk.readLater(closure.fn, name, route);
    if (memo && types.isWeakMap(value))
      return walk.standFor(value, { ...emptyObject(), shell: { type: "weakMap" } });
    const members = [...closure.syntax.variables.get(name)!];
    const reads = closure.syntax.reads.get(name)!;
    if (!isObject(value)) return walk.refOf(value, route);
    const use = { location: locationOf(closure.fn), name };
    if (isPrunable(name, value, members)) return this.#prune(value, reads, route, use);
    // Only after the walk has met the object do we know whether it is a package's.
    if (walk.knowledge.exports.known(value)) {
      for (const member of members)
        if (member) walk.knowledge.classes.numberIfExported(readExport(value, member));
    }
    return memo ? walk.refOf(value, route) : this.#refOfRead(value, reads, route, use);
  }

  #refOfRead(value: unknown, reads: readonly Read[], route: Route, use: VariableUse): Ref {
    const narrowed = takeReadMembers(value, reads, this.walk.knowledge);
    const link = this.walk.refOf(narrowed, route);
    if (isLink(link) && narrowed === value) numberMarkers(this.walk, link, value, use);
    return link;
  }

  /** A module travels as only those of its exports that are used. */
  #prune(module: object, reads: readonly Read[], route: Route, use: VariableUse): Link {
    const properties = [...new Set(reads.map(([key]) => key!))].map((key) => {
      const inner = reads.filter(([first]) => first === key).map((read) => read.slice(1));
      const toExport = toMember(route, stepText(key));
      return {
        key,
        value: this.#refOfRead(readExport(module, key), inner, toExport, { ...use, exported: key }),
      };
    });
    return this.walk.add({ ...emptyObject(), properties });
  }

  #loader({ fn, syntax }: Closure, type: Loader): Link {
    const url = urlOf(fn);
    const file = /^(file:|\/|\w:\\)/.test(url) ? pathOf(url) : `${process.cwd()}/`;
    this.walk.addModules(file, syntax.specifiers);
    return this.walk.add({ kind: "loader", type, file });
  }

  /** A handle can notice every other use in place of its value, but not that its keys are listed. */
  #checkListed(value: unknown, route: Route): void {
    const travel = isObject(value) ? travelOf(value) : undefined;
    if (travel && "kind" in travel) this.walk.refuseIf(route, () => mistakenHandleMessage(travel.kind));
  }

  #checkGlobal({ syntax }: Closure, name: string, route: Route): void {
    if (name !== "globalThis" && name !== "global") return;
    this.patches.guardGlobals();
    const member = [...syntax.variables.get(name)!].find((key) => key !== undefined && isUsersGlobal(key));
    if (member === undefined) return;
    this.walk.refuseIf(route, () => driversGlobalMessage(name, member));
  }
}

/** Whatever a name means inside a function. */
function valueOf({ fn, syntax, scopes, self }: Closure, name: string): unknown {
  if (name === "this") return self;
  if (!syntax.variables.has(name)) return fn;
  const binding = findBinding(scopes, name);
  return binding ? binding.value : ownValue(programGlobal, name);
}

/** V8 shows every variable but the name that a function expression gives itself. */
function hiddenVariable(name: string): Obstacle {
  return new Obstacle(
    `a function that uses the name of the function expression ${quote(name)} around it`,
    `Declare that one as \`function ${name}\`, or as \`const ${name} = function (…)\`.`,
  );
}

function isNodesGlobal({ syntax, scopes }: Closure, name: string): boolean {
  return (
    syntax.variables.has(name) && !findBinding(scopes, name) && name in programGlobal && !isUsersGlobal(name)
  );
}

function writesTo({ syntax }: Closure, name: string): Write[] {
  return syntax.parts.flatMap(({ writes }) => writes.filter(({ variable }) => variable === name));
}

function isRequire(value: unknown): boolean {
  return (
    typeof value === "function" &&
    typeof ownValue(value, "resolve") === "function" &&
    Object.hasOwn(value, "cache")
  );
}

function isPrunable(name: string, value: object, members: readonly Step[]): members is string[] {
  const isModule =
    (isImportVariable(name) && typeof value === "object") || isModuleObject(value) || value instanceof Module;
  return (
    isModule &&
    !travelOf(value) &&
    members.every((member) => member !== undefined && !needsWholeModule(readExport(value, member)))
  );
}

/** A method may reach any member through `this`. */
function needsWholeModule(member: unknown): boolean {
  if (typeof member !== "function" || isNative(member) || /^class\b/.test(sourceOf(member))) return false;
  return (
    /\bthis\b/.test(sourceOf(member)) &&
    !Object.hasOwn(member, "prototype") &&
    syntaxOf(sourceOf(member)).usesThis
  );
}
