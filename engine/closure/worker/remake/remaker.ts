// This file is the worker's half of step 3. It makes a value from its recipe, once, and gives it out only if it is
// the same as the driver's.
import { digestOfData } from "../../digest";
import type { Graph, Recipe, RemadeNode } from "../../graph";
import type { Monitor, PackageMemo } from "../../monitor/monitor";
import { followInside } from "../../state";
import { isCache, type AnyFunction } from "../../values";
import { Comparison } from "./differences";
import type { EffectGuard, Outcome } from "./effects";

/** Builds a graph that lies inside another, and gives its root. */
export type BuildInner = (graph: Graph) => unknown;

interface Made {
  readonly digest: string;
  /** Absent while the initialiser runs. */
  outcome?: Outcome;
  /** The statements that may have set the driver's value up, and that did not run here. */
  readonly skipped: string[];
  /** Each part of the value that has been compared, by its path, with the digest of the driver's state. */
  readonly compared: Map<string, { state: string; comparison: Comparison }>;
  /** The functions that made it, whose variables a task must not change. */
  readonly functions: unknown[];
  /** The functions that packages have memoised for it. */
  readonly memos: PackageMemo[];
  /** Whether it is, or uses, a package's cache. */
  hasCache: boolean;
}

export class Remaker {
  /** The ids of the statements that have run as part of a recipe. */
  readonly repeated = new Set<string>();
  /** The latest value of each declaration. */
  readonly #made = new Map<string, Made>();
  readonly #digests = new WeakMap<object, string>();
  /** The recipes that are being followed, the innermost last. */
  readonly #open: Made[] = [];
  readonly #postponed: (() => void)[] = [];

  constructor(
    private readonly guard: EffectGuard,
    private readonly monitor: Monitor,
  ) {}

  /** Comes before each snapshot is built, since each starts from what the driver's memos held. */
  forgetMemos(): void {
    for (const [id, { hasCache, memos }] of this.#made)
      if (hasCache || memos.some(({ isKept }) => !isKept)) this.#made.delete(id);
  }

  /** Comes before anything is built, since building changes the data in a graph. */
  prepare({ recipe, check, memo }: RemadeNode): void {
    if (!this.#digests.has(recipe)) this.#digests.set(recipe, digestOfData(recipe));
    if (check) this.#digests.set(check, digestOfData([check.state, memo]));
  }

  /** Whether the value has to wait until the initialisers that are running have ended. */
  mustWait({ recipe, isForward }: RemadeNode): boolean {
    const made = this.#made.get(recipe.id);
    return made && this.#open.includes(made) ? !made.outcome : isForward && this.#open.length > 0;
  }

  postpone(action: () => void): void {
    if (this.#open.length > 0) this.#postponed.push(action);
    else action();
  }

  make(
    node: RemadeNode,
    build: BuildInner,
  ): Outcome & Pick<Made, "functions" | "memos"> & { comparison?: Comparison } {
    const { recipe, path, check } = node;
    const state = check && this.#digests.get(check)!;
    const earlier = this.#made.get(recipe.id);
    const isCurrent =
      earlier?.digest === this.#digests.get(recipe) &&
      (!state || (earlier!.compared.get(path.join())?.state ?? state) === state);
    const made =
      earlier && (isCurrent || this.#open.includes(earlier)) ? earlier : this.#follow(recipe, build);
    const user = this.#open.at(-1);
    user?.skipped.push(...new Set(made.skipped));
    if (user !== made) user?.memos.push(...made.memos);
    const { outcome = { failure: "needs the value itself" }, functions, memos } = made;
    if ("failure" in outcome) return { ...outcome, functions, memos };

    const value = followInside(outcome.value, path);
    if (isCache(value)) for (const each of [made, ...this.#open]) each.hasCache = true;
    if (!state || this.#open.includes(made)) return { value, functions, memos };
    if (!made.compared.has(path.join())) {
      const comparison = new Comparison(check.state, value);
      const failure = reconcile(comparison, check.isComplete, made.skipped);
      if (failure) return { failure, functions, memos };
      made.compared.set(path.join(), { state, comparison });
    }
    return { value, functions, memos, comparison: made.compared.get(path.join())!.comparison };
  }

  #follow(recipe: Recipe, build: BuildInner): Made {
    const digest = this.#digests.get(recipe)!;
    const made: Made = {
      digest,
      skipped: [...recipe.skipped],
      compared: new Map(),
      functions: [],
      memos: [],
      hasCache: false,
    };
    this.#made.set(recipe.id, made);
    this.#open.push(made);
    const run = (graph: Graph): Outcome =>
      this.guard.run(() => {
        const fn = build(graph) as AnyFunction;
        made.functions.push(fn);
        return this.monitor.listMemos(made.memos, (): unknown => fn.call(undefined));
      });
    made.outcome = recipe.initialiser ? run(recipe.initialiser) : { failure: "is not possible" };
    for (const { id, place, graph } of "value" in made.outcome ? recipe.statements : []) {
      this.repeated.add(id);
      if ("failure" in run(graph)) made.skipped.push(place);
    }
    this.#open.pop();
    if (this.#open.length === 0) for (const action of this.#postponed.splice(0)) action();
    return made;
  }
}

/** Copies the plain data in which the driver's value differs. Gives a failure if it differs in anything else. */
function reconcile({ differences }: Comparison, isComplete: boolean, skipped: string[]): string | undefined {
  const hasChanges = differences.some(({ kind }) => kind === "changed");
  const isFatal = differences.some(({ kind, isHidden, isSwap, copy }) => {
    // As it is used, a value gains things such as a compiled form, and may swap a function for a quicker one. This
    // one will do the same. But a statement that was skipped may have added them too.
    if (isSwap) return hasChanges && skipped.length > 0;
    if (kind === "added") return !copy && !isHidden && skipped.length > 0;
    // A part that was not looked into may hold the same thing again.
    return !copy || !isComplete;
  });
  if (!isFatal) return void differences.forEach(({ copy }) => copy?.());
  return skipped.length > 0
    ? `gives another value, because a worker cannot repeat ${skipped[0]}`
    : "gives another value: it depends on the time or on chance, or the program has changed it since";
}
