// A worker defines a class once, but what the class has captured may change on the driver. So each snapshot
// carries the state of every class that its code may call on: by name, or through an instance among the records.
import { NOT_COMPARED, type ClassBinding, type Property } from "../../graph";
import { ANY_MEMBER, type Part } from "../../syntax/function";
import { fillsMemo } from "../../monitor/monitor";
import { addedKeys, isNative, ownValue, prototypeOf, remember, sourceOf } from "../../values";
import type { ClassCode, NumberedClass } from "../classes";
import { inspect } from "../../inspector";
import { describeProperty } from "./properties";
import { Condition } from "../reachability";
import { stepText, toMember, type Route } from "../route";
import type { Closure } from "./shared-variables";
import type { Variables } from "./variables";
import type { Walk } from "../walk";

/** Every function counts as naming `next`, and so any member with a computed name, such as `Symbol.iterator`. */
const ITERATES = "next";

/** What the snapshot's code surely does with a class. */
interface Conditions {
  /** It has the class or one of its instances. */
  readonly used: Condition;
  readonly constructed: Condition;
}

type Key = string | symbol;

export class ClassState {
  readonly #conditions = new Map<NumberedClass, Conditions>();
  readonly #copied = new Set<NumberedClass>();
  /** How to copy each variable that no code seems to need so far. */
  readonly #unused = new Set<() => void>();

  constructor(
    private readonly walk: Walk,
    private readonly variables: Variables,
  ) {}

  /** The snapshot refers to the class. */
  use(entry: NumberedClass, route: Route, part?: "constructor"): void {
    const { used, constructed } = this.#conditionsOf(entry);
    route.reached.whenMet(() => {
      used.meet();
      this.#noteMemo(entry);
      if (part) constructed.meet();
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
      for (const key of keys) this.#whenNamed(key).whenMet(copy);
      for (const part of entry.code?.syntax.parts ?? []) {
        this.#whenNamed(part.name).whenMet(() => {
          reach.mentioned.add(part.mentions);
          if (entry.isOfRecords) this.#noteMemo(entry);
          if (entry.code!.variables.some((name) => part.variables.has(name))) copy();
        });
      }
    }
  }

  /**
   * A package may call a method that no code of the user's names, so the other variables come along if they can.
   * Says whether there were any.
   */
  copyUnusedVariables(): boolean {
    const hasAny = this.#unused.size > 0;
    for (const copy of this.#unused) copy();
    return hasAny;
  }

  #noteMemo({ code }: NumberedClass): void {
    if (code) this.walk.usesMemoOfClass ||= fillsMemo(sourceOf(code.fn));
  }

  #whenNamed(member: Key | undefined): Condition {
    const { reach } = this.walk;
    const name = typeof member === "string" ? member : ITERATES;
    return reach.anyOf([reach.mentioned.conditionFor(name), reach.mentioned.conditionFor(ANY_MEMBER)]);
  }

  #conditionsOf(entry: NumberedClass): Conditions {
    const { reach } = this.walk;
    return remember(this.#conditions, entry, () => ({
      used: new Condition(reach),
      constructed: new Condition(reach),
    }));
  }

  #copy(entry: NumberedClass): void {
    const { walk } = this;
    if (this.#copied.has(entry) || walk.options.isContentOnly) return;
    this.#copied.add(entry);
    const { used, constructed } = this.#conditionsOf(entry);
    const route: Route = { reached: used, path: entry.name, captured: true };
    const parent = walk.knowledge.classes.find(prototypeOf(entry.prototype));
    if (parent && !parent.address) {
      this.use(parent, route);
      constructed.whenMet(() => this.#conditionsOf(parent).constructed.meet());
    }
    for (const key of undeclaredKeys(entry))
      this.#copyMember(entry, "prototype", entry.prototype, key, route);
    if (!entry.code) return;
    for (const key of staticKeys(entry)) this.#copyMember(entry, "static", entry.code.fn, key, route);
    this.#copyVariables(entry, entry.code, route);
  }

  #copyMember(
    entry: NumberedClass,
    place: ClassBinding["place"],
    holder: object,
    key: Key,
    from: Route,
  ): void {
    const property = describeProperty(this.walk, holder, key, toClassMember(from, key));
    const content = Object.values(Object.getOwnPropertyDescriptor(holder, key)!);
    const binding = { classId: entry.id, place, name: String(key), property, memo: isMemoField(entry, key) };
    this.#add(binding, content, this.#whenNamed(key));
  }

  #copyVariables(entry: NumberedClass, { fn, syntax, variables }: ClassCode, from: Route): void {
    const { walk } = this;
    const internals = variables.length + syntax.privateStatics.length > 0 ? inspect(fn) : undefined;
    const closure: Closure = { fn, syntax, scopes: internals?.scopes ?? [] };
    const bindingFor = (name: string, value: Property["value"], memo: boolean): NewBinding => ({
      classId: entry.id,
      place: "variable",
      name,
      property: { key: name, value },
      memo,
    });
    const routeOf = ({ name }: Part): Route =>
      name === "constructor"
        ? { ...from, reached: this.#conditionsOf(entry).constructed }
        : toClassMember(from, name);
    const routes = new Map(syntax.parts.map((part) => [part, routeOf(part)]));
    for (const [part, route] of routes) this.variables.check(closure, part, route);

    for (const name of variables) {
      const users = syntax.parts.filter((part) => part.variables.has(name));
      const needed = walk.reach.anyOf(users.map((part) => this.#whenNamed(part.name)));
      const route = { ...from, reached: walk.reach.anyOf(users.map((part) => routes.get(part)!.reached)) };
      const copy = (): void => {
        if (!this.#unused.delete(copy)) return;
        const { value, memo } = this.variables.bind(closure, name, route)!;
        this.#add(bindingFor(name, value, memo), this.variables.contentOf(closure, name), needed);
      };
      this.#unused.add(copy);
      needed.whenMet(copy);
    }
    for (const name of syntax.privateStatics) {
      const value = internals!.privateFields[name];
      const ref = walk.refOf(value, toClassMember(from, name));
      this.#add(bindingFor(name, ref, isMemoField(entry, name)), [value], this.#whenNamed(name));
    }
  }

  #add(description: NewBinding, content: unknown[], needed: Condition): void {
    const { walk } = this;
    const isSpeculative = walk.isSpeculating;
    const digest = isSpeculative || description.memo ? NOT_COMPARED : walk.digestOf(content);
    const binding: ClassBinding = { ...description, digest, needed: false };
    if (!isSpeculative) needed.whenMet(() => (binding.needed = true));
    walk.graph.bindings.push(binding);
  }
}

type NewBinding = Omit<ClassBinding, "digest" | "needed">;

function toClassMember(route: Route, key: Key | undefined): Route {
  return toMember(route, stepText(key), route.reached.member(typeof key === "string" ? key : ANY_MEMBER));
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

export function isMemoField({ code }: NumberedClass, key: Key): boolean {
  return code?.syntax.parts.some(({ writes }) => writes.some(({ memo }) => memo?.at(-1) === key)) ?? false;
}
