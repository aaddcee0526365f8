// This file gathers all that a function's source text says about what it needs from outside.
import type { AnyNode, ClassExpression, FunctionExpression } from "acorn";
import { remember } from "../values";
import {
  applyEdits,
  exposePrivateStatics,
  keywordFor,
  loaderEdit,
  privateStatics,
  staticInitialisers,
  type Edit,
} from "./rewrite";
import { contains, descendants, keyName, Tree, type Span, type Step } from "./tree";
import { allowedChangesIn, findWrites, type Write } from "./writes";

export interface FunctionSyntax {
  readonly form: "arrow" | "function" | "class";
  readonly strict: boolean;
  /** Each free variable, with the members that are read from it; `undefined` stands for any. */
  readonly variables: ReadonlyMap<string, ReadonlySet<Step>>;
  /** How it reads each free variable, and `this`. */
  readonly reads: ReadonlyMap<string, readonly Read[]>;
  /** Whether it uses `Date` in a way that may read the clock. */
  readonly readsClock: boolean;
  /** The free variables whose own keys it asks for, as `Object.keys` does. */
  readonly listed: ReadonlySet<string>;
  /** A function is one part. A class has one for each member. */
  readonly parts: readonly Part[];
  readonly usesThis: boolean;
  /** Lazy initialisation counts as a memo with one entry. */
  readonly fillsMemo: boolean;
  /** Whether it uses `super` or a private name, which mean nothing outside its class. */
  readonly needsItsClass: boolean;
  /** Whether instances of the class have private members. */
  readonly hasPrivateMembers: boolean;
  readonly privateStatics: readonly string[];
  /** The source of each method and accessor that the class declares. */
  readonly methods: ReadonlySet<string>;
  /** The variables in the computed names of the class's members. */
  readonly early: readonly string[];
  /** The specifiers that it passes to `require` or `import()`. */
  readonly specifiers: readonly string[];
  /** Source that can be compiled alone. The `boxed` variables are read and written as `name.v`. */
  expression(boxed?: ReadonlySet<string>): string;
}

/** The named members that one expression reads in turn, as `query` and `c` in `request.query.c[0]`. */
export type Read = readonly string[];

export interface Part {
  /** The member's name: `constructor` for a field's initialiser or a function, and `undefined` if it is computed. */
  readonly name: Step;
  readonly variables: ReadonlySet<string>;
  /** The property names that it may use. */
  readonly mentions: ReadonlySet<string>;
  /** The names on the paths that it follows from each variable, and from `this`. */
  readonly paths: readonly { readonly variable: string; readonly names: readonly string[] }[];
  readonly writes: readonly Write[];
}

/** The mention of code that calls a method by a computed name. */
export const ANY_MEMBER = "*";

const CONSTANT_GLOBALS = new Set(["undefined", "NaN", "Infinity"]);
const LISTS_KEYS = /^(Object\.(keys|hasOwn|getOwnPropertyNames)|Reflect\.ownKeys|.*\.hasOwnProperty\.call)$/;
const known = new Map<string, FunctionSyntax>();

/** Throws a `SyntaxError` if the source makes no sense outside its place. */
export function syntaxOf(source: string): FunctionSyntax {
  return remember(known, source, () => analyse(parseFunction(source)));
}

interface Parsed {
  readonly tree: Tree;
  readonly root: AnyNode;
  readonly span: Span;
  readonly isMethod: boolean;
}

function parseFunction(source: string): Parsed {
  const attempt = (before: string, after: string): Parsed => {
    const tree = new Tree(before + source + after);
    const span = { start: before.length, end: before.length + source.length };
    const root = descendants(tree.program).find(
      (node) => node.end === span.end && /(Function|Class)Expression$/.test(node.type),
    )!;
    return { tree, root, span, isMethod: root.start > span.start };
  };
  try {
    return attempt("(", "\n)");
  } catch {
    return source.startsWith("#") ? attempt("(class {", "\n})") : attempt("({", "\n})");
  }
}

function analyse({ tree, root, span, isMethod }: Parsed): FunctionSyntax {
  const classNode = root.type === "ClassExpression" ? root : undefined;
  const dropped = classNode ? staticInitialisers(classNode) : [];
  const nodes = descendants(root).filter((node) => !dropped.some((edit) => contains(edit, node)));
  const free = nodes.filter((node) => tree.isFree(node)).filter(({ name }) => !CONSTANT_GLOBALS.has(name));
  const loaders = nodes.flatMap((node) => loaderEdit(node) ?? []);
  const uses = [
    ...free.map((node) => ({ name: node.name, span: node, member: tree.chainFrom(node).path[0] })),
    ...loaders.map((edit) => ({ name: edit.text, span: edit, member: undefined })),
  ];
  const variables = new Map<string, Set<Step>>();
  for (const { name, member } of uses) remember(variables, name, () => new Set<Step>()).add(member);

  const isOwnName = (node: AnyNode): boolean =>
    tree.variableAt(node)?.defs[0]?.node === root && isId(node, root);
  const writers = nodes.filter((node) => node.type === "ThisExpression" || isOwnName(node));
  const writes = findWrites(tree, [...free, ...writers]);
  const partOf = (name: Step, within: Span): Part => ({
    name,
    variables: new Set(uses.filter((use) => contains(within, use.span)).map((use) => use.name)),
    mentions: new Set(nodes.filter((node) => contains(within, node)).flatMap(mentionsOf)),
    paths: [...free, ...writers].filter((node) => contains(within, node)).map((node) => pathFrom(tree, node)),
    writes: writes.filter(({ position }) => within.start <= position && position < within.end),
  });

  const own = descendants(root, (node) => !/^(Function|ClassBody)/.test(node.type));
  const reads = new Map<string, Read[]>();
  for (const node of [...free, ...own.filter(({ type }) => type === "ThisExpression")]) {
    remember(reads, node.type === "Identifier" ? node.name : "this", () => []).push(...readsFrom(tree, node));
  }
  const members = classNode ? membersOf(classNode) : [];
  const edits: Edit[] = [...dropped, ...loaders, ...(classNode ? exposePrivateStatics(classNode) : [])];
  if (isMethod) edits.push({ start: span.start, end: root.start, text: "" });
  const keyword = isMethod ? keywordFor(root as FunctionExpression) : "";

  return {
    form: classNode ? "class" : root.type === "ArrowFunctionExpression" ? "arrow" : "function",
    strict: tree.strict,
    variables,
    reads,
    readsClock: free.some((node) => node.name === "Date" && mayReadClock(tree, node)),
    listed: new Set(free.filter((node) => isListed(tree, node)).map(({ name }) => name)),
    parts: classNode
      ? members.map((member) => partOf(partName(member), member))
      : [partOf("constructor", root)],
    usesThis: own.some((node) => node.type === "ThisExpression" && !isOnlyPassedOn(tree, node)),
    fillsMemo: allowedChangesIn(tree, nodes).some(({ memo, lazyGuard }) => memo ?? lazyGuard),
    needsItsClass:
      !classNode && own.some((node) => node.type === "Super" || node.type === "PrivateIdentifier"),
    hasPrivateMembers: members.some((member) => !member.static && member.key.type === "PrivateIdentifier"),
    privateStatics: classNode ? privateStatics(classNode) : [],
    methods: new Set(
      members
        .filter(({ type }) => type === "MethodDefinition")
        .map((member) =>
          tree.text.slice(member.start, member.end).replace(member.static ? /^static\s*/ : "", ""),
        ),
    ),
    early: [
      ...new Set(
        free.filter((node) => members.some(({ key }) => contains(key, node))).map(({ name }) => name),
      ),
    ],
    specifiers: nodes.flatMap(specifierOf),
    expression(boxed) {
      const boxes = free.filter(({ name }) => boxed?.has(name)).map((node) => boxEdit(tree, node));
      return `${keyword}\n${applyEdits(tree.text, span, [...edits, ...boxes])}`;
    },
  };
}

/** For an older target, a compiler gives `this` to the body of every async function, whether it needs it or not. */
function isOnlyPassedOn(tree: Tree, self: AnyNode): boolean {
  const call = tree.parentOf(self);
  if (call?.type !== "CallExpression" || !/__(awaiter|async)\)?$/.test(tree.textOf(call.callee)))
    return false;
  return descendants(call).every((node) => node === self || node.type !== "ThisExpression");
}

/** A method called on a member is most often a built-in one, so its name says nothing of the user's code. */
function pathFrom(tree: Tree, root: AnyNode): Part["paths"][number] {
  const made = tree.parentOf(root);
  const { top, path } = tree.chainFrom(made?.type === "NewExpression" && made.callee === root ? made : root);
  const call = tree.parentOf(top);
  const isInnerMethod = path.length > 1 && call?.type === "CallExpression" && call.callee === top;
  const variable = root.type === "Identifier" ? root.name : "this";
  return { variable, names: (isInnerMethod ? path.slice(0, -1) : path).flatMap(named) };
}

function readsFrom(tree: Tree, root: AnyNode): Read[] {
  const { top, path } = tree.chainFrom(root);
  if (path.includes(undefined)) return [path.slice(0, path.indexOf(undefined)) as Read];
  const parent = tree.parentOf(top);
  const pattern =
    parent?.type === "VariableDeclarator" && parent.id.type === "ObjectPattern" ? parent.id : undefined;
  const keys = pattern?.properties.map((item) =>
    item.type === "Property" ? keyName(item.key, item.computed) : undefined,
  );
  return keys && path.length === 0 && !keys.includes(undefined) ? keys.map((key) => [key!]) : [path as Read];
}

/** All but `new Date(value)`, `Date.parse`, `Date.UTC` and `instanceof Date` may. */
function mayReadClock(tree: Tree, date: AnyNode): boolean {
  const use = tree.parentOf(date)!;
  if (use.type === "NewExpression")
    return use.callee !== date || (use.arguments[0]?.type ?? "SpreadElement") === "SpreadElement";
  if (use.type === "MemberExpression")
    return !["parse", "UTC", "prototype"].includes(keyName(use.property, use.computed) ?? "");
  return use.type !== "BinaryExpression";
}

function isListed(tree: Tree, node: AnyNode): boolean {
  const call = tree.parentOf(node);
  return (
    call?.type === "CallExpression" && call.arguments[0] === node && LISTS_KEYS.test(tree.textOf(call.callee))
  );
}

function isId(node: AnyNode, root: AnyNode): boolean {
  return (
    node.type === "Identifier" && "id" in root && (root.id as { name: string } | null)?.name === node.name
  );
}

type Member = Extract<AnyNode, { type: "MethodDefinition" | "PropertyDefinition" }>;

function membersOf(node: ClassExpression): Member[] {
  return node.body.body.filter((member) => member.type !== "StaticBlock");
}

function partName(member: Member): Step {
  return member.type === "PropertyDefinition" ? "constructor" : keyName(member.key, member.computed);
}

function mentionsOf(node: AnyNode): string[] {
  if (node.type === "Literal") return typeof node.value === "string" ? [node.value] : [];
  if (node.type === "MemberExpression") return named(keyName(node.property, node.computed));
  if (node.type === "ObjectPattern") {
    return node.properties.flatMap((item) =>
      item.type === "Property" ? named(keyName(item.key, item.computed)) : [],
    );
  }
  const callee = node.type === "CallExpression" ? node.callee : undefined;
  const isComputedCall = callee?.type === "MemberExpression" && !keyName(callee.property, callee.computed);
  return isComputedCall ? [ANY_MEMBER] : [];
}

function named(step: Step): string[] {
  return step === undefined || step === ANY_MEMBER ? [] : [step];
}

function specifierOf(node: AnyNode): string[] {
  const isLoad =
    node.type === "CallExpression" &&
    node.callee.type === "Identifier" &&
    /require|import/.test(node.callee.name);
  const argument = isLoad ? node.arguments[0] : node.type === "ImportExpression" ? node.source : undefined;
  return argument?.type === "Literal" && typeof argument.value === "string" ? [argument.value] : [];
}

function boxEdit(tree: Tree, node: AnyNode & { name: string }): Edit {
  const parent = tree.parentOf(node);
  const key = parent?.type === "Property" && parent.shorthand ? `${node.name}: ` : "";
  return { start: node.start, end: node.end, text: `${key}${node.name}.v` };
}
