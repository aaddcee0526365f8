// This file numbers classes on the driver, and knows whose instances are no more than their fields.
import { types } from "node:util";
import { LOADERS, type Address } from "../graph";
import { syntaxOf, type FunctionSyntax } from "../syntax/function";
import {
  classNameOf,
  constructorOf,
  isNative,
  isObject,
  methodsOf,
  nameOf,
  ownValue,
  prototypeOf,
  remember,
  sourceOf,
  type AnyFunction,
} from "../values";
import { isCopyablePrototype, isRootPrototype, nativeObstacle, withArticle } from "./built-ins";
import { isUsersGlobal, type Exports } from "./exports";
import { inspect } from "../inspector";
import { provenanceOf, type Provenance } from "./provenance";
import { findBinding } from "./scopes";
import { Obstacle } from "./refuse";

export interface NumberedClass {
  /** Set once the driver has encoded an instance, or one of a subclass, as a record. */
  isOfRecords?: true;
  readonly id: number;
  readonly name: string;
  readonly prototype: object;
  /** For a class that workers have their own copy of. */
  readonly address: Address | undefined;
  /** For a class of the user's that has a constructor. */
  readonly code: ClassCode | undefined;
}

export interface ClassCode {
  readonly fn: AnyFunction;
  readonly syntax: FunctionSyntax;
  /** Its free variables, without the globals that every worker has. */
  readonly variables: readonly string[];
}

export class Classes {
  readonly all: NumberedClass[] = [];
  readonly #byPrototype = new Map<object, NumberedClass>();
  readonly #obstacles = new WeakMap<object, Obstacle | null>();

  constructor(private readonly exports: Exports) {}

  find(prototype: unknown): NumberedClass | undefined {
    return this.#byPrototype.get(prototype as object);
  }

  /** Throws an `Obstacle` if a worker could not have the class. */
  number(prototype: object): NumberedClass {
    return remember(this.#byPrototype, prototype, () => {
      const provenance = this.provenanceOf(prototype);
      const address = provenance.of === "user" ? undefined : this.exports.known(prototype);
      if (provenance.of !== "user" && !address) throw unexported(prototype, provenance);
      const parent = prototypeOf(prototype);
      if (!address && parent && !isCopyablePrototype(parent)) this.number(parent);
      const fn = address ? undefined : constructorOf(prototype);
      const code = fn && codeOf(fn);
      const entry = { id: this.all.length, name: classNameOf(prototype), prototype, address, code };
      this.all.push(entry);
      return entry;
    });
  }

  /** So that a package's instances, such as decimals, can be records. */
  numberIfExported(value: unknown): void {
    if (typeof value !== "function" || !this.exports.known(value) || !isConstructor(value)) return;
    const prototype = ownValue(value, "prototype") as object;
    if (this.exports.known(prototype) && this.provenanceOf(prototype).of === "package")
      this.number(prototype);
  }

  /** Whether this is a class of the user's whose instances are only their fields. If so, it is numbered. */
  isOrdinary(prototype: object): boolean {
    for (let link: object | null = prototype; !link || !isRootPrototype(link); link = prototypeOf(link)) {
      if (!link || types.isProxy(link) || isCopyablePrototype(link)) return false;
      if (prototype === prototypeOf(process.env) || this.provenanceOf(link).of !== "user") return false;
    }
    return !this.obstacleFor(prototype) && this.number(prototype) !== undefined;
  }

  /** Why an instance is more than its fields, or than the built-in object that its class extends. */
  obstacleFor(prototype: object): Obstacle | undefined {
    return remember(this.#obstacles, prototype, () => this.#findObstacle(prototype) ?? null) ?? undefined;
  }

  /** A prototype belongs to whoever wrote its constructor or, without one, its first method. */
  provenanceOf(prototype: object): Provenance {
    const fn = constructorOf(prototype) ?? methodsOf(prototype)[0];
    return fn ? provenanceOf(fn, this.exports) : { of: "user" };
  }

  #findObstacle(prototype: object): Obstacle | undefined {
    for (let link: object | null = prototype; link && !isCopyablePrototype(link); link = prototypeOf(link)) {
      if (types.isProxy(link)) return new Obstacle("an object that inherits from a Proxy");
      const provenance = this.provenanceOf(link);
      if (provenance.of === "node") return nativeObstacle(prototype);
      if (provenance.of === "engine" && this.exports.known(link)) return undefined;
      if (provenance.of !== "user" && !this.exports.known(link)) return unexported(prototype, provenance);
      const constructor = constructorOf(link);
      if (constructor && isClassSyntax(constructor) && syntaxOf(sourceOf(constructor)).hasPrivateMembers) {
        const is = `${withArticle(classNameOf(prototype))} with #private members`;
        return provenance.of === "user" ? new Obstacle(is, WITHOUT_PRIVATE) : new Obstacle(is);
      }
    }
    return undefined;
  }
}

const WITHOUT_PRIVATE =
  "Use ordinary fields (TypeScript's `private` is fine), or move the code that creates it into `perWorker(() => …)`.";

/** Whether a function makes instances: it is a class, or a constructor in the style from before classes. */
export function isConstructor(fn: AnyFunction): boolean {
  if (isClassSyntax(fn)) return true;
  const prototype = ownValue(fn, "prototype");
  if (!isObject(prototype) || isNative(fn) || types.isGeneratorFunction(fn)) return false;
  return (
    Reflect.ownKeys(prototype).some((key) => key !== "constructor") ||
    !isRootPrototype(prototypeOf(prototype) ?? prototype) ||
    (/^[A-Z]/.test(nameOf(fn)) && /\bthis\b/.test(sourceOf(fn)))
  );
}

function isClassSyntax(fn: AnyFunction): boolean {
  return /^class\b/.test(sourceOf(fn)) && Object.hasOwn(fn, "prototype");
}

function codeOf(fn: AnyFunction): ClassCode {
  const syntax = syntaxOf(sourceOf(fn));
  const { scopes } = inspect(fn);
  const variables = [...syntax.variables.keys()].filter(
    (name) => findBinding(scopes, name) ?? (isUsersGlobal(name) || LOADERS.has(name)),
  );
  return { fn, syntax, variables };
}

function unexported(prototype: object, provenance: Provenance): Obstacle {
  if (provenance.of === "node") return nativeObstacle(prototype);
  const source = provenance.of === "package" ? `the package ${provenance.name}` : "Stagelight";
  return new Obstacle(`${withArticle(classNameOf(prototype))} from the insides of ${source}`);
}
