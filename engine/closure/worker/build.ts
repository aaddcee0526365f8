// This file builds the values of a graph. Objects are made empty and filled in later, which takes care of cycles.
import { PermanentError } from "../../support/errors";
import type { ReviveHandle } from "../contract";
import {
  isLink,
  type ClassBinding,
  type FunctionNode,
  type Graph,
  type Node,
  type ObjectNode,
  type Property,
  type RemadeNode,
  type Ref,
} from "../graph";
import { BUILD_ON_WORKER } from "../messages";
import { driverIds, objectAt, type Monitor, type Watched } from "../monitor/monitor";
import { followInside } from "../state";
import { remember, type AnyFunction } from "../values";
import type { BuiltBinding, ClassState } from "./class-state";
import type { WorkerClasses } from "./classes";
import { compile } from "./compile";
import type { Modules } from "./modules";
import type { BuiltPatch } from "./patches";
import { watchForAdvance } from "./remake/generators";
import type { Remaker } from "./remake/remaker";
import { makeShell, makePlaceholder, watchDecoder } from "./shells";

/** What every graph on a worker is built with. */
export interface BuildContext {
  readonly modules: Modules;
  readonly classes: WorkerClasses;
  readonly state: ClassState;
  readonly monitor: Monitor;
  readonly remaker: Remaker;
  readonly reviveHandle: ReviveHandle;
}

/** The driver's symbols by number, so that each is one symbol here too. */
const symbols = new Map<number, symbol>();

export class Builder {
  /** The state of classes that the graph, and those inside it, brought. */
  readonly bindings: BuiltBinding[] = [];
  readonly patches: BuiltPatch[] = [];
  /** What a task must not change about the values that were made again, and about decoders. */
  readonly recipes: Watched[] = [];
  readonly #values = new Map<number, unknown>();
  readonly #underConstruction = new Set<number>();
  readonly #unfinished: (() => void)[] = [];

  /** `late` holds the graphs of the variables that were read again at the action. */
  constructor(
    private readonly context: BuildContext,
    readonly graph: Graph,
    readonly late: ReadonlyMap<number, Graph> = new Map(),
  ) {}

  /** Builds the roots and the state of the classes. */
  build(): unknown[] {
    const { state } = this.context;
    for (const binding of this.graph.bindings) {
      const equal = state.findEqual(binding);
      if (equal && typeof equal.value !== "function") this.alias(binding.property.value, equal.value);
    }
    const roots = this.graph.roots.map((ref) => this.valueOf(ref));
    for (const { prototype, objects } of this.graph.instances) {
      const value = this.valueOf(prototype) as object | null;
      for (const object of objects) Object.setPrototypeOf(object, value);
    }
    for (const binding of this.graph.bindings) this.bindings.push(this.#buildBinding(binding));
    for (const patch of this.graph.patches)
      this.patches.push({ patch, descriptor: this.#descriptorOf(patch.property) });
    for (const finish of this.#unfinished) finish();
    for (const { link, path, id } of this.graph.markers) {
      const root = this.graph.nodes[link.at]!.kind === "remade" ? undefined : this.valueOf(link);
      const marker = objectAt(root, path);
      if (marker) driverIds.set(marker, id);
    }
    for (const { link, path, memo } of this.graph.memos)
      this.context.monitor.identify(followInside(this.valueOf(link), path), memo);
    return roots;
  }

  /** Makes a ref stand for a value that exists already. */
  alias(ref: Ref, value: unknown): void {
    if (isLink(ref)) this.#values.set(ref.at, value);
  }

  valueOf(ref: Ref): unknown {
    if (!isLink(ref)) return ref;
    if (!this.#values.has(ref.at)) {
      this.#underConstruction.add(ref.at);
      this.#values.set(ref.at, this.#make(this.graph.nodes[ref.at]!));
      this.#underConstruction.delete(ref.at);
    }
    return this.#values.get(ref.at);
  }

  #buildBinding(binding: ClassBinding): BuiltBinding {
    const { key, value } = binding.property;
    const descriptor = this.#descriptorOf(binding.property);
    if (binding.memo) this.context.monitor.allowEntries(descriptor.value);
    // A constant that was read at the action has no digest to compare.
    const node = isLink(value) ? this.graph.nodes[value.at] : undefined;
    const isLate = node?.kind === "late" && this.late.has(node.index);
    return {
      binding: isLate ? { ...binding, memo: true } : binding,
      key: this.valueOf(key) as PropertyKey,
      descriptor,
    };
  }

  /** Gives the root of a graph that lies inside this one. */
  buildInner(graph: Graph, late = this.late): unknown {
    const inner = new Builder(this.context, graph, late);
    const [root] = inner.build();
    this.recipes.push(...inner.recipes);
    this.bindings.push(...inner.bindings);
    this.patches.push(...inner.patches);
    return root;
  }

  #make(node: Node): unknown {
    const { modules, classes, monitor, reviveHandle } = this.context;
    switch (node.kind) {
      case "data":
        if (node.foreign) monitor.notes.foreign.add(node.value);
        return node.value;
      case "object":
        return this.#makeObject(node);
      case "function":
        return this.#makeFunction(node);
      case "bound": {
        const parts = [node.target, node.self, ...node.leading].map((ref) => this.valueOf(ref));
        const [target, self, ...leading] = parts;
        const bound = Function.prototype.bind.call(
          monitor.checked(target) as AnyFunction,
          self,
          ...leading,
        ) as AnyFunction;
        monitor.variables.set(
          bound,
          parts.map((value) => ({ name: "this", read: () => value })),
        );
        return bound;
      }
      case "class":
        return monitor.ignore(classes.get(node.id)[node.part]);
      case "method":
        return Reflect.get(this.valueOf(node.owner) as object, node.key);
      case "export":
        return monitor.ignore(modules.resolve(node.address, node.settings));
      case "import":
        return monitor.ignore(modules.imported(node));
      case "remade":
        return monitor.ignore(this.#remake(node));
      case "loader":
        return monitor.ignore(modules.loader(node.type, node.file));
      case "registeredSymbol":
        return Symbol.for(node.key);
      case "symbol":
        return remember(symbols, node.id, () => Symbol(node.description));
      case "handle": {
        const payload = this.buildInner(node.payload);
        return monitor.ignore(reviveHandle({ kind: node.type, id: node.id, payload }));
      }
      case "late": {
        const graph = this.late.get(node.index);
        return graph && this.buildInner(graph, new Map());
      }
      case "refused":
        return monitor.ignore(
          makePlaceholder(() => {
            throw new PermanentError(node.message);
          }),
        );
    }
  }

  /** Code may never use the value, so a failure waits until it does. */
  #remake(node: RemadeNode): unknown {
    const { remaker, state, monitor } = this.context;
    const made = remaker.make(node, (graph) => {
      const fn = this.buildInner(graph);
      state.activate(this.bindings, true);
      return fn;
    });
    this.recipes.push({ name: "", read: () => made.functions });
    const isEdited = (): boolean => "value" in made && monitor.isEdited(made.value);
    if (made.comparison) this.recipes.push(watchForAdvance(node.check!.name, [made.comparison], isEdited));
    const { subject = "A value", advice = BUILD_ON_WORKER } = node.check ?? {};
    if ("value" in made) {
      if (node.memo) monitor.identify(made.value, node.memo, made.memos);
      for (const memo of made.memos)
        if (node.check && (memo.value === made.value || !memo.name)) memo.name = node.check.name;
      return made.value;
    }
    // A validator is often called inside `try`, which must not take this for a bad record.
    return makePlaceholder(() =>
      monitor.refuse(
        `${subject} cannot be sent to a worker, and making it again there ${made.failure}. ${advice}`,
      ),
    );
  }

  /** Runs `use` now, unless the value is one that an initialiser which is still running must make first. */
  #whenMade(ref: Ref, use: () => void): void {
    if (this.#isUnmade(ref)) this.context.remaker.postpone(use);
    else use();
  }

  #isUnmade(ref: Ref): boolean {
    const node = isLink(ref) ? this.graph.nodes[ref.at]! : undefined;
    return node?.kind === "remade" && this.context.remaker.mustWait(node);
  }

  #makeObject({ shell, prototype, properties, entries, foreign }: ObjectNode): object {
    const object = makeShell(shell);
    if (object instanceof TextDecoder) this.recipes.push(watchDecoder(object));
    if (foreign) this.context.monitor.notes.foreign.add(object);
    this.#unfinished.push(() => {
      const members = entries.map((ref) => this.valueOf(ref));
      if (object instanceof Set) for (const member of members) object.add(member);
      if (object instanceof Map)
        for (let at = 0; at < members.length; at += 2) object.set(members[at], members[at + 1]);
      if (prototype !== undefined) Object.setPrototypeOf(object, this.valueOf(prototype) as object | null);
      this.#define(object, properties);
    });
    return object;
  }

  #makeFunction({ code, name, variables, properties, self }: FunctionNode): AnyFunction {
    // Where functions call each other, one must be compiled before it can be given the other.
    const waiting = variables.filter(({ value }) => this.#isWaiting(value));
    const values = new Map(
      variables.map((variable) => [
        variable.name,
        waiting.includes(variable) ? undefined : this.valueOf(variable.value),
      ]),
    );
    const exposed = variables
      .filter((variable) => variable.assigned || waiting.includes(variable))
      .map(({ name }) => name);
    const owner = this.valueOf(self);
    const { fn, accessors } = compile({ code, name, values, exposed, self: owner }, this.context.monitor);
    this.#unfinished.push(() => {
      for (const { name, value } of waiting)
        this.#whenMade(value, () => accessors.get(name)![1](this.valueOf(value)));
      this.#define(fn, properties);
      const { monitor } = this.context;
      for (const { value, replacesItself } of variables)
        if (replacesItself) monitor.allowEntries(this.valueOf(value));
      // A lazy variable may be assigned, so only what it held at first is watched.
      const watched = variables.map(({ name, memo }) => ({
        name,
        read: (memo ? undefined : accessors.get(name)?.[0]) ?? ((): unknown => values.get(name)),
      }));
      monitor.variables.set(fn, [...watched, { name: "this", read: () => owner }]);
    });
    return fn;
  }

  #isWaiting(ref: Ref): boolean {
    if (!isLink(ref) || this.#values.has(ref.at)) return false;
    const node = this.graph.nodes[ref.at]!;
    const parts = node.kind === "bound" ? [node.target, node.self, ...node.leading] : [];
    return (
      this.#underConstruction.has(ref.at) ||
      this.#isUnmade(ref) ||
      parts.some((part) => this.#isWaiting(part))
    );
  }

  #define(object: object, properties: readonly Property[]): void {
    for (const property of properties) {
      const key = this.valueOf(property.key) as PropertyKey;
      if (property.accessors) this.context.monitor.notes.withAccessors.add(object);
      // A function's `prototype` can be assigned, but not defined again.
      if (key === "prototype" && typeof object === "function")
        Reflect.set(object, key, this.valueOf(property.value));
      else
        this.#whenMade(property.value, () =>
          Object.defineProperty(object, key, this.#descriptorOf(property)),
        );
    }
  }

  #descriptorOf({ value, accessors, nonEnumerable }: Property): PropertyDescriptor {
    const common = { configurable: true, enumerable: !nonEnumerable };
    if (!accessors) return { ...common, writable: true, value: this.valueOf(value) };
    const [get, set] = accessors.map((ref) => this.valueOf(ref) as () => unknown);
    return { ...common, get, set };
  }
}
