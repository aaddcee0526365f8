// This file knows the built-in kinds of object: which can be copied, and what to call those that cannot.
import { types } from "node:util";
import { PermanentError } from "../../support/errors";
import { TRAVEL, type Handle, type Refusal, type Travelling } from "../contract";
import type { Shell } from "../graph";
import {
  classNameOf,
  constructorOf,
  dropHeldBytes,
  isNative,
  nameOf,
  ownValue,
  prototypeChain,
  prototypeOf,
} from "../values";
import { Obstacle } from "./refuse";

/** Classes whose instances, and those of their subclasses, keep nothing that we cannot copy. */
export const COPYABLE_CLASSES = [
  ...["Object", "Array", "Map", "Set", "Date", "RegExp", "Number", "String", "Boolean", "BigInt"],
  ...["", "Type", "Range", "Syntax", "Reference", "URI", "Eval", "Aggregate"].map((kind) => `${kind}Error`),
  ...["Int8", "Int16", "Int32", "Uint8", "Uint8Clamped", "Uint16", "Uint32"].map((kind) => `${kind}Array`),
  ...["Float32Array", "Float64Array", "BigInt64Array", "BigUint64Array", "ArrayBuffer", "DataView"],
];

/** Also true for another realm's, such as that of a test runner's sandbox. */
export function isCopyablePrototype(prototype: object): boolean {
  const constructor = constructorOf(prototype);
  return constructor !== undefined && COPYABLE_CLASSES.includes(nameOf(constructor)) && isNative(constructor);
}

/** Whether this is `Object.prototype`, of any realm. */
export function isRootPrototype(prototype: object): boolean {
  return (
    prototype === Object.prototype || (prototypeOf(prototype) === null && isCopyablePrototype(prototype))
  );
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

export function readExport(module: object, key: string): unknown {
  try {
    return Reflect.get(module, key);
  } catch {
    // In a cycle of imports, an export may have no value yet.
    return undefined;
  }
}

/** For the few of Node's classes that can be copied from what they show. */
export function shellOfNodeObject(object: object): Shell | undefined {
  const prototype = prototypeOf(object);
  if (prototype === Buffer.prototype) return { type: "buffer", bytes: Uint8Array.from(object as Buffer) };
  if (prototype === URL.prototype) return { type: "url", text: (object as URL).href };
  if (object instanceof URLSearchParams) return { type: "searchParams", text: object.toString() };
  if (prototype === TextEncoder.prototype) return { type: "encoder" };
  if (prototype !== TextDecoder.prototype) return undefined;
  // An obstacle might pass unnoticed, and the bytes are gone.
  if (dropHeldBytes(object as TextDecoder))
    throw new PermanentError(
      "A captured `TextDecoder` is in the middle of a stream, and the bytes that it holds cannot be sent to a worker. " +
        "Give the function a decoder of its own.",
    );
  const { encoding, fatal, ignoreBOM } = object as TextDecoder;
  return { type: "decoder", encoding, fatal, ignoreBOM };
}

export function shellOf(object: object): Shell {
  if (Array.isArray(object)) return { type: "array", length: object.length };
  if (types.isMap(object)) return { type: "map" };
  if (types.isSet(object)) return { type: "set" };
  if (types.isNativeError(object)) return { type: "error" };
  if (isShared(object)) throw new Obstacle("shared memory", "Copy it into an ordinary typed array.");
  return isClonedWhole(object) ? { type: "clone", value: structuredClone(object) } : { type: "object" };
}

export function isClonedWhole(object: object): boolean {
  return (
    types.isDate(object) ||
    types.isRegExp(object) ||
    ArrayBuffer.isView(object) ||
    types.isArrayBuffer(object) ||
    (types.isBoxedPrimitive(object) && !types.isSymbolObject(object))
  );
}

export function isShared(object: object): boolean {
  return types.isSharedArrayBuffer(ArrayBuffer.isView(object) ? object.buffer : object);
}

/** What to say of an instance of a class that keeps its state inside Node or V8. */
export function nativeObstacle(prototype: object): Obstacle {
  const names = prototypeChain(prototype).map(classNameOf);
  if (names.includes("Promise")) return new Obstacle("a promise", "Await it first, and use its result.");
  if (names.includes("Socket")) return new Obstacle("a socket");
  if (names.includes("Stream")) return new Obstacle("a stream");
  if (Symbol.iterator in prototype && "next" in prototype) {
    return new Obstacle("an iterator", "Collect it into an array first.");
  }
  return new Obstacle(`${withArticle(names[0]!)} with hidden state`);
}

export function withArticle(name: string): string {
  // A minified name tells the user nothing.
  if (/^[a-z_$]\w?$/.test(name)) return "an object";
  return `${/^([AEIO]|U[a-z])/.test(name) ? "an" : "a"} ${name}`;
}
