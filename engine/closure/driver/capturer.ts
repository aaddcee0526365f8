// This file takes snapshots, stores equal ones once, and keeps a snapshot of each numbered class.
import { PermanentError, StagelightError } from "../../support/errors";
import type { ClassTable } from "../../records/classes";
import { combined, type Census } from "../census";
import type { Capturer, Library, Shipped, Snapshot, Travelling } from "../contract";
import { encode, type Address, type ClassDefinition, type Ref } from "../graph";
import { MAY_COMPARE } from "../syntax/comparisons";
import { follow, prototypeOf, prototypeChain } from "../values";
import { Classes, type NumberedClass } from "./classes";
import { digestOf } from "../digest";
import { Exports, isPackage } from "./exports";
import { codeOf } from "./copy/functions";
import { inspect, inspectingEachOnce } from "../inspector";
import { readAgain, UNINITIALISED } from "./scopes";
import { adviceForBundles } from "./bundles";
import { refusalFor } from "./refuse";
import { quote, type Route } from "./route";
import { sourceFunctionsIn } from "./source-functions";
import { FourSteps } from "./steps";
import { Walk, type Knowledge, type LateVariable } from "./walk";

export function createCapturer(library: Library): Capturer {
  return new SnapshotTaker(library);
}

class SnapshotTaker implements Capturer {
  readonly classSnapshots: Snapshot[] = [];
  readonly classes: ClassTable = {
    idOf: (prototype) => this.#recordIds.get(prototype) ?? this.#numberRecordClass(prototype),
    prototypeOf: (id) => this.#knowledge.classes.all[id]!.prototype,
    constructorOf: (id) => {
      const address = constructorAddress(this.#knowledge.classes.all[id]!);
      return address && follow(this.#knowledge.exports.roots.get(address.module), address.path);
    },
  };
  readonly #knowledge: Knowledge;
  readonly #recordIds = new Map<object, number>();
  readonly #stored = new Map<string, WeakRef<Shipped>>();
  readonly #forget = new FinalizationRegistry<string>((digest) => {
    if (!this.#stored.get(digest)?.deref()) this.#stored.delete(digest);
  });

  constructor(library: Library) {
    const exports = new Exports(library);
    this.#knowledge = {
      exports,
      classes: new Classes(exports),
      uncopyable: new WeakMap(),
      remade: new WeakSet(),
      holders: new WeakMap(),
      version: 0,
    };
  }

  capture(value: unknown): Snapshot {
    return this.#snapshotOf(inspectingEachOnce(() => this.#walkOrRefuse(value)));
  }

  #walkOrRefuse(value: unknown, from: Partial<Route> = {}, isNeeded = true): Walk {
    const walk = this.#walk((walk, start) => [
      walk.refOf(value, { ...start, ...from, reached: start.reached }),
    ]);
    this.#snapshotNewClasses();
    const problems = isNeeded ? walk.problems() : [];
    if (problems.length > 0)
      throw new StagelightError([refusalFor(problems), ...adviceForBundles()].join("\n"));
    return walk;
  }

  #walk(roots: (walk: Walk<FourSteps>, start: Route) => Ref[], isContentOnly = false): Walk<FourSteps> {
    return Walk.run(
      { knowledge: this.#knowledge, stepsFor: (walk) => new FourSteps(walk), isContentOnly },
      roots,
    );
  }

  #snapshotOf(walk: Walk): Snapshot {
    const handles = [...walk.handles];
    const modules = [...walk.modules];
    const original = this.#store(encode(walk.graph));
    const late = walk.late.map(({ fn, name, route }) => ({
      fn,
      name,
      route,
      isNeeded: route.reached.isMet,
    }));
    const mayCompare = walk.graph.nodes.some(
      (node) => node.kind === "class" || (node.kind === "function" && MAY_COMPARE.test(node.code.expression)),
    );
    const snapshot = this.#lazily(original, late, handles, modules, walk.memos, walk.census());
    return Object.assign(snapshot, { functions: sourceFunctionsIn(walk.graph), mayCompare });
  }

  /** Apart from `#snapshotOf`, so that the snapshot does not keep the walk, and all that it saw, alive. */
  #lazily(
    original: Shipped,
    late: (LateVariable & { isNeeded: boolean })[],
    handles: Travelling[],
    modules: string[],
    memos: Set<object>,
    objects: Census,
  ): Omit<Snapshot, "functions" | "mayCompare"> {
    const finish = (): Shipped => {
      const graphs = new Map<number, Uint8Array>();
      late.forEach(({ fn, name, route, isNeeded }, index) => {
        const value = readAgain(fn, name);
        if (value === UNINITIALISED && isNeeded) {
          throw new StagelightError(`${quote(name)} has no value yet. Declare it above the action.`);
        }
        if (value === undefined || value === UNINITIALISED) return;
        const walk = this.#walkOrRefuse(value, route, isNeeded);
        handles.push(...walk.handles);
        modules.push(...walk.modules);
        for (const memo of walk.memos) memos.add(memo);
        snapshot.objects = combined(snapshot.objects, walk.census());
        graphs.set(index, encode(walk.graph));
      });
      return graphs.size === 0 ? original : this.#store(encode({ original: original.bytes, late: graphs }));
    };
    let shipped: Promise<Shipped> | undefined;
    const ship = (): Promise<Shipped> => (shipped ??= new Promise((resolve) => resolve(finish())));
    const snapshot = { digest: original.digest, handles, modules, memos, objects, ship };
    return snapshot;
  }

  #store(bytes: Uint8Array): Shipped {
    const digest = digestOf(bytes);
    const stored = this.#stored.get(digest)?.deref();
    if (stored) return stored;
    const shipped = { digest, bytes };
    this.#stored.set(digest, new WeakRef(shipped));
    this.#forget.register(shipped, digest);
    return shipped;
  }

  #numberRecordClass(prototype: object): number {
    const refusal = this.#recordRefusal(prototype);
    if (refusal) throw new PermanentError(refusal);
    const { classes } = this.#knowledge;
    const { id } = classes.number(prototype);
    for (const entry of prototypeChain(prototype).map((link) => classes.find(link)))
      if (entry) entry.isOfRecords = true;
    inspectingEachOnce(() => this.#snapshotNewClasses());
    this.#recordIds.set(prototype, id);
    return id;
  }

  #recordRefusal(prototype: object): string | undefined {
    const obstacle = this.#knowledge.classes.obstacleFor(prototype);
    return (
      obstacle &&
      `A record holds ${obstacle.is}, which cannot be copied. Keep the data in ordinary fields instead.`
    );
  }

  /** Nothing is refused here: what a class needs is judged by the snapshots whose code calls on it. */
  #snapshotNewClasses(): void {
    const { all } = this.#knowledge.classes;
    while (this.classSnapshots.length < all.length) {
      const entry = all[this.classSnapshots.length]!;
      const head = this.#walk((walk, start) => headOf(entry, walk, start), true);
      const walk = this.#walk((walk, start) => {
        walk.include(head);
        if (!entry.address) walk.steps.copier.classState.use(entry, start);
        return [];
      });
      walk.graph.setUp?.packages.splice(0);
      walk.graph.definition = this.#definitionOf(entry, head);
      this.classSnapshots.push(this.#snapshotOf(walk));
    }
  }

  #definitionOf({ name, prototype, address, code }: NumberedClass, head: Walk): ClassDefinition {
    return {
      name,
      code: code && codeOf(code.fn, code.syntax),
      variables: code?.variables ?? [],
      early: code?.variables.filter((variable) => code.syntax.early.includes(variable)) ?? [],
      head: head.graph,
      imported: address !== undefined,
      refusal: this.#recordRefusal(prototype),
    };
  }
}

/** Where a package exports a class, which its prototype need not name. */
function constructorAddress({ address }: NumberedClass): Address | undefined {
  const isExported = address && isPackage(address) && address.path.at(-1) === "prototype";
  return isExported ? { ...address, path: address.path.slice(0, -1) } : undefined;
}

function headOf(entry: NumberedClass, walk: Walk<FourSteps>, start: Route): Ref[] {
  const { prototype, address, code } = entry;
  if (address)
    return [address, constructorAddress(entry)].map((each) => each && walk.add(walk.exported(each)));
  const route = { ...start, captured: true };
  const parentPrototype = walk.refOf(prototypeOf(prototype), route);
  if (!code) return [parentPrototype];
  const parent = prototypeOf(code.fn);
  const early = code.variables.filter((name) => code.syntax.early.includes(name));
  const closure = { ...code, scopes: early.length > 0 ? inspect(code.fn).scopes : [] };
  return [
    parentPrototype,
    walk.refOf(parent === Function.prototype ? undefined : parent, route),
    ...early.map((name) => walk.steps.copier.variables.bind(closure, name, route)?.value),
  ];
}
