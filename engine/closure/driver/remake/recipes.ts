// Step 3 of a capture: make the value again. A variable that holds what a package built travels as a recipe: its
// initialiser, and the statements that have set it up since. The value's state travels too, and a worker
// refuses what it has made unless the two agree.
import { isBuiltin } from "node:module";
import type { AnyNode } from "acorn";
import { TRAVEL, type Handle } from "../../contract";
import type { Node, Recipe, RepeatedStatement } from "../../graph";
import { BUILD_ON_WORKER } from "../../messages";
import { packageName } from "../../syntax/imports";
import { findProperty, remember } from "../../values";
import { numberRemadeMemo } from "../memos";
import { adviceFor, Obstacle, subjectOf } from "../refuse";
import { quote, type Route } from "../route";
import type { InnerGraph, Knowledge, Walk } from "../walk";
import { fieldOf } from "./fields";
import { closureFor, StandIn, Unrepeatable, type Piece } from "./fragments";
import { LiveVariables } from "./live-variables";
import type { Origin } from "./trace-back";
import { readState } from "./read-state";
import { setUpOf, type SetUpStatement } from "./set-up";
import type { Declaration } from "./user-modules";

/** A pool connects when it is first used, and nothing would close the ones that workers made. */
const CONNECTING_METHODS = ["connect", "$connect", "getConnection", "transaction"];

const CONNECTION_ADVICE = `${BUILD_ON_WORKER} A second function, \`(value) => value.end()\` for instance, closes it.`;

/** A recipe, with the walks that made its graphs. */
interface PreparedRecipe {
  readonly recipe: Recipe;
  readonly walks: InnerGraph[];
  /** The obstacles and lost writes in its initialiser. */
  problems: string[];
  /** Why there is no recipe after all. */
  failure?: Unrepeatable;
}

/** The latest graph of each piece that uses only packages and primitives. While those are the same, so is the graph. */
const walkedPieces = new WeakMap<Knowledge, Map<AnyNode, { inputs: string; inner: InnerGraph }>>();

export class Recipes {
  readonly #live = new LiveVariables();
  readonly #prepared = new Map<Declaration, PreparedRecipe>();
  /** The declarations whose recipes are being prepared, the innermost last. */
  readonly #open: Declaration[] = [];
  /** The value that each declaration has given, by the path to it. */
  readonly #values = new Map<Declaration, Map<string, object>>();

  describe(walk: Walk, value: object, route: Route): Node {
    const { knowledge } = walk;
    const refusal = knowledge.uncopyable.get(value)!;
    if (CONNECTING_METHODS.some((name) => typeof findProperty(value, name)?.value === "function"))
      throw new Obstacle("a connection", CONNECTION_ADVICE);
    for (const closure of route.closures ?? []) this.#live.lookFrom(closure);
    const origin = this.#fieldHolding(value, knowledge) ?? this.#live.originOf(value);
    if (!origin) throw new Obstacle(refusal.is, refusal.wayOut);

    const { declaration, path } = origin;
    const { state, isComplete, userFunctions, holdsConnection } = readState(value, "value", knowledge);
    if (holdsConnection)
      throw new Obstacle("something that holds a connection, a process or a thread", CONNECTION_ADVICE);
    for (const fn of userFunctions) this.#live.lookFrom(fn);
    try {
      const values = remember(this.#values, declaration, () => new Map<string, object>());
      if (remember(values, path.join(), () => value) !== value)
        throw new Unrepeatable("its declaration has run more than once");
      const name = route.captured ? route.path.replace(/^\./, "") : [declaration.name, ...path].join(".");
      const subject = route.captured ? subjectOf(route) : quote(name);
      const expected = this.#open.includes(declaration) ? undefined : { state, isComplete };
      const node = this.#nodeFor(walk, declaration, path, route);
      if (!knowledge.remade.has(value)) knowledge.version++;
      knowledge.remade.add(value);
      return {
        ...node,
        memo: numberRemadeMemo(walk, value),
        check: expected && {
          ...expected,
          name,
          subject,
          advice: adviceFor(route, { wayOut: BUILD_ON_WORKER }),
        },
      };
    } catch (error) {
      if (!(error instanceof Unrepeatable)) throw error;
      throw new Obstacle(
        refusal.is,
        `It cannot be made again there, because ${error.message}. ${BUILD_ON_WORKER}`,
      );
    }
  }

  describeStandIn(walk: Walk, { meaning }: StandIn, route: Route): Node {
    const path = meaning.path as string[];
    if (meaning.declaration) {
      try {
        return this.#nodeFor(walk, meaning.declaration, path, route);
      } catch (error) {
        if (error instanceof Unrepeatable)
          throw new Obstacle(`a value that cannot be made again, because ${error.message}`);
        throw error;
      }
    }
    const { specifier, by, importer } = meaning.external;
    if (packageName(specifier) === "stagelight")
      throw new Obstacle("a part of Stagelight that only the driver has");
    walk.addModules(importer, [specifier]);
    if (packageName(specifier) && !isBuiltin(specifier)) walk.packages.add(packageName(specifier));
    return { kind: "import", importer, specifier, by, path: [...meaning.external.path, ...path] };
  }

  /** `undefined` for a statement that a worker cannot repeat. */
  repeat(
    walk: Walk,
    { module, statement, hasSurelyRun }: SetUpStatement,
    subject?: Declaration,
  ): Repetition | undefined {
    const { node, target, kind } = statement;
    const { declaration, path } = module.meaningOf(target) ?? {};
    // The user's own function may do anything with its argument, and `log("…")` is a use of `log`.
    const callsVariable = declaration && (kind === "call" || kind === "return") && path!.length === 0;
    if (!hasSurelyRun || callsVariable) return undefined;
    const piece = {
      module,
      fragment: { node, before: "", after: ";", declares: [] },
      subject,
      mayAwait: !subject,
    };
    try {
      const inner =
        kind === "load"
          ? walk.inner(new StandIn(module.meaningOf(target)!), { path: "" })
          : this.#walkPiece(walk, piece, {});
      // The driver has already added to an accumulator what the statement adds.
      const mayCount = [...inner.handles].some(
        (handle) => (handle[TRAVEL]() as Handle).kind === "accumulator",
      );
      if (mayCount || inner.problems().length > 0) return undefined;
      const id = `${module.file} ${node.start}`;
      return { statement: { id, place: module.quote(node), graph: inner.graph }, inner };
    } catch (error) {
      if (error instanceof Unrepeatable) return undefined;
      throw error;
    }
  }

  /** A field's own initialiser spares a worker the rest of the constructor. It can stand for only one instance. */
  #fieldHolding(value: object, { holders }: Knowledge): Origin | undefined {
    const field = holders.has(value) ? fieldOf(holders.get(value)!, value) : undefined;
    if (!field) return undefined;
    const { origin, constructor } = field;
    this.#live.lookFrom(constructor);
    return (this.#values.get(origin.declaration)?.get(origin.path.join()) ?? value) === value
      ? origin
      : undefined;
  }

  #nodeFor(
    walk: Walk,
    declaration: Declaration,
    path: readonly string[],
    route: Route,
  ): Extract<Node, { kind: "remade" }> {
    const user = this.#open.at(-1);
    const { recipe, walks, problems, failure } =
      this.#prepared.get(declaration) ?? this.#prepare(walk, declaration, route);
    if (failure) throw failure;
    for (const inner of walks) walk.include(inner);
    walk.refuseIf(route, () => problems);
    return {
      kind: "remade",
      recipe,
      path,
      isForward: user !== undefined && isDeclaredBelow(declaration, user),
    };
  }

  #prepare(walk: Walk, declaration: Declaration, route: Route): PreparedRecipe {
    const { module, name, initialiser } = declaration;
    const recipe: Recipe = {
      id: `${module.file} ${initialiser!.node.start} ${name}`,
      statements: [],
      skipped: [],
    };
    const prepared: PreparedRecipe = { recipe, walks: [], problems: [] };
    this.#prepared.set(declaration, prepared);
    this.#open.push(declaration);
    try {
      const piece = { module, fragment: initialiser!, subject: declaration };
      const inner = this.#walkPiece(walk, piece, { path: name, isInPerWorker: route.isInPerWorker });
      recipe.initialiser = inner.graph;
      prepared.walks.push(inner);
      prepared.problems = inner.problems();
      for (const each of setUpOf(declaration, walk.knowledge.exports)) {
        const repetition = this.repeat(walk, each, declaration);
        if (repetition) prepared.walks.push(repetition.inner);
        if (repetition) recipe.statements.push(repetition.statement);
        else recipe.skipped.push(each.module.quote(each.statement.node));
      }
      for (const each of [...declaration.aliases].flatMap((alias) => setUpOf(alias, walk.knowledge.exports)))
        recipe.skipped.push(each.module.quote(each.statement.node));
    } catch (error) {
      if (!(error instanceof Unrepeatable)) throw error;
      prepared.failure = error;
    } finally {
      this.#open.pop();
    }
    return prepared;
  }

  #walkPiece(walk: Walk, piece: Piece, route: Partial<Route>): InnerGraph {
    const walked = remember(
      walkedPieces,
      walk.knowledge,
      () => new Map<AnyNode, { inputs: string; inner: InnerGraph }>(),
    );
    const { fn, inputs } = closureFor(piece, this.#live);
    const known = walked.get(piece.fragment.node);
    if (known && known.inputs === inputs) return known.inner;
    const inner = walk.inner(fn, { path: "", ...route, captured: true });
    const usesEngine = inner.graph.nodes.some(
      (node) => node.kind === "export" && node.address.from === "engine",
    );
    if (usesEngine)
      throw new Unrepeatable(`the code at ${piece.module.placeOf(piece.fragment.node)} uses Stagelight`);
    const { graph, handles, modules, packages } = inner;
    const isSettled = graph.bindings.length + graph.patches.length + inner.outermost.late.length === 0;
    if (inputs !== undefined && isSettled && inner.problems().length === 0)
      walked.set(piece.fragment.node, {
        inputs,
        inner: { graph, handles, modules, packages, problems: () => [] },
      });
    return inner;
  }
}

interface Repetition {
  readonly statement: RepeatedStatement;
  readonly inner: InnerGraph;
}

/** A function declaration is hoisted, so it is never below anything. */
function isDeclaredBelow({ module, initialiser }: Declaration, other: Declaration): boolean {
  const { type, start } = initialiser!.node;
  return module === other.module && type !== "FunctionDeclaration" && start > other.initialiser!.node.start;
}
