// A worker defines a class once, but what the class has captured may change on the driver. So each snapshot
// carries the state of every class that its code may call on: by name, or through an instance among the records.
import { SPARE, type Cell, type Property } from "../graph";
import { ANY_MEMBER, type Part } from "../syntax/function";
import { addedKeys, isNative, ownValue, prototypeOf, remember, sourceOf } from "../values";
import type { ClassCode, NumberedClass } from "./classes";
import { inspect } from "./inspector";
import { describeProperty } from "./objects";
import { Gate } from "./reach";
import { stepText, toMember, type Trail } from "./trail";
import type { Closure } from "./variables";
import type { Walk } from "./walk";

/** Every function counts as naming `next`, and so any member with a computed name, such as `Symbol.iterator`. */
const ITERATES = "next";

/** What the snapshot's code surely does with a class. */
interface Gates {
  /** It has the class or one of its instances. */
  readonly used: Gate;
  readonly constructed: Gate;
}

type Key = string | symbol;

export class Cells {
  readonly #gates = new Map<NumberedClass, Gates>();
  readonly #copied = new Set<NumberedClass>();
  /** The variables that no code seems to need so far. */
  readonly #spares = new Set<() => void>();

  constructor(private readonly walk: Walk) {}

  /** The snapshot refers to the class. */
  use(entry: NumberedClass, trail: Trail, part?: "constructor"): void {
    const { used, constructed } = this.#gatesOf(entry);
    trail.gate.whenOpen(() => {
      used.open();
      if (part) constructed.open();
    });
    if (part) this.walk.mention([part]);
    this.#copy(entry);
  }

  /** Any class numbered so far may have instances among the records, so its members' names give it away. */
  watchNames(): void {
    const { reach, knowledge } = this.walk;
    for (const entry of knowledge.classes.all.filter(({ address }) => !address)) {
      const copy = (): void => reach.schedule(() => this.#copy(entry));
      const keys = [
        ...undeclaredKeys(entry),
        ...staticKeys(entry),
        ...(entry.code?.syntax.privateStatics ?? []),
      ];
      for (const key of keys) this.#gateFor(key).whenOpen(copy);
      for (const part of entry.code?.syntax.parts ?? []) {
        this.#gateFor(part.name).whenOpen(() => {
          reach.mentioned.add(part.mentions);
          if (entry.code!.variables.some((name) => part.variables.has(name))) copy();
        });
      }
    }
  }

  /** A package may call a method that no code of the user's names, so the other variables come along if they can. */
  copySpares(): void {
    for (const copy of this.#spares) copy();
  }

  get hasSpares(): boolean {
    return this.#spares.size > 0;
  }

  #gateFor(member: Key | undefined): Gate {
    const { reach } = this.walk;
    const name = typeof member === "string" ? member : ITERATES;
    return reach.anyOf([reach.mentioned.gateOf(name), reach.mentioned.gateOf(ANY_MEMBER)]);
  }

  #gatesOf(entry: NumberedClass): Gates {
    const { reach } = this.walk;
    return remember(this.#gates, entry, () => ({ used: new Gate(reach), constructed: new Gate(reach) }));
  }

  #copy(entry: NumberedClass): void {
    const { walk } = this;
    if (this.#copied.has(entry) || !walk.carriesClassState) return;
    this.#copied.add(entry);
    const { used, constructed } = this.#gatesOf(entry);
    const trail: Trail = { gate: used, path: entry.name, captured: true };
    const parent = walk.knowledge.classes.find(prototypeOf(entry.prototype));
    if (parent && !parent.address) {
      this.use(parent, trail);
      constructed.whenOpen(() => this.#gatesOf(parent).constructed.open());
    }
    for (const key of undeclaredKeys(entry))
      this.#copyMember(entry, "prototype", entry.prototype, key, trail);
    if (!entry.code) return;
    for (const key of staticKeys(entry)) this.#copyMember(entry, "static", entry.code.fn, key, trail);
    this.#copyVariables(entry, entry.code, trail);
  }

  #copyMember(entry: NumberedClass, place: Cell["place"], holder: object, key: Key, from: Trail): void {
    const property = describeProperty(this.walk, holder, key, toClassMember(from, key));
    const content = Object.values(Object.getOwnPropertyDescriptor(holder, key)!);
    const cell = { classId: entry.id, place, name: String(key), property, memo: isMemoField(entry, key) };
    this.#add(cell, content, this.#gateFor(key));
  }

  #copyVariables(entry: NumberedClass, { fn, syntax, variables }: ClassCode, from: Trail): void {
    const { walk } = this;
    const internals = variables.length + syntax.privateStatics.length > 0 ? inspect(fn) : undefined;
    const closure: Closure = { fn, syntax, scopes: internals?.scopes ?? [] };
    const cellFor = (name: string, value: Property["value"], memo: boolean): NewCell => ({
      classId: entry.id,
      place: "variable",
      name,
      property: { key: name, value },
      memo,
    });
    const trailOf = ({ name }: Part): Trail =>
      name === "constructor"
        ? { ...from, gate: this.#gatesOf(entry).constructed }
        : toClassMember(from, name);
    const trails = new Map(syntax.parts.map((part) => [part, trailOf(part)]));
    for (const [part, trail] of trails) walk.variables.check(closure, part, trail);

    for (const name of variables) {
      const users = syntax.parts.filter((part) => part.variables.has(name));
      const needed = walk.reach.anyOf(users.map((part) => this.#gateFor(part.name)));
      const trail = { ...from, gate: walk.reach.anyOf(users.map((part) => trails.get(part)!.gate)) };
      const copy = (): void => {
        if (!this.#spares.delete(copy)) return;
        const { value, memo } = walk.variables.bind(closure, name, trail)!;
        this.#add(cellFor(name, value, memo), walk.variables.contentOf(closure, name), needed);
      };
      this.#spares.add(copy);
      needed.whenOpen(copy);
    }
    for (const name of syntax.privateStatics) {
      const value = internals!.privateFields.get(name);
      const slot = walk.slotOf(value, toClassMember(from, name));
      this.#add(cellFor(name, slot, isMemoField(entry, name)), [value], this.#gateFor(name));
    }
  }

  #add(description: NewCell, content: unknown[], needed: Gate): void {
    const { walk } = this;
    const isSpare = walk.isCopyingSpares;
    const digest = isSpare || description.memo ? SPARE : walk.digestOf(content);
    const cell: Cell = { ...description, digest, needed: false };
    if (!isSpare) needed.whenOpen(() => (cell.needed = true));
    walk.graph.cells.push(cell);
  }
}

type NewCell = Omit<Cell, "digest" | "needed">;

function toClassMember(trail: Trail, key: Key | undefined): Trail {
  return toMember(trail, stepText(key), trail.gate.member(typeof key === "string" ? key : ANY_MEMBER));
}

/** The members of a prototype that compiling its class would not put there. */
function undeclaredKeys(entry: NumberedClass): Key[] {
  return Reflect.ownKeys(entry.prototype).filter(
    (key) => !(key === "constructor" && entry.code) && !isDeclared(entry, entry.prototype, key),
  );
}

function staticKeys(entry: NumberedClass): Key[] {
  const fn = entry.code?.fn;
  return fn ? addedKeys(fn).filter((key) => !isDeclared(entry, fn, key)) : [];
}

/** Not so for a field, or for a method that a decorator or an assignment has replaced. */
function isDeclared({ code }: NumberedClass, holder: object, key: Key): boolean {
  const descriptor = Object.getOwnPropertyDescriptor(holder, key)!;
  const method: unknown = ownValue(descriptor, "get") ?? ownValue(descriptor, "set") ?? descriptor.value;
  if (!code || descriptor.enumerable || typeof method !== "function" || isNative(method)) return false;
  return code.syntax.methods.has(sourceOf(method));
}

function isMemoField({ code }: NumberedClass, key: Key): boolean {
  return code?.syntax.parts.some(({ writes }) => writes.some(({ memo }) => memo?.at(-1) === key)) ?? false;
}
