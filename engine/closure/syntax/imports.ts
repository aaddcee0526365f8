// Writes the packages that a module imports, and its constants, as expressions that a worker can evaluate.
import type { AnyNode, ImportDeclaration, VariableDeclarator } from "acorn";
import type { Variable } from "eslint-scope";
import { IMPORT } from "../graph";
import { chainOf, contains, descendants, isFunction, isNaming, keyName, type Tree } from "./tree";

export interface Portable {
  /** For the body of an async function that has `require` and our stand-in for `import`. */
  readonly code: string;
  /** What the code loads. */
  readonly specifiers: readonly string[];
  /** The package that the value is, or is a member of. */
  readonly packageName?: string;
}

/** Gives a module the shape that compilers and test runners give it: its exports, and itself as the default. */
const INTEROP = "((m) => ({ default: m, ...m.default, ...m }))";

export class Imports {
  /** Ends the search where constants are defined by each other. */
  readonly #unfinished = new Set<Variable>();

  /** `locate` turns a specifier that a test runner rewrote into one that Node can load. */
  constructor(
    private readonly tree: Tree,
    private readonly locate: (specifier: string) => string,
  ) {}

  /** The package in `import "a"`, `require("a").b`, a compiler's `__toESM(require("a"))`, or a test runner's import. */
  loadedBy(node: AnyNode): Portable | undefined {
    if (node.type === "ImportDeclaration") return imported(String(node.source.value));
    if (node.type === "AwaitExpression") return this.loadedBy(node.argument);
    if (node.type === "MemberExpression") {
      return memberOf(this.loadedBy(node.object), keyName(node.property, node.computed));
    }
    if (node.type !== "CallExpression") return undefined;
    const callee = keyName(node.callee, false) ?? "";
    if (/^__(toESM|importDefault|importStar)$/.test(callee)) {
      const module = this.loadedBy(node.arguments[0]!);
      return module && { ...module, code: `${INTEROP}(${module.code})` };
    }
    const specifier = specifierIn(node);
    if (specifier === undefined) return undefined;
    return callee === "require"
      ? packageAt(specifier, `require(${JSON.stringify(specifier)})`)
      : imported(this.locate(specifier));
  }

  /** What an identifier names, if it is a package, one of its exports, or a constant that any process can work out. */
  valueOf(identifier: AnyNode): Portable | undefined {
    const variable = this.tree.variableAt(identifier);
    const [definition] = variable?.defs ?? [];
    if (definition?.type === "ImportBinding") {
      const item = definition.node as ImportDeclaration["specifiers"][number];
      const module = this.loadedBy(definition.parent as AnyNode);
      if (item.type === "ImportNamespaceSpecifier") return module;
      return memberOf(module, item.type === "ImportSpecifier" ? keyName(item.imported, false) : "default");
    }
    if (definition?.type === "FunctionName") return this.#constant(definition.node as AnyNode, variable!);
    if (definition?.type !== "Variable" || this.tree.valuesOf(variable!).length !== 1) return undefined;
    const { id, init } = definition.node as VariableDeclarator;
    const value = init ? (this.loadedBy(init) ?? this.#constant(init, variable!)) : undefined;
    if (id.type !== "ObjectPattern") return id.type === "Identifier" ? value : undefined;
    const item = id.properties.find((each) => each.type === "Property" && each.value === definition.name);
    return item?.type === "Property" ? memberOf(value, keyName(item.key, item.computed)) : undefined;
  }

  /** An expression with all that it uses, if a worker can have all of that. */
  detach(expression: AnyNode): Portable | undefined {
    const own = descendants(expression, ({ type }) => type !== "FunctionExpression");
    if (!isFunction(expression) && own.some(({ type }) => type === "ThisExpression")) return undefined;
    const values = new Map<string, Portable>();
    for (const node of descendants(expression)) {
      if (node.type === "MetaProperty") return undefined;
      if (node.type !== "Identifier" || !this.tree.referenceAt(node)) continue;
      const definition = this.tree.variableAt(node)?.defs[0];
      if (definition ? contains(expression, definition.name as AnyNode) : isEverywhere(node.name)) continue;
      const value = this.valueOf(node);
      if (!value) return undefined;
      values.set(node.name, value);
    }
    const declarations = Array.from(values, ([name, { code }]) => `const ${name} = ${code};`);
    const text = this.tree.text.slice(expression.start, expression.end);
    return {
      code: `(await (async () => { ${declarations.join(" ")} return (${text}); })())`,
      specifiers: [...values.values()].flatMap(({ specifiers }) => specifiers),
    };
  }

  #constant(init: AnyNode, variable: Variable): Portable | undefined {
    const nodes = isFunction(init) ? [] : descendants(init, (node) => !isFunction(node));
    const doesWork = nodes.some(
      (node) => /^(Call|New|Await|Import|Tagged)/.test(node.type) && !isNaming(node),
    );
    // Beyond its declaration and one use, other code may have changed it.
    const mayHaveChanged =
      variable.references.length > 2 && nodes.some(({ type }) => /^(Object|Array)Expression$/.test(type));
    if (doesWork || mayHaveChanged || this.#unfinished.has(variable)) return undefined;
    this.#unfinished.add(variable);
    const value = this.detach(init);
    const root = value && this.valueOf(chainOf(init).root);
    this.#unfinished.delete(variable);
    return value && { ...value, packageName: root?.packageName };
  }
}

/** Empty for a relative or built-in module. */
export function packageName(specifier: string): string {
  return /^(@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/.exec(specifier.split("/node_modules/").at(-1)!)?.[0] ?? "";
}

/** What a call of `require`, or of a test runner's stand-in for `import`, loads. */
export function specifierIn(node: AnyNode): string | undefined {
  if (node.type !== "CallExpression" || node.arguments[0]?.type !== "Literal") return undefined;
  const isLoad = ["require", "__vite_ssr_import__"].includes(keyName(node.callee, false) ?? "");
  return isLoad ? String(node.arguments[0].value) : undefined;
}

function isEverywhere(name: string): boolean {
  return name === "require" || name in globalThis;
}

function imported(specifier: string): Portable | undefined {
  return packageAt(specifier, `${INTEROP}(await ${IMPORT}(${JSON.stringify(specifier)}))`);
}

function packageAt(specifier: string, code: string): Portable | undefined {
  const name = packageName(specifier);
  return name ? { code, specifiers: [specifier], packageName: name } : undefined;
}

function memberOf(value: Portable | undefined, name: string | undefined): Portable | undefined {
  return value && name !== undefined
    ? { ...value, code: `${value.code}[${JSON.stringify(name)}]` }
    : undefined;
}
