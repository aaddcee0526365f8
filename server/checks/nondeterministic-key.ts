// This check finds a key that comes from chance or the clock, and so changes when a task is retried.
import ts from "typescript";
import { operatorNamed } from "../../engine/plan/operators";
import { contains, declarationOf, isReference } from "../analysis/source/references";
import { descendants, unwrap, walk } from "../analysis/source/syntax";
import type { Rdd } from "../analysis/state/rdd";
import type { Value } from "../analysis/state/values";
import type { TrialValue } from "../analysis/trial-values";
import type { Check } from "./check";
import { codeOf, type Capture } from "./support/captures";
import { globalName, initialiserOf, inlineFunction, resultsOf } from "./support/expressions";
import { movesByKey, passesKeysOn } from "./support/keys";
import { callbacksOf, type Program, type WrittenCall } from "./support/program";

const UNREPEATABLE =
  /^(Math\.random|Date\.now|Date|(perf_hooks\.)?performance\.now|process\.(hrtime|uptime)|crypto\.random(UUID|Int|Bytes))$/;

const SALT = Symbol("salt");

export const nondeterministicKey: Check = {
  code: "nondeterministic-key",
  severity: "warning",
  *find(program) {
    for (const call of program.distinctCalls) {
      const source = chanceInKeyOf(program, call);
      if (!source) continue;
      yield {
        node: source.getSourceFile() === call.node.getSourceFile() ? source : call.node.arguments[0]!,
        message:
          `The key comes from ${codeOf(source)}, so it changes when a partition is computed again, and a retry can lose ` +
          "or repeat records. Derive it from the record, or use `repartition`, `sample` or `zipWithUniqueId`.",
      };
    }
  },
};

function chanceInKeyOf(program: Program, call: WrittenCall): ts.Node | undefined {
  const returns = operatorNamed(call.name)?.callback?.returns ?? "other";
  const isKeyFunction = returns === "key";
  const [written] = call.node.arguments;
  if (isKeyFunction && written && globalName(written) === "Math.random") return written;
  const fn = callbacksOf(call)[0]?.value.declaration;
  const givesKeys = isKeyFunction || returns === "record" || returns === "records";
  if (!fn || ts.isClassLike(fn) || !givesKeys) return undefined;
  const keys = isKeyFunction
    ? resultsOf(fn)
    : resultsOf(fn).flatMap((result) => keysIn(result, returns === "record"));
  const source = new UnrepeatableSearch(program.capturesOf(call)).in(keys);
  const decidesPlaces = source && (isKeyFunction || isUsedByKey(program, call));
  return decidesPlaces && !keys.every((key) => isPassingSalt(program, call, fn, key)) ? source : undefined;
}

/** Whether a key adds chance to a part of the record, to spread a hot key, and the next step takes it off again. */
function isPassingSalt(program: Program, call: WrittenCall, fn: ts.Node, written: ts.Expression): boolean {
  const isChance = (node: ts.Node): boolean => !!new UnrepeatableSearch(program.capturesOf(call)).in([node]);
  const [key] = alternativesOf(written) as [ts.Expression];
  if (!isChance(key)) return true;
  const readsRecord = descendants(key).some((node) => {
    const declared = ts.isIdentifier(node) && isReference(node) ? declarationOf(node) : undefined;
    return declared && contains(fn, declared) && !isChance(node);
  });
  const trialKey = ts.isArrayLiteralExpression(key)
    ? key.elements.map((part) => (isChance(part) ? SALT : Symbol()))
    : SALT;

  const keepsKey = (rdd: Rdd): boolean => passesKeysOn(rdd) || movesByKey(rdd);
  const salted = [...program.descendants(call.output, keepsKey)];
  const dropsSalt = ({ op, call: next }: Rdd): boolean => {
    if (op !== "map" || !next?.args[0]) return op === "values" || op === "flatMap";
    return !program.analysis
      .at(next)
      .results(next.args[0], [[trialKey, Symbol()]])
      .some(holdsSalt);
  };
  const exits = salted.flatMap((rdd) => program.childrenOf(rdd)).filter((child) => !keepsKey(child));
  const isSeen = salted.some((rdd) => program.actionsOn(rdd).length > 0);
  return readsRecord && !isSeen && exits.length > 0 && exits.every(dropsSalt);
}

function holdsSalt(value: TrialValue): boolean {
  return typeof value === "object" && value ? Object.values(value).some(holdsSalt) : value === SALT;
}

/** A pair of random numbers is only a point, until something goes by its key. */
function isUsedByKey(program: Program, { output }: WrittenCall): boolean {
  const carriers = [...program.descendants(output, passesKeysOn)];
  return (
    !carriers.some(({ checkpoint }) => checkpoint) &&
    carriers.some((rdd) => program.childrenOf(rdd).some(movesByKey))
  );
}

/** The first items of the pairs that an expression makes. */
function keysIn(result: ts.Expression, isOneRecord: boolean): ts.Expression[] {
  const isPair = isOneRecord || ts.isYieldExpression(result.parent);
  return (isPair ? [result] : itemsOf(result)).flatMap(alternativesOf).flatMap((pair) => {
    return ts.isArrayLiteralExpression(pair) && pair.elements.length === 2 ? [pair.elements[0]!] : [];
  });
}

/** The expressions that give the items of `[a, b]`, `list.map(f)` or `Array.from(list, f)`. */
function itemsOf(list: ts.Expression): ts.Expression[] {
  return alternativesOf(list).flatMap((each) => {
    if (ts.isArrayLiteralExpression(each)) return [...each.elements];
    if (!ts.isCallExpression(each) || !ts.isPropertyAccessExpression(each.expression)) return [];
    const mapper = /^(map|from)$/.test(each.expression.name.text) && inlineFunction(each.arguments.at(-1));
    return mapper ? resultsOf(mapper) : [];
  });
}

function alternativesOf(expression: ts.Expression): ts.Expression[] {
  const inner = unwrap(initialiserOf(unwrap(expression)) ?? expression);
  return ts.isConditionalExpression(inner) ? [unwrap(inner.whenTrue), unwrap(inner.whenFalse)] : [inner];
}

/** Follows expressions through local variables and helpers to a call that gives another answer each time. */
class UnrepeatableSearch {
  private readonly outer: Map<ts.Node, Value | undefined>;
  private readonly visited = new Set<ts.Node>();

  constructor(captures: readonly Capture[]) {
    this.outer = new Map(
      captures.flatMap(({ segments }) => segments.map(({ node, value }) => [node, value])),
    );
  }

  in(expressions: readonly ts.Node[]): ts.Node | undefined {
    let found: ts.Node | undefined;
    for (const expression of expressions.filter((each) => !this.visited.has(each))) {
      this.visited.add(expression);
      walk(expression, (node) => !(found ??= this.at(node)));
    }
    return found;
  }

  private at(node: ts.Node): ts.Node | undefined {
    if (ts.isCallExpression(node) || ts.isNewExpression(node))
      return this.isUnrepeatable(node) ? node : undefined;
    // An outer variable was computed once, on the driver.
    const isLocal = ts.isIdentifier(node) && !this.outer.has(node) && isReference(node);
    const initialiser = isLocal ? initialiserOf(node) : undefined;
    return initialiser && this.in([initialiser]);
  }

  private isUnrepeatable({ expression, arguments: args }: ts.CallExpression | ts.NewExpression): boolean {
    const callee = this.outer.get(unwrap(expression));
    if (callee?.kind === "function")
      return !ts.isClassLike(callee.declaration) && this.in(resultsOf(callee.declaration)) !== undefined;
    const name =
      globalName(expression) ?? (callee?.kind === "unknown" ? callee.path?.replace(/^node:/, "") : undefined);
    return UNREPEATABLE.test(name ?? "") && (name !== "Date" || !args?.length);
  }
}
