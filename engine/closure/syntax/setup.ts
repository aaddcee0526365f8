// Finds the statements at the top of a module that set a package up, such as `dayjs.extend(utc)`, and
// writes each as code that a worker can repeat.
import type { AnyNode, BlockStatement, ImportDeclaration, Program, VariableDeclarator } from "acorn";
import { IMPORT } from "../graph";
import { chainOf, contains, descendants, isFunction, keyName, Tree } from "./tree";

export interface SetupStatement {
  /** The name of the package that it sets up. */
  readonly target: string;
  /** The body of an async function that has `require` and our stand-in for `import`. */
  readonly code: string;
  readonly specifiers: readonly string[];
  readonly offset: number;
}

export interface ModuleSetup {
  readonly statements: readonly SetupStatement[];
  /** Whether an offset lies in code that runs while the module loads. */
  isTopLevel(offset: number): boolean;
}

/** A variable that holds a package, one of its exports, or a literal. */
interface Known {
  readonly expression: string;
  readonly specifier?: string;
}

/** Only such calls are repeated: any other might do work, such as emptying a folder. */
const SETS_UP = /^(extend|use|mixin|locale|config|set|(set|update|define)[A-Z]\w*|register\w*)$/;

/** Gives a module the shape that compilers and test runners give it: its exports, and itself as the default. */
const INTEROP = "((m) => ({ default: m, ...m.default, ...m }))";

/** `locate` turns a specifier that a test runner rewrote into one that Node can load. */
export function findSetup(script: string, locate: (specifier: string) => string): ModuleSetup {
  const tree = new Tree(script);
  const top = topOf(tree);
  const known = new Map<string, Known>();
  const statements: SetupStatement[] = [];
  for (const statement of top.body) {
    if (statement.type === "ImportDeclaration") declareImports(statement, known);
    if (statement.type === "VariableDeclaration") {
      for (const declarator of statement.declarations) declare(declarator, known, locate);
    }
    const found = setupIn(tree, statement, known, locate);
    if (found) statements.push(found);
  }
  const functions = descendants(top).filter(isFunction);
  return { statements, isTopLevel: (start) => !functions.some((fn) => contains(fn, { start, end: start })) };
}

/** Empty for a relative or built-in module. */
export function packageName(specifier: string): string {
  return /^(@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/.exec(specifier.split("/node_modules/").at(-1)!)?.[0] ?? "";
}

/** tsx and vitest wrap a module in a function, which runs to the end of the script. */
function topOf(tree: Tree): Program | BlockStatement {
  const load = descendants(tree.program).find((node) => loadedBy(node) !== undefined);
  const ancestors = load ? [...tree.ancestorsOf(load)].map(([, parent]) => parent) : [];
  const block = ancestors.find((node) => node.type === "BlockStatement");
  const isWrapper = block && /^[\s}();]*$/.test(tree.text.slice(block.end, tree.program.body.at(-1)!.end));
  return isWrapper && ancestors.at(-2)?.type === "ExpressionStatement" ? block : tree.program;
}

function setupIn(
  tree: Tree,
  statement: AnyNode,
  known: ReadonlyMap<string, Known>,
  locate: (specifier: string) => string,
): SetupStatement | undefined {
  const offset = statement.start;
  const expression = statement.type === "ExpressionStatement" ? statement.expression : undefined;
  const isBare = statement.type === "ImportDeclaration" && statement.specifiers.length === 0;
  const bare = isBare ? imported(String(statement.source.value)) : expression && moduleIn(expression, locate);
  if (bare?.specifier) {
    return {
      target: packageName(bare.specifier),
      code: bare.expression,
      specifiers: [bare.specifier],
      offset,
    };
  }

  const subject = expression && subjectOf(expression);
  const specifier = subject?.type === "Identifier" ? known.get(subject.name)?.specifier : undefined;
  if (!specifier) return undefined;
  const references = descendants(statement)
    .filter((node) => node.type === "Identifier")
    .filter((node) => {
      const definition = tree.variableAt(node)?.defs[0];
      return definition && !contains(statement, definition.name as AnyNode);
    });
  const names = [...new Set(references.map(({ name }) => name))];
  if (!names.every((name) => known.has(name))) return undefined;
  const declarations = names.map((name) => `const ${name} = ${known.get(name)!.expression};`);
  return {
    target: packageName(specifier),
    code: [...declarations, tree.text.slice(statement.start, statement.end)].join("\n"),
    specifiers: names.flatMap((name) => known.get(name)!.specifier ?? []),
    offset,
  };
}

/** The `dayjs` of `dayjs.extend(utc)`, and the `Settings` of `Settings.defaultZone = "utc"`. */
function subjectOf(expression: AnyNode): AnyNode | undefined {
  if (expression.type === "AssignmentExpression" && expression.left.type === "MemberExpression") {
    return chainOf(expression.left).root;
  }
  if (expression.type !== "CallExpression") return undefined;
  const { callee } = expression;
  const { root, path } = chainOf(callee.type === "SequenceExpression" ? callee.expressions.at(-1)! : callee);
  return SETS_UP.test(path.at(-1) ?? keyName(root, false) ?? "") ? root : undefined;
}

function declareImports({ source, specifiers }: ImportDeclaration, known: Map<string, Known>): void {
  const module = imported(String(source.value));
  if (!packageName(module.specifier!)) return;
  for (const item of specifiers) {
    const name = item.type === "ImportSpecifier" ? keyName(item.imported, false) : "default";
    known.set(item.local.name, item.type === "ImportNamespaceSpecifier" ? module : memberOf(module, name));
  }
}

function declare(
  { id, init }: VariableDeclarator,
  known: Map<string, Known>,
  locate: (specifier: string) => string,
): void {
  const value = init?.type === "Literal" ? { expression: init.raw! } : init && moduleIn(init, locate);
  if (!value) return;
  if (id.type === "Identifier") known.set(id.name, value);
  for (const item of id.type === "ObjectPattern" ? id.properties : []) {
    if (item.type === "Property" && item.value.type === "Identifier") {
      known.set(item.value.name, memberOf(value, keyName(item.key, item.computed)));
    }
  }
}

/** The package in `require("a")`, `require("a").b`, a compiler's `__toESM(require("a"))`, or a test runner's import. */
function moduleIn(node: AnyNode, locate: (specifier: string) => string): Known | undefined {
  if (node.type === "AwaitExpression") return moduleIn(node.argument, locate);
  if (node.type === "MemberExpression") {
    const module = moduleIn(node.object, locate);
    return module && memberOf(module, keyName(node.property, node.computed));
  }
  if (node.type !== "CallExpression") return undefined;
  const callee = keyName(node.callee, false) ?? "";
  if (/^__(toESM|importDefault|importStar)$/.test(callee)) {
    const module = moduleIn(node.arguments[0]!, locate);
    return module && { ...module, expression: `${INTEROP}(${module.expression})` };
  }
  const specifier = loadedBy(node);
  if (specifier === undefined || !packageName(specifier)) return undefined;
  if (callee === "require") return { specifier, expression: `require(${JSON.stringify(specifier)})` };
  return imported(locate(specifier));
}

function loadedBy(node: AnyNode): string | undefined {
  if (node.type !== "CallExpression" || node.arguments[0]?.type !== "Literal") return undefined;
  const isLoad = ["require", "__vite_ssr_import__"].includes(keyName(node.callee, false) ?? "");
  return isLoad ? String(node.arguments[0].value) : undefined;
}

function imported(specifier: string): Known {
  return { specifier, expression: `${INTEROP}(await ${IMPORT}(${JSON.stringify(specifier)}))` };
}

function memberOf(module: Known, name: string | undefined): Known {
  return { ...module, expression: `${module.expression}[${JSON.stringify(name)}]` };
}
