// A worker defines a class once, but what the class has captured may change on the driver. So each snapshot
// carries the state of every class that its code may call on: by name, or through an instance among the records.
import type { Cell, Property } from "../graph";
import type { Part } from "../syntax/function";
import { addedKeys, isNative, ownValue, remember, sourceOf } from "../values";
import type { ClassCode, NumberedClass } from "./classes";
import { inspect } from "./inspector";
import { describeProperty } from "./objects";
import { Gate } from "./reach";
import { stepText, toMember, type Trail } from "./trail";
import type { Closure } from "./variables";
import type { Walk } from "./walk";

interface Gates {
  /** Opens when reachable code has the class or one of its instances. */
  readonly used: Gate;
  readonly constructed: Gate;
}

export class Cells {
  readonly #gates = new Map<NumberedClass, Gates>();
  readonly #copied = new Set<NumberedClass>();

  constructor(private readonly walk: Walk) {}

  /** The snapshot refers to the class. */
  use(entry: NumberedClass, trail: Trail, part?: "constructor"): void {
    const { used, constructed } = this.#gatesOf(entry);
    trail.gate.whenOpen(() => {
      used.open();
      if (part) constructed.open();
    });
    this.#copy(entry, trail.guessed);
  }

  /** Any class numbered so far may have instances among the records, so its members' names give it away. */
  watchNames(): void {
    const { reach, knowledge } = this.walk;
    for (const entry of knowledge.classes.all) {
      if (entry.address) continue;
      const copy = (): void => reach.schedule(() => this.#copy(entry, true));
      for (const key of undeclaredKeys(entry)) if (typeof key === "string") reach.gateOf(key).whenOpen(copy);
      const statics = entry.code
        ? addedKeys(entry.code.fn).filter((key) => !isDeclared(entry, entry.code!.fn, key))
        : [];
      for (const part of entry.code?.syntax.parts ?? []) {
        if (part.name === "constructor" || entry.code?.syntax.form !== "class") continue;
        const hasState =
          entry.code.variables.some((name) => part.variables.has(name)) ||
          [...statics, ...entry.code.syntax.privateStatics].some((key) => part.mentions.has(String(key)));
        // Computed names are mostly well-known symbols, and code that iterates at all may use them.
        reach.gateOf(part.name ?? "next").whenOpen(() => {
          reach.mention(part.mentions);
          if (hasState) copy();
        });
      }
    }
  }

  #gatesOf(entry: NumberedClass): Gates {
    const { reach } = this.walk;
    return remember(this.#gates, entry, () => ({ used: new Gate(reach), constructed: new Gate(reach) }));
  }

  #copy(entry: NumberedClass, guessed = false): void {
    const { walk } = this;
    if (this.#copied.has(entry) || !walk.carriesClassState) return;
    this.#copied.add(entry);
    const { used, constructed } = this.#gatesOf(entry);
    if (guessed) used.open();
    const trail: Trail = { gate: used, path: entry.name, captured: true, guessed };
    const parent = walk.knowledge.classes.find(Object.getPrototypeOf(entry.prototype));
    if (parent && !parent.address) {
      this.use(parent, trail);
      this.use(parent, { ...trail, gate: constructed }, "constructor");
    }
    for (const key of undeclaredKeys(entry))
      this.#copyMember(entry, "prototype", entry.prototype, key, trail);
    if (!entry.code) return;
    const { fn } = entry.code;
    for (const key of addedKeys(fn))
      if (!isDeclared(entry, fn, key)) this.#copyMember(entry, "static", fn, key, trail);
    this.#copyVariables(entry, entry.code, trail);
  }

  #copyMember(
    entry: NumberedClass,
    place: Cell["place"],
    holder: object,
    key: string | symbol,
    from: Trail,
  ): void {
    const trail = toMember(from, stepText(key), typeof key === "string" ? from.gate.member(key) : from.gate);
    const property = describeProperty(this.walk, holder, key, trail);
    const content = Object.values(Object.getOwnPropertyDescriptor(holder, key)!);
    this.#add(entry, place, String(key), property, content, isMemoField(entry, key), trail);
  }

  #copyVariables(entry: NumberedClass, { fn, syntax, variables }: ClassCode, from: Trail): void {
    const { walk } = this;
    const needsInspector = variables.length > 0 || syntax.privateStatics.length > 0;
    const internals = needsInspector ? inspect(fn) : undefined;
    const closure: Closure = { fn, syntax, scopes: internals?.scopes ?? [] };
    const trailOf = ({ name }: Part): Trail => {
      const isConstructor = name === "constructor" || syntax.form !== "class";
      if (isConstructor) return { ...from, gate: this.#gatesOf(entry).constructed };
      return name === undefined ? from : toMember(from, stepText(name), from.gate.member(name));
    };
    const trails = new Map(syntax.parts.map((part) => [part, trailOf(part)]));
    for (const [part, trail] of trails) walk.variables.check(closure, part, trail);

    for (const name of variables) {
      const users = [...trails].filter(([part]) => part.variables.has(name)).map(([, trail]) => trail);
      const gate = new Gate(walk.reach);
      for (const user of users) user.gate.whenOpen(() => gate.open());
      const trail = { ...from, gate };
      const { value, memo } = walk.variables.bind(closure, name, trail)!;
      const content = walk.variables.contentOf(closure, name);
      this.#add(entry, "variable", name, { key: name, value }, content, memo, trail);
    }
    for (const name of syntax.privateStatics) {
      const trail = toMember(from, stepText(name), from.gate.member(name));
      const value = internals!.privateFields.get(name);
      const property = { key: name, value: walk.slotOf(value, trail) };
      this.#add(entry, "variable", name, property, [value], isMemoField(entry, name), trail);
    }
  }

  #add(
    entry: NumberedClass,
    place: Cell["place"],
    name: string,
    property: Property,
    content: unknown[],
    memo: boolean,
    trail: Trail,
  ): void {
    const digest = memo ? "" : this.walk.digestOf(content);
    const cell: Cell = { classId: entry.id, place, name, property, digest, memo, needed: false };
    trail.gate.whenOpen(() => (cell.needed = true));
    this.walk.graph.cells.push(cell);
  }
}

/** The members of a prototype that compiling its class would not put there. */
function undeclaredKeys(entry: NumberedClass): (string | symbol)[] {
  return Reflect.ownKeys(entry.prototype).filter(
    (key) => !(key === "constructor" && entry.code) && !isDeclared(entry, entry.prototype, key),
  );
}

/** Not so for a field, or for a method that a decorator or an assignment has replaced. */
function isDeclared({ code }: NumberedClass, holder: object, key: string | symbol): boolean {
  const descriptor = Object.getOwnPropertyDescriptor(holder, key)!;
  const method: unknown = ownValue(descriptor, "get") ?? ownValue(descriptor, "set") ?? descriptor.value;
  if (!code || descriptor.enumerable || typeof method !== "function" || isNative(method)) return false;
  return code.syntax.methods.has(sourceOf(method));
}

function isMemoField({ code }: NumberedClass, key: string | symbol): boolean {
  return code?.syntax.parts.some(({ writes }) => writes.some(({ memo }) => memo?.at(-1) === key)) ?? false;
}
