// The driver's classes on a worker. Each is defined once, and takes its state from the task's snapshots.
import { PermanentError } from "../../errors";
import type { ClassTable } from "../../records/classes";
import { PARENT, type Cell, type ClassDefinition } from "../graph";
import { classNameOf, constructorOf, ownValue, type AnyFunction } from "../values";
import type { Builder } from "./build";
import { compile, type Accessors } from "./compile";
import type { Ledger, Watched } from "./watch";

interface DefinedClass {
  readonly constructor: AnyFunction | undefined;
  readonly prototype: object;
  readonly accessors: Accessors;
}

/** What a cell was last set to. */
interface Held {
  readonly digest: string;
  readonly value: unknown;
  readonly read: () => unknown;
}

export class WorkerClasses implements ClassTable {
  readonly #definitions: ClassDefinition[] = [];
  readonly #defined: DefinedClass[] = [];
  readonly #ids = new Map<object, number>();
  readonly #held = new Map<string, Held>();
  /** The cells that the snapshots of the coming task have set, and whether any of them needs the cell. */
  readonly #claims = new Map<string, boolean>();

  constructor(
    private readonly ledger: Ledger,
    private readonly buildHead: (definition: ClassDefinition) => unknown[],
  ) {}

  idOf(prototype: object): number {
    const id = this.#ids.get(prototype);
    if (id !== undefined) return id;
    const refusal =
      this.#definitions[this.#defined.findIndex((known) => known.prototype === prototype)]?.refusal;
    throw new PermanentError(
      refusal ??
        `A record holds an instance of ${classNameOf(prototype)}, which the driver does not know as a class that can be ` +
          "copied. If the class is yours, declare it outside the function; otherwise turn the instance into plain data.",
    );
  }

  prototypeOf(id: number): object {
    return this.get(id).prototype;
  }

  declare(definitions: readonly ClassDefinition[]): void {
    const first = this.#definitions.length;
    this.#definitions.push(...definitions);
    definitions.forEach(({ refusal }, index) => {
      const { prototype } = this.get(first + index);
      if (!refusal) this.#ids.set(prototype, first + index);
    });
  }

  get(id: number): DefinedClass {
    return (this.#defined[id] ??= this.#define(this.#definitions[id]!));
  }

  /** The cells of a graph that must be set. Where an earlier snapshot of the task has an equal value, that one stays. */
  select(builder: Builder): Cell[] {
    return builder.graph.cells.filter((cell) => {
      const key = keyOf(cell);
      const held = this.#held.get(key);
      if (builder.purpose === "fallback") return !held;
      const claim = this.#claims.get(key);
      this.#claims.set(key, claim === true || cell.needed);
      if (!held || claim === undefined || cell.memo) return true;
      if (held.digest !== cell.digest) return cell.needed || !claim;
      builder.alias(cell.property.value, held.value);
      return false;
    });
  }

  assign(cell: Cell, key: PropertyKey, descriptor: PropertyDescriptor): void {
    const { constructor, prototype, accessors } = this.get(cell.classId);
    const holder = cell.place === "static" ? constructor! : prototype;
    const [read, write] =
      cell.place === "variable"
        ? accessors.get(cell.name)!
        : [() => ownValue(holder, key), () => Object.defineProperty(holder, key, descriptor)];
    const value: unknown = descriptor.value;
    write(value);
    if (cell.memo) this.ledger.ignore(value);
    this.#held.set(keyOf(cell), { digest: cell.digest, value, read });
  }

  /** What a task must not change. A later snapshot may set a cell again, which is no change by a task. */
  watch(cells: readonly Cell[]): Watched[] {
    return cells
      .filter(({ memo, name }) => !memo && !this.ledger.memoFields.has(name))
      .flatMap((cell) => {
        const held = (): Held => this.#held.get(keyOf(cell))!;
        const { value } = held();
        const name = this.#nameOf(cell);
        return [
          { name, read: () => value },
          { name, read: () => Object.is(held().read(), held().value) },
        ];
      });
  }

  /** Called after a task, for the cells that one of its snapshots needed. */
  assertAgreed(cells: readonly Cell[]): void {
    this.#claims.clear();
    const overwritten = cells.find((cell) => this.#held.get(keyOf(cell))?.digest !== cell.digest);
    if (!overwritten) return;
    throw new PermanentError(
      `\`${this.#nameOf(overwritten)}\` changed between two transformations that run together, but the class ` +
        `${this.#definitions[overwritten.classId]!.name} can see only one value of it at a time. ` +
        "Pass the value to the class as an argument instead.",
    );
  }

  #nameOf({ classId, place, name }: Cell): string {
    return place === "variable" && !name.startsWith("#")
      ? name
      : `${this.#definitions[classId]!.name}.${name}`;
  }

  #define(definition: ClassDefinition): DefinedClass {
    const { code, name, variables, early, imported } = definition;
    const [first, parent, ...earlyValues] = this.buildHead(definition);
    if (!code) {
      const prototype = (imported ? first : Object.create(first as object | null)) as object;
      return { constructor: constructorOf(prototype), prototype, accessors: new Map() };
    }
    const values = new Map(variables.map((variable) => [variable, earlyValues[early.indexOf(variable)]]));
    const { fn, accessors } = compile({
      code,
      name,
      values: values.set(PARENT, parent ?? null),
      exposed: variables,
    });
    const prototype = ownValue(fn, "prototype") as object;
    // A constructor in the style from before classes has no `extends` to do this.
    Object.setPrototypeOf(prototype, first as object | null);
    if (parent) Object.setPrototypeOf(fn, parent);
    return { constructor: fn, prototype, accessors };
  }
}

function keyOf({ classId, place, name }: Cell): string {
  return `${classId} ${place} ${name}`;
}
