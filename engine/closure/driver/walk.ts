// A walk is one pass over all that a value reaches, which fills in a graph. It visits each object once and keeps
// the books. How an object travels is up to the steps that it is given.
import { takeCensus, type Census, type Token } from "../census";
import type { Refusal, Travelling } from "../contract";
import { digestOf } from "../digest";
import {
  encode,
  type Address,
  type Graph,
  type Link,
  type MemoIdentity,
  type Node,
  type Ref,
} from "../graph";
import { fillsMemo } from "../monitor/monitor";
import { locateModule, packageOf } from "../packages";
import { isObject, isPrimitive, remember, type AnyFunction } from "../values";
import type { Classes } from "./classes";
import { isPackage, type Exports } from "./exports";
import { Condition, Reachability } from "./reachability";
import { explain, LeftBehind, Obstacle } from "./refuse";
import type { Route } from "./route";
import { settingsOf } from "./settings";

/** What a context's walks have found out so far. */
export interface Knowledge {
  readonly exports: Exports;
  readonly classes: Classes;
  /** The objects that step 1 has failed to copy, and why. */
  readonly uncopyable: WeakMap<object, Refusal>;
  /** The objects that step 3 has made again. */
  readonly remade: WeakSet<object>;
  /** For an object in a field, the instance that was last seen to hold it. */
  readonly holders: WeakMap<object, object>;
  /** Grows with each addition to `uncopyable` or `remade`. */
  version: number;
}

export interface Steps {
  /** Throws an `Obstacle` if the value cannot travel. */
  describe(value: object | symbol, route: Route): Node;
  /** Adds what only the whole graph shows to be needed. `settle` visits what has been added. */
  finish(settle: () => boolean): void;
}

/** A variable that had no value yet, and is read again at the action. */
export interface LateVariable {
  readonly fn: AnyFunction;
  readonly name: string;
  readonly route: Route;
}

/** What a finished walk gives to the walk whose graph will hold its own. */
export interface InnerGraph extends Pick<Walk, "graph" | "handles" | "modules" | "packages"> {
  problems(): string[];
}

export interface WalkOptions<S extends Steps> {
  readonly knowledge: Knowledge;
  readonly stepsFor: (walk: Walk) => S;
  /** True when only the value's own content matters, without the state of classes and packages. */
  readonly isContentOnly?: boolean;
  /** The walk whose graph will hold this one's. */
  readonly outer?: Walk;
}

export class Walk<S extends Steps = Steps> {
  readonly graph: Graph = {
    roots: [],
    nodes: [],
    instances: [],
    bindings: [],
    markers: [],
    memos: [],
    patches: [],
  };
  readonly knowledge: Knowledge;
  readonly outermost: Walk;
  readonly steps: S;
  readonly reach = new Reachability();
  readonly handles = new Set<Travelling>();
  /** The files that a worker loads, and the names of the packages among them. */
  readonly modules = new Set<string>();
  readonly packages = new Set<string>();
  readonly late: LateVariable[] = [];
  /** In the outermost walk: the memos that it and those inside it have numbered. */
  readonly memos = new Set<MemoIdentity>();
  /** Its census lists these, however many other objects come before them. */
  readonly markerShapes = new Map<Token, string>();
  /** Whether any of the code that it has copied fills a memo. */
  fillsMemo = false;
  /** True while the walk copies what no code seems to use, in case a package does. */
  isSpeculating = false;
  usesMemoOfClass = false;
  readonly #seen = new Map<object | symbol, { link: Link; reached: Condition }>();
  readonly #checks: (() => string | readonly string[] | undefined)[] = [];

  private constructor(readonly options: WalkOptions<S>) {
    this.knowledge = options.knowledge;
    this.outermost = options.outer?.outermost ?? this;
    this.steps = options.stepsFor(this);
  }

  /** What it learns on the way may change how earlier values should travel, so it walks until it learns nothing. */
  static run<S extends Steps>(
    options: WalkOptions<S>,
    roots: (walk: Walk<S>, start: Route) => Ref[],
  ): Walk<S> {
    const { knowledge } = options;
    const { exports, classes } = knowledge;
    for (let attempt = 1; ; attempt++) {
      const [exportsBefore, classCount, before] = [exports.version, classes.all.length, knowledge.version];
      const hasNewClasses = (): boolean => classes.all.length > classCount;
      // Starting again for each of many classes would take quadratic time.
      const isStale = (): boolean => exports.version > exportsBefore || (attempt === 1 && hasNewClasses());
      const walk = new Walk(options);
      const settle = (): boolean => (walk.reach.settle(isStale), !isStale() && knowledge.version === before);
      walk.graph.roots.push(...roots(walk, { reached: walk.reach.always, path: "" }));
      if (settle()) walk.steps.finish(settle);
      if (settle() && !hasNewClasses()) return walk;
    }
  }

  /** Walks a value into a graph of its own, for what a worker must have whole before it can go on. */
  inner(value: unknown, route: Omit<Route, "reached">): Walk {
    return Walk.run({ ...this.options, outer: this }, (walk, { reached }) => [
      walk.refOf(value, { ...route, reached }),
    ]);
  }

  /** Takes over what another walk needs a worker to have. */
  include({ handles, modules, packages }: InnerGraph): void {
    for (const handle of handles) this.handles.add(handle);
    for (const module of modules) this.modules.add(module);
    for (const name of packages) this.packages.add(name);
  }

  add(node: Node): Link {
    return { at: this.graph.nodes.push(node) - 1 };
  }

  refOf(value: unknown, route: Route): Ref {
    if (!isObject(value) && typeof value !== "symbol") return value as Ref;
    const { link, reached } = remember(this.#seen, value, () => {
      const visit = { link: this.add({ kind: "refused", message: "" }), reached: new Condition(this.reach) };
      this.reach.schedule(() => {
        this.graph.nodes[visit.link.at] = this.#describe(value, { ...route, reached: visit.reached });
      });
      return visit;
    });
    route.reached.whenMet(() => reached.meet());
    return link;
  }

  /** Has `node` stand for an object, in the place of what the steps would make of it. */
  standFor(object: object, node: Node): Link {
    return remember(this.#seen, object, () => ({ link: this.add(node), reached: this.reach.always })).link;
  }

  *visited(): Generator<[object, Link]> {
    for (const [value, { link }] of this.#seen) if (isObject(value)) yield [value, link];
  }

  /** For a value that a worker has its own copy of. */
  exported(address: Address): Node {
    if (!isPackage(address)) return { kind: "export", address, settings: [] };
    const { module, path } = address;
    if (this.isSpeculating && !this.modules.has(module)) throw new LeftBehind();
    this.modules.add(module);
    this.packages.add(packageOf(module)!.name);
    return { kind: "export", address, settings: settingsOf(this.knowledge.exports.roots.get(module), path) };
  }

  /** Notes what code in `file` loads by itself. */
  addModules(file: string, specifiers: readonly string[]): void {
    for (const specifier of specifiers) {
      const module = locateModule(specifier, file);
      if (module) this.modules.add(module);
    }
  }

  /** Code that seems unused says nothing about what else is needed. */
  mention(names: Iterable<string>): void {
    if (!this.isSpeculating) this.reach.mentioned.add(names);
  }

  readLater(fn: AnyFunction, name: string, route: Route): Link {
    return this.add({ kind: "late", index: this.outermost.late.push({ fn, name, route }) - 1 });
  }

  /** Equal for equal contents. */
  digestOf(values: readonly unknown[]): string {
    if (values.every(isPrimitive)) return values.map((value) => `${typeof value} ${String(value)}`).join();
    const { graph } = Walk.run({ ...this.options, isContentOnly: true, outer: undefined }, (walk, start) =>
      values.map((value) => walk.refOf(value, { ...start, captured: true })),
    );
    return digestOf(encode(graph));
  }

  /** `check` is asked at the end, and only if the code surely follows the route. */
  refuseIf(route: Pick<Route, "reached">, check: () => string | readonly string[] | undefined): void {
    this.#checks.push(() => (route.reached.isMet ? check() : undefined));
  }

  /** The objects that travel as copies, without the list of a call's arguments. */
  census(): Census {
    const { nodes } = this.graph;
    const isCopied = (link: Link): boolean => ["data", "object"].includes(nodes[link.at]!.kind);
    const copied = [...this.visited()].flatMap(([value, link]) => (isCopied(link) ? [value] : []));
    const [root] = this.#seen.keys();
    const roots = Array.isArray(root) ? [...(root as unknown[]), ...copied.slice(1)] : copied;
    const census = takeCensus(roots);
    const shapes = census.isComplete ? census.shapes : new Map([...census.shapes, ...this.markerShapes]);
    const grows = (node: Node): boolean => {
      if (node.kind !== "function")
        return node.kind === "remade" || (node.kind === "handle" && node.type === "perWorker");
      // A helper may be handed the memo that it fills.
      const mayBeHanded = census.shapes.size > 0 && fillsMemo(node.code.expression);
      return mayBeHanded || node.variables.some(({ memo }) => memo);
    };
    return { ...census, shapes, growsOnWorker: this.usesMemoOfClass || nodes.some(grows) };
  }

  /** All the reasons why the snapshot must be refused. */
  problems(): string[] {
    return [...new Set(this.#checks.flatMap((check) => check() ?? []))];
  }

  #describe(value: object | symbol, route: Route): Node {
    const { owner } = route;
    try {
      if (owner?.isRefused) throw new Obstacle(owner.refusal.is);
      return this.steps.describe(value, route);
    } catch (error) {
      if (!(error instanceof Obstacle)) throw error;
      if (owner) owner.isRefused = true;
      const culprit = owner?.value ?? value;
      if (isObject(culprit) && !(error instanceof LeftBehind) && !this.knowledge.uncopyable.has(culprit)) {
        this.knowledge.uncopyable.set(culprit, owner?.refusal ?? { is: error.is, wayOut: error.wayOut });
        this.knowledge.version++;
      }
      const message = explain(route, error);
      this.refuseIf(route, () => message);
      return { kind: "refused", message };
    }
  }
}
