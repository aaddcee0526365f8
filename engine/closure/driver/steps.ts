// This file puts the four steps of a capture in order. For each value, the first that applies is taken.
//
//   1. Copy it.                   copy/
//   2. Take only what is read.    read-members.ts, which copy/variables.ts asks about each variable
//   3. Make it again.             remake/
//   4. Refuse.                    refuse.ts
//
// Only trying shows whether a value can be copied. The walk notes each failure in `Knowledge.uncopyable` and
// starts again, and the later steps then see the value first.
import type { Node } from "../graph";
import { isObject, remember } from "../values";
import { Copier } from "./copy/copier";
import { numberCopiedMemos } from "./memos";
import { StandIn } from "./remake/fragments";
import { describeSetUp } from "./remake/packages";
import { Recipes } from "./remake/recipes";
import { isBuiltByPackage } from "./provenance";
import type { Route } from "./route";
import type { Steps, Walk } from "./walk";

/** A snapshot's walks share their recipes, which may refer to each other. */
const recipesByWalk = new WeakMap<Walk, Recipes>();

export class FourSteps implements Steps {
  readonly copier: Copier;

  constructor(private readonly walk: Walk) {
    this.copier = new Copier(walk);
  }

  describe(value: object | symbol, route: Route): Node {
    const { walk } = this;
    const { uncopyable, exports } = walk.knowledge;
    if (isObject(value) && StandIn.is(value)) return this.#recipes.describeStandIn(walk, value, route);
    const mustBeRemade = isObject(value) && uncopyable.has(value) && !route.owner && !walk.isSpeculating;
    if (mustBeRemade && isBuiltByPackage(value, exports)) return this.#recipes.describe(walk, value, route);
    return this.copier.describe(value, route);
  }

  finish(settle: () => boolean): void {
    const { walk } = this;
    this.copier.finish(settle);
    if (walk.fillsMemo && !walk.options.isContentOnly) numberCopiedMemos(walk);
    const setsUpPackages = walk.packages.size > 0 && walk === walk.outermost && !walk.options.isContentOnly;
    if (setsUpPackages && settle()) walk.graph.setUp = describeSetUp(walk, this.#recipes);
  }

  get #recipes(): Recipes {
    return remember(recipesByWalk, this.walk.outermost, () => new Recipes());
  }
}
