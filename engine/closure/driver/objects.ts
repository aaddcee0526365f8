// Describes an object that is not a function.
import { types } from "node:util";
import { TRAVEL, type Handle, type Refusal, type Travelling } from "../contract";
import { emptyObject, type Node, type Property, type Slot } from "../graph";
import { classNameOf, constructorOf, ownValue, prototypeOf, type AnyFunction } from "../values";
import { isCopyablePrototype, remadeShell, shellOf, withArticle } from "./built-ins";
import { BUILD_ON_WORKER, Obstacle, stepText, toMember, type Trail } from "./trail";
import type { Walk } from "./walk";

/** What the engine calls on an RDD or a partitioner of the user's. */
const CALLED_BY_ENGINE = ["compute", "getPartition", "numPartitions"];

export function describeObject(walk: Walk, object: object, trail: Trail): Node {
  const { classes, exports } = walk.knowledge;
  if (object === globalThis) {
    walk.patches.guardGlobals();
    return walk.exported({ from: "global", module: "", path: [] });
  }
  if (types.isProxy(object) && !isModuleObject(object)) throw new Obstacle("a Proxy");
  if (isModuleObject(object) && !exports.known(object)) return describeModule(walk, object, trail);
  if (classes.find(object) ?? constructorOf(object)) return describePrototype(walk, object, trail);

  const travel = travelOf(object);
  if (travel && "is" in travel) throw new Obstacle(travel.is, travel.wayOut);
  if (travel) return walk.handle(object as Travelling, travel, trail);

  const prototype = prototypeOf(object);
  const isInstance = prototype !== null && !isCopyablePrototype(prototype);
  if (isInstance && !trail.captured) {
    walk.mention(CALLED_BY_ENGINE);
    walk.reach.onPath.add(CALLED_BY_ENGINE);
  }
  if (walk.copyAsData(object, trail)) return { kind: "data", value: object };
  const address = exports.known(object);
  if (address) return walk.exported(address);

  const remade = remadeShell(object);
  if (remade) return { ...emptyObject(), shell: remade };
  const obstacle = isInstance ? classes.obstacleFor(prototype) : undefined;
  if (!obstacle) return describeCopy(walk, object, isInstance ? ownedBy(walk, prototype, trail) : trail);
  const singleton = exports.findInNode(object);
  if (!singleton) throw obstacle;
  return walk.exported(singleton);
}

export function travelOf(object: object): Handle | Refusal | undefined {
  return !types.isProxy(object) && TRAVEL in object ? (object as Travelling)[TRAVEL]() : undefined;
}

/** An ES module, or what a compiler or test runner made of one. */
export function isModuleObject(object: object): boolean {
  if (types.isModuleNamespaceObject(object)) return true;
  if (types.isProxy(object) || typeof object === "function") return false;
  return ownValue(object, "__esModule") === true || ownValue(object, Symbol.toStringTag) === "Module";
}

export function describeProperty(walk: Walk, holder: object, key: string | symbol, trail: Trail): Property {
  const descriptor = Object.getOwnPropertyDescriptor(holder, key) as Descriptor;
  const { get, set, enumerable } = descriptor;
  const name = walk.slotOf(key, trail);
  const hidden = enumerable ? {} : ({ hidden: true } as const);
  // V8 gives each error an accessor of its own for its stack.
  if (key === "stack" && types.isNativeError(holder)) return { key, value: String(holder.stack), ...hidden };
  if (get ?? set)
    return { key: name, accessors: [walk.slotOf(get, trail), walk.slotOf(set, trail)], ...hidden };
  if (typeof descriptor.value === "function") walk.holders.set(descriptor.value, holder);
  return { key: name, value: walk.slotOf(descriptor.value, trail), ...hidden };
}

export function describeProperties(
  walk: Walk,
  holder: object,
  keys: (string | symbol)[],
  trail: Trail,
): Property[] {
  const isInstance = ![null, Object.prototype].includes(prototypeOf(holder));
  // We cannot see which members the engine or a package uses, or which elements code picks by number.
  const isGated = (trail.captured === true || isInstance) && !trail.owner && !Array.isArray(holder);
  return keys.map((key) => {
    const gate = isGated && typeof key === "string" ? trail.gate.member(key) : trail.gate;
    return describeProperty(walk, holder, key, toMember(trail, stepText(key), gate));
  });
}

interface Descriptor {
  readonly value?: unknown;
  readonly get?: AnyFunction;
  readonly set?: AnyFunction;
  readonly enumerable: boolean;
}

function describePrototype(walk: Walk, prototype: object, trail: Trail): Node {
  const { classes, exports } = walk.knowledge;
  const { of } = classes.provenanceOf(prototype);
  const address = of === "user" ? undefined : exports.known(prototype);
  if (address && of === "node") return walk.exported(address);
  const entry = classes.number(prototype);
  if (address) return walk.exported(address);
  walk.cells.use(entry, trail);
  return { kind: "class", id: entry.id, part: "prototype" };
}

function describeModule(walk: Walk, module: object, trail: Trail): Node {
  const properties = Object.keys(module).map((key) => ({
    key,
    value: walk.slotOf(readExport(module, key), toMember(trail, stepText(key), trail.gate.member(key))),
  }));
  return { ...emptyObject(), properties };
}

export function readExport(module: object, key: string): unknown {
  try {
    return Reflect.get(module, key);
  } catch {
    // In a cycle of imports, an export may have no value yet.
    return undefined;
  }
}

function describeCopy(walk: Walk, object: object, trail: Trail): Node {
  const shell = shellOf(object);
  const prototype = prototypeOf(object);
  const isBuiltIn = prototype !== null && isCopyablePrototype(prototype) && shell.type !== "error";
  if (prototype && !isBuiltIn && !constructorOf(prototype)) walk.knowledge.classes.number(prototype);
  const isImplied = (key: string | symbol): boolean =>
    shell.type === "array" ? key === "length" : shell.type === "clone" && Object.hasOwn(shell.value, key);
  const keys = Reflect.ownKeys(object).filter((key) => !isImplied(key));
  return {
    kind: "object",
    shell,
    foreign: trail.owner !== undefined,
    prototype: isBuiltIn ? undefined : walk.slotOf(prototype, trail),
    properties: describeProperties(walk, object, keys, trail),
    entries: entriesOf(walk, object, trail),
  };
}

function entriesOf(walk: Walk, object: object, trail: Trail): Slot[] {
  const inside = toMember(trail, stepText(undefined));
  if (types.isSet(object))
    return [...Set.prototype.values.call(object)].map((member) => walk.slotOf(member, inside));
  if (!types.isMap(object)) return [];
  return [...Map.prototype.entries.call(object)].flatMap(([key, value]) => [
    walk.slotOf(key, inside),
    walk.slotOf(value, typeof key === "string" ? toMember(trail, `.get(${JSON.stringify(key)})`) : inside),
  ]);
}

function ownedBy(walk: Walk, prototype: object, trail: Trail): Trail {
  const provenance = walk.knowledge.classes.provenanceOf(prototype);
  if (provenance.of !== "package" || trail.owner) return trail;
  const is = `${withArticle(classNameOf(prototype))} from the package ${provenance.name} with hidden state`;
  return { ...trail, owner: { trail, refusal: { is, wayOut: BUILD_ON_WORKER }, isInstance: true } };
}
