// This file copies an object that is not a function.
import { types } from "node:util";
import type { Handle, Travelling } from "../../contract";
import { emptyObject, type Node, type Ref } from "../../graph";
import { BUILD_ON_WORKER } from "../../messages";
import { classNameOf, constructorOf, ownKeysOf, prototypeOf } from "../../values";
import {
  isCopyablePrototype,
  isModuleObject,
  readExport,
  shellOf,
  shellOfNodeObject,
  travelOf,
  withArticle,
} from "../built-ins";
import { Obstacle } from "../refuse";
import { stepText, toMember, type Route } from "../route";
import type { Walk } from "../walk";
import { isMemoField, type ClassState } from "./class-state";
import { isFakeDate, type Patches } from "./patches";
import { PlainData } from "./plain-data";
import { describeProperties } from "./properties";

/** What the engine calls on an RDD or a partitioner of the user's. */
const CALLED_BY_ENGINE = ["compute", "getPartition", "numPartitions"];

/** The handles whose payloads are being copied. */
const openHandles = new Set<object>();

export class Objects {
  readonly #plain: PlainData;

  constructor(
    private readonly walk: Walk,
    private readonly patches: Patches,
    private readonly classState: ClassState,
  ) {
    this.#plain = new PlainData(walk.knowledge.classes);
  }

  describe(object: object, route: Route): Node {
    const { walk } = this;
    const { classes, exports } = walk.knowledge;
    if (this.patches.isGlobalObject(object)) {
      this.patches.guardGlobals();
      return walk.exported({ from: "global", module: "", path: [] });
    }
    if (types.isProxy(object) && !isModuleObject(object)) throw new Obstacle("a Proxy");
    if (isModuleObject(object) && !exports.known(object)) return this.#describeModule(object, route);
    if (classes.find(object) ?? constructorOf(object)) return this.#describePrototype(object, route);

    const travel = travelOf(object);
    if (travel && "is" in travel) throw new Obstacle(travel.is, travel.wayOut);
    if (travel) return this.#describeHandle(object as Travelling, travel, route);
    if (isFakeDate(object)) return { kind: "data", value: new Date(object) };

    // Nothing can list a `WeakMap`, but a memo may start empty.
    const isWeakMemo =
      types.isWeakMap(object) &&
      classes.all.some((entry) => isMemoField(entry, route.path.split(".").at(-1)!));
    if (isWeakMemo) return { ...emptyObject(), shell: { type: "weakMap" } };

    const prototype = prototypeOf(object);
    const isInstance = prototype !== null && !isCopyablePrototype(prototype);
    if (isInstance && !route.captured) {
      walk.mention(CALLED_BY_ENGINE);
      walk.reach.onPath.add(CALLED_BY_ENGINE);
    }
    if (this.#copyAsData(object, route))
      return { kind: "data", value: object, foreign: route.owner !== undefined };
    const address = exports.known(object);
    if (address) return walk.exported(address);

    const shell = shellOfNodeObject(object);
    if (shell) return { ...emptyObject(), shell };
    const obstacle = isInstance ? classes.obstacleFor(prototype) : undefined;
    if (!obstacle) return this.#describeCopy(object, isInstance ? this.#routeInside(object, route) : route);
    const singleton = exports.findInNode(object);
    if (!singleton) throw obstacle;
    return walk.exported(singleton);
  }

  #copyAsData(object: object, route: Route): boolean {
    const instances = this.#plain.check(object);
    for (const [prototype, objects] of instances ?? []) {
      this.walk.graph.instances.push({ prototype: this.walk.refOf(prototype, route), objects });
    }
    return instances !== undefined;
  }

  #describeHandle(handle: Travelling, { kind, id, payload }: Handle, route: Route): Node {
    const { walk } = this;
    if (openHandles.has(handle))
      throw new Obstacle(`a ${kind} that refers to itself`, "Pass it as an argument instead.");
    openHandles.add(handle);
    try {
      const inner = walk.inner(payload, { ...route, captured: false, isInPerWorker: kind === "perWorker" });
      walk.handles.add(handle);
      walk.include(inner);
      walk.refuseIf(route, () => inner.problems());
      return { kind: "handle", type: kind, id, payload: inner.graph };
    } finally {
      openHandles.delete(handle);
    }
  }

  #describePrototype(prototype: object, route: Route): Node {
    const { classes, exports } = this.walk.knowledge;
    const { of } = classes.provenanceOf(prototype);
    const address = of === "user" ? undefined : exports.known(prototype);
    if (address && of === "node") return this.walk.exported(address);
    const entry = classes.number(prototype);
    if (address) return this.walk.exported(address);
    this.classState.use(entry, route);
    return { kind: "class", id: entry.id, part: "prototype" };
  }

  #describeModule(module: object, route: Route): Node {
    const properties = Object.keys(module).map((key) => ({
      key,
      value: this.walk.refOf(
        readExport(module, key),
        toMember(route, stepText(key), route.reached.member(key)),
      ),
    }));
    return { ...emptyObject(), properties };
  }

  #describeCopy(object: object, route: Route): Node {
    const { walk } = this;
    const shell = shellOf(object);
    const prototype = prototypeOf(object);
    const isBuiltIn = prototype !== null && isCopyablePrototype(prototype) && shell.type !== "error";
    if (prototype && !isBuiltIn && !constructorOf(prototype)) walk.knowledge.classes.number(prototype);
    const isImplied = (key: string | symbol): boolean =>
      shell.type === "array" ? key === "length" : shell.type === "clone" && Object.hasOwn(shell.value, key);
    const keys = ownKeysOf(object).filter((key) => !isImplied(key));
    return {
      kind: "object",
      shell,
      foreign: route.owner !== undefined,
      prototype: isBuiltIn ? undefined : walk.refOf(prototype, route),
      properties: describeProperties(walk, object, keys, route),
      entries: this.#entriesOf(object, route),
    };
  }

  #entriesOf(object: object, route: Route): Ref[] {
    const { walk } = this;
    const inside = toMember(route, stepText(undefined));
    if (types.isSet(object))
      return [...Set.prototype.values.call(object)].map((member) => walk.refOf(member, inside));
    if (!types.isMap(object)) return [];
    return [...Map.prototype.entries.call(object)].flatMap(([key, value]) => [
      walk.refOf(key, inside),
      walk.refOf(value, typeof key === "string" ? toMember(route, `.get(${JSON.stringify(key)})`) : inside),
    ]);
  }

  /** An instance of a package's class answers for all that it holds. */
  #routeInside(instance: object, route: Route): Route {
    const prototype = prototypeOf(instance)!;
    const provenance = this.walk.knowledge.classes.provenanceOf(prototype);
    if (provenance.of !== "package" || route.owner) return route;
    const is = `${withArticle(classNameOf(prototype))} from the package ${provenance.name} with hidden state`;
    return {
      ...route,
      owner: { value: instance, route, refusal: { is, wayOut: BUILD_ON_WORKER }, isInstance: true },
    };
  }
}
