// This file rewrites a function so that it calls the monitor's hooks where it fills a memo, compares objects or
// matches a pattern, and so that it avoids two forms which V8 runs slowly.
// The rewritten function computes what the original does, and keeps every line in its place.
import type { AnyNode, CallExpression, MemberExpression, NewExpression, ObjectExpression } from "acorn";
import {
  comparisonAt,
  isPassedMethod,
  MAY_COMPARE,
  packageSearchAt,
  type Comparison,
  type PackageSearch,
} from "../syntax/comparisons";
import { Entry } from "../syntax/memo-entry";
import { statefulMatchAt, type Match } from "../syntax/patterns";
import { chainOf, descendants, isFunction, keyName, rootOfCallee, Tree } from "../syntax/tree";
import { allowedChangesIn, type JudgedChange } from "../syntax/writes";
import { memoised } from "../values";
import { applyInsertions, type Insertion } from "./insertions";

/** The parameter through which rewritten code reaches its `Hooks`. */
export const HOOKS = "__monitor";

// Most callbacks need no hooks. These patterns tell so from the text, which spares a worker loading the parser.
const MAY_MATCH = /\.(test|exec)\b|\.(match|replace)\(\s*[^\s/"'`]/;
const MAY_SPREAD = /\{\s*\.\.\.[^]*,/;
const MAY_BE_CONDITIONAL = /\bif\b|\?|\|\||&&/;
const MAY_CHANGE =
  /[^=!]=[^=>]|\+\+|--|\.(set\w*|add|push|unshift|splice|fill|sort|reverse|assign|defineProperty)\b/;

/** What lodash, Ramda and the packages for this job call their function. */
export const MEMOISER = /\b(once|mem|memo|moize|\w*[mM]emoi[sz]e\w*)\b/;

/** The options by which lru-cache is told how to compute an entry. */
export const COMPUTING_OPTION = /\b(fetch|memo)Method\b/;

export type Call = CallExpression | NewExpression;

/** Up to Node 20, each `{ ...record, more }` gets a hidden class of its own, which makes it seven times as slow. */
const HAS_SLOW_SPREAD = parseInt(process.versions.v8) < 12;

/** Anything but variables, their members and simple arithmetic, on one line. */
const HAS_EFFECTS = /[^\w$.#?[\] +*%&-]|\+\+|--|\b(await|yield|new|delete)\b/;

/** A place where code fills a memo, evicts from one, or initialises something lazily. */
export interface FillSite extends JudgedChange {
  /** The one field that it assigns, unless it changes a whole container or a variable. */
  readonly field: string | undefined;
  /** The expression for what it stores. */
  readonly value: AnyNode | undefined;
  /** Whether the hook is told the memo's key. */
  readonly passesKey: boolean;
}

export interface InstrumentedCode {
  readonly text: string;
  /** The hooks for a site are called with its index. */
  readonly sites: readonly FillSite[];
  /** The expressions that read, or ask for, an entry which a site stores. */
  readonly memoLookups: ReadonlySet<AnyNode>;
  readonly packageSearches: readonly PackageSearch[];
  /** The calls that may have a package memoise a function. */
  readonly memoiserCalls: readonly Call[];
  readonly comparisonCount: number;
  readonly insertions: readonly Insertion[];
  /** The original's tree, which is parsed when it is first asked for. */
  readonly tree: () => Tree;
}

/** The variables whose values decide how a function is rewritten. */
export interface KnownVariables {
  readonly dates: readonly string[];
  /** Those that hold a function such as `memoize` under another name. */
  readonly memoisers: readonly string[];
}

/** `expression` is a function or a class. The result is in parentheses. */
export function instrument(expression: string, { dates, memoisers }: KnownVariables): InstrumentedCode {
  const source = `(${expression}\n)`;
  let parsed: Tree | undefined;
  const tree = (): Tree => (parsed ??= new Tree(source));
  const maySpread = HAS_SLOW_SPREAD && MAY_SPREAD.test(source);
  const hasHookedCall = [MAY_COMPARE, MAY_MATCH, MEMOISER, COMPUTING_OPTION].some((pattern) =>
    pattern.test(source),
  );
  const mayNeedHooks = mayFill(source) || maySpread || hasHookedCall || dates.length + memoisers.length > 0;
  const rewriter = new Rewriter(tree);
  const nodes = mayNeedHooks ? descendants(tree().program) : [];
  const sites = mayNeedHooks ? fillSitesOf(tree(), nodes) : [];
  sites.forEach((site, index) => rewriter.hookFill(site, index));
  // To miss in a memo is harmless, whatever its keys are.
  const entries = sites.flatMap(({ memo }) => (memo ? [new Entry(tree(), memo)] : []));
  const memoLookups = new Set(entries.flatMap(({ reads, presenceTests }) => [...reads, ...presenceTests]));
  for (const node of nodes) {
    const isOfMemo = memoLookups.has(node) || sites.some((site) => site.memo?.node === node);
    const comparison = isOfMemo ? undefined : comparisonAt(tree(), node);
    if (comparison) rewriter.hookComparison(comparison);
    const search = packageSearchAt(tree(), node);
    if (search) rewriter.hookPackageSearch(search);
    if (node.type === "CallExpression" || node.type === "NewExpression")
      rewriter.hookMemoiser(node, memoisers);
    if (isPassedMethod(tree(), node)) rewriter.wrap(node, "method(");
    const match = statefulMatchAt(tree(), node);
    if (match) rewriter.hookMatch(match);
    if (maySpread && node.type === "ObjectExpression") rewriter.avoidSlowSpread(node);
    if (tree().isFree(node) && dates.includes(node.name)) rewriter.compareByTime(node);
  }
  // What a memo is filled with does not stay the function's own.
  const notesObjects = rewriter.compares && sites.length === 0;
  for (const node of nodes)
    if (notesObjects && node.type === "ObjectExpression") rewriter.wrap(node, "identity.made(");
  return {
    ...applyInsertions(source, rewriter.insertions),
    sites,
    memoLookups,
    packageSearches: rewriter.packageSearches,
    memoiserCalls: rewriter.memoiserCalls,
    comparisonCount: rewriter.comparisonCount,
    tree,
  };
}

/** Whether a function or a class has a memo, or initialises something lazily. */
export const fillsMemo = memoised(
  (expression) =>
    mayFill(expression) && instrument(expression, { dates: [], memoisers: [] }).sites.length > 0,
);

function mayFill(source: string): boolean {
  return MAY_BE_CONDITIONAL.test(source) && MAY_CHANGE.test(source);
}

function fillSitesOf(tree: Tree, nodes: readonly AnyNode[]): FillSite[] {
  return allowedChangesIn(tree, nodes).map((change) => {
    const { node, target, method } = change;
    const isField = !method && node.type !== "CallExpression" && target.type === "MemberExpression";
    return {
      ...change,
      field: isField ? keyName(target.property, target.computed) : undefined,
      value: storedValueOf(change),
      passesKey: change.memo !== undefined && canBeRepeated(tree, change.memo.key),
    };
  });
}

function storedValueOf({ node, method }: JudgedChange): AnyNode | undefined {
  if (node.type === "AssignmentExpression") return node.right;
  const value = node.type === "CallExpression" && method !== "delete" ? node.arguments.at(-1) : undefined;
  return value?.type === "SpreadElement" ? value.argument : value;
}

class Rewriter {
  readonly insertions: Insertion[] = [];
  readonly packageSearches: PackageSearch[] = [];
  readonly memoiserCalls: Call[] = [];
  comparisonCount = 0;
  compares = false;

  constructor(private readonly parse: () => Tree) {}

  private get tree(): Tree {
    return this.parse();
  }

  /** `cache.set(key, value)` becomes `fill(0, cache).set(key, store(0, value))`. */
  hookFill({ node, target, root, method, value, memo, passesKey }: FillSite, index: number): void {
    const callee = node.type === "CallExpression" && method ? node.callee : undefined;
    const member = [callee, node.type === "CallExpression" ? undefined : target].find(
      (each) => each?.type === "MemberExpression",
    );
    if (member) this.#wrapObjectOf(member, `fill(${index}, `);
    else if (node.type === "CallExpression") this.wrap(target, `fill(${index}, `);
    // A function would lose the name that it takes from its variable.
    if (!value || isFunction(value)) return;
    const self = root.type === "ThisExpression" ? "this" : "undefined";
    const called = memo?.calledParameters.map((parameter) => this.tree.textOf(parameter)) ?? [];
    this.wrap(value, `store(${index}, `, [
      self,
      passesKey
        ? `(${this.tree.text.slice(memo!.key.start, memo!.key.end).replace(/\s*\n\s*/g, " ")})`
        : "undefined",
      ...called.filter((name) => this.#isParameterAt(name, value)),
    ]);
  }

  hookComparison(comparison: Comparison): void {
    this.compares = true;
    const [first, second, ...others] = comparison.operands as [AnyNode, AnyNode, ...AnyNode[]];
    if (comparison.kind === "operator") {
      this.#hookOperator(comparison.node, first, second);
    } else if (comparison.kind === "set") {
      const isWeak =
        comparison.node.type === "NewExpression" && /^Weak/.test(this.tree.textOf(comparison.node.callee));
      if (isWeak) this.wrap(first, "hold(");
      this.wrap(comparison.node, "distinct(", isWeak ? [`${HOOKS}.held`] : []);
    } else if (comparison.kind === "search") {
      const container = simpleText(comparison.callee.object);
      if (!container) this.#wrapObjectOf(comparison.callee, "hold(");
      this.wrap(second, `search(${container ?? `${HOOKS}.held`}, "${comparison.method}", `);
    } else {
      this.wrap(first, "hold(");
      for (const operand of [second, ...others])
        this.wrap(operand, `against(${this.comparisonCount++}, ${HOOKS}.held, `);
    }
  }

  /** Where the operands can be evaluated twice, the comparison stays in place, and primitives never reach a hook. */
  #hookOperator(node: AnyNode & { operator: string }, left: AnyNode, right: AnyNode): void {
    const { operator } = node;
    const index = this.comparisonCount++;
    const negation = operator.startsWith("!") ? "!" : "";
    const [a, b] = [left, right].map(({ start, end }) => this.tree.text.slice(start, end)) as [
      string,
      string,
    ];
    if (!HAS_EFFECTS.test(a) && !HAS_EFFECTS.test(b)) {
      const type = `typeof (${left.type === "Identifier" ? a : b})`;
      const mayBeCopy = `(${type} === "object" ? ${HOOKS}.identity.mayMeetCopies : ${type} === "function")`;
      const isCopy = `${mayBeCopy} && ${HOOKS}.same[${index}](${a}, ${b})`;
      // A parenthesis at the start of a statement would continue the line before it.
      this.insertions.push(
        { at: node.start, text: " !!(", span: node },
        { at: node.end, text: ` ${negation ? "&& !" : "|| "}(${isCopy}))`, span: node, closes: true },
      );
      return;
    }
    this.wrap(node, operator.length === 3 ? `same[${index}](` : `looselySame(${index}, `, [], negation);
    const at = this.#positionOf(operator, left.end);
    this.insertions.push({ at, text: ",".padEnd(operator.length), replaces: operator.length, span: node });
  }

  /** `without(list, x)` becomes `without(...searchOfPackage(0, undefined, list, x))`. A wrapper is passed second. */
  hookPackageSearch(search: PackageSearch): void {
    const { call, isOfWrapper } = search;
    this.compares = true;
    if (isOfWrapper) this.#wrapObjectOf(call.callee as MemberExpression, "hold(");
    const span = { start: this.#positionOf("(", call.callee.end), end: call.end };
    const text = `...${HOOKS}.searchOfPackage(${this.packageSearches.push(search) - 1}, ${isOfWrapper ? `${HOOKS}.held` : undefined}, `;
    this.insertions.push({ at: span.start + 1, text, span }, { at: span.end, text: ")", span, closes: true });
  }

  /** `memoize(f, keyOf)` becomes `memoise(0, (...given) => memoize(...given), f, keyOf)`. */
  hookMemoiser(call: Call, memoisers: readonly string[]): void {
    const root = rootOfCallee(call);
    const name = /([\w$]+)(\.default)?$/.exec(this.tree.textOf(call.callee))?.[1] ?? "";
    const isNamedSo = MEMOISER.test(name) || memoisers.includes(name);
    const memoises =
      call.type === "NewExpression" ? COMPUTING_OPTION.test(this.tree.textOf(call)) : isNamedSo;
    if (!memoises || !this.tree.isFree(root) || call.arguments.length === 0) return;
    const text = ` ${HOOKS}.memoise(${this.memoiserCalls.push(call) - 1}, (...given) => `;
    const start = this.#positionOf("(", call.callee.end) + 1;
    this.insertions.push(
      { at: call.start, text, span: call },
      { at: start, text: "...given), ", span: call },
    );
  }

  /** `pattern.test(text)` becomes `match(pattern).test(text)`, and `text.match(pattern)` is checked likewise. */
  hookMatch({ callee, pattern }: Match): void {
    if (pattern === callee.object) this.#wrapObjectOf(callee, "match(");
    else this.wrap(pattern, "matchAgainst(");
  }

  /** Only a spread that comes first is slow, so an empty one is put before it. */
  avoidSlowSpread(literal: ObjectExpression): void {
    const [first, second] = literal.properties;
    if (first?.type === "SpreadElement" && second)
      this.insertions.push({ at: first.start, text: "...null, ", span: first });
  }

  /** `x < date` becomes `x < date.getTime()`, which V8 optimises and which means the same. */
  compareByTime(date: AnyNode): void {
    const use = this.tree.parentOf(date)!;
    if (use.type === "BinaryExpression" && /^[<>]=?$/.test(use.operator))
      this.insertions.push({ at: date.end, text: ".getTime()", span: date, closes: true });
  }

  wrap(node: AnyNode, opening: string, lastArguments: readonly string[] = [], prefix = ""): void {
    const isSequence = node.type === "SequenceExpression";
    const closing = `${isSequence ? ")" : ""}${lastArguments.map((text) => `, ${text}`).join("")})`;
    this.insertions.push(
      { at: node.start, text: ` ${prefix}${HOOKS}.${opening}${isSequence ? "(" : ""}`, span: node },
      { at: node.end, text: closing, span: node, closes: true },
    );
  }

  /** Wraps the `a.b` of `a.b.c`, with any parentheses around it. */
  #wrapObjectOf(member: MemberExpression, opening: string): void {
    if (member.object.type === "Super") return;
    const span = {
      start: member.start,
      end: this.#positionOf(member.optional ? "?." : member.computed ? "[" : ".", member.object.end),
    };
    // In `a?.b.c`, the `?.` also skips `.c`, but not once `a?.b` is an argument.
    const staysOptional = !member.optional && !member.computed && isOptionalChain(member.object);
    this.insertions.push(
      { at: span.start, text: ` ${HOOKS}.${opening}`, span },
      { at: span.end, text: staysOptional ? ")?" : ")", span, closes: true },
    );
  }

  /** Where the next token stands, after any closing parentheses and comments. */
  #positionOf(token: string, from: number): number {
    const [skipped] = /^(?:[\s)]|\/\*[^]*?\*\/|\/\/.*)*/.exec(this.tree.text.slice(from))!;
    return this.tree.text.indexOf(token, from + skipped.length);
  }

  #isParameterAt(name: string, place: AnyNode): boolean {
    const declaring = this.tree.scopes.scopes.findLast(
      ({ set, block }) => set.has(name) && block.range![0] <= place.start && place.end <= block.range![1],
    );
    return declaring?.set.get(name)?.defs[0]?.type === "Parameter";
  }
}

function canBeRepeated({ text }: Tree, { start, end }: AnyNode): boolean {
  return !/\/\/.*\n|\+\+|--|\b(await|yield)\b/.test(text.slice(start, end));
}

/** The text of `a.b.c`, which can be evaluated a second time. Leaving it in place keeps V8's messages as they were. */
function simpleText(node: AnyNode): string | undefined {
  if (node.type === "Super") return "this";
  const { root, path } = chainOf(node);
  const start = root.type === "Identifier" ? root.name : root.type === "ThisExpression" ? "this" : undefined;
  if (!start || path.includes(undefined)) return undefined;
  return (
    start + path.map((name) => (name!.startsWith("#") ? `.${name}` : `[${JSON.stringify(name)}]`)).join("")
  );
}

function isOptionalChain(node: AnyNode): boolean {
  if (node.type === "MemberExpression") return node.optional || isOptionalChain(node.object);
  return node.type === "CallExpression" && (node.optional || isOptionalChain(node.callee));
}
