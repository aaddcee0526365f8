// This file reads the user's modules as V8 runs them, and follows a name across them to its declaration.
import { existsSync, realpathSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, isAbsolute, resolve } from "node:path";
import type { AnyNode } from "acorn";
import type { Variable } from "eslint-scope";
import { ACTIONS } from "../../../plan/actions";
import { OPERATORS } from "../../../plan/operators";
import { knownScripts, scriptById, scriptSources, type Script } from "../../inspector";
import {
  exportNamed,
  initialiserOf,
  returning,
  variableNamed,
  type Fragment,
} from "../../syntax/declarations";
import { importOf, loadedBy, packageName, type Import } from "../../syntax/imports";
import { ModuleSyntax, type Position } from "../../syntax/statements";
import type { Chain, Step } from "../../syntax/tree";
import { isEngineFile, type Caller } from "../../trace/site";
import { originalSite, pathOf } from "../../trace/source-maps";
import { offsetAt, remember } from "../../values";
import { locateModule, packageOf } from "../../packages";

/** A variable of the user's, or an expression such as an argument or a field's initialiser. There is one such object for each. */
export interface Declaration {
  readonly module: UserModule;
  readonly name: string;
  readonly variable: Variable | undefined;
  readonly initialiser: Fragment | undefined;
  /** The parameters and variables that its value was found to be passed on to. */
  readonly aliases: Set<Declaration>;
}

/** A module that a worker can load by itself: a package, one of Node's, or a JSON file. */
export interface External extends Import {
  readonly importer: string;
}

/** What an expression such as `a.b.c` starts from, and the members that it reads from there. */
export type Meaning = { readonly path: readonly Step[] } & (
  | { readonly declaration: Declaration; readonly external?: undefined }
  | { readonly external: External; readonly declaration?: undefined }
);

/** A longer script is a bundled tool, such as the compiler. */
const MAX_MODULE_LENGTH = 500_000;

const MAX_QUOTED = 60;

/** The scripts that we compile from pieces of a module have its URL too. They start with this. */
export const FRAGMENT_MARK = "/* stagelight fragment */";
/** The build starts the launcher's bundles with this. In an editor they lie in no package. */
const LAUNCHER_MARK = "/* stagelight launcher */";

/** The names of the engine's functions that take callbacks. */
export const RUN_ON_WORKERS = new Set(["perWorker", ...Object.keys(OPERATORS), ...Object.keys(ACTIONS)]);

const modules = new Map<string, UserModule>();
let listed: { from?: readonly Script[]; modules: UserModule[] } = { modules: [] };

export class UserModule {
  readonly file: string;
  readonly #declarations = new Map<object, Declaration>();
  readonly #isInstalled = new Map<string, boolean>();
  #syntax: ModuleSyntax | null | undefined;

  constructor(
    readonly script: Script,
    readonly source: string,
  ) {
    this.file = pathOf(script.url);
  }

  /** `null` for a script that makes sense only inside a wrapper that we cannot see. */
  get syntax(): ModuleSyntax | null {
    try {
      return this.#syntax === undefined ? (this.#syntax = new ModuleSyntax(this.source)) : this.#syntax;
    } catch (error) {
      if (error instanceof SyntaxError) return (this.#syntax = null);
      throw error;
    }
  }

  /** As in `job.ts:12`. */
  placeOf({ start }: AnyNode): string {
    const before = this.source.slice(0, start).split("\n");
    const { file, line } = originalSite(this.script.url, before.length, before.at(-1)!.length + 1);
    return `${file.split(/[\\/]/).at(-1)}:${line}`;
  }

  /** As in "`money.init(10)` at job.ts:12". The text is compiled, so imports are given their own names back. */
  quote(node: AnyNode): string {
    const text = this.source.slice(node.start, node.end).replace(/\s+/g, " ");
    const plain = text
      .replace(/\(0, ?\w+\.(\w+)\)/g, "$1")
      .replace(/\b(__vi\w+__|import_\w+)\.|\.default\b/g, "");
    return `\`${plain.length > MAX_QUOTED ? `${plain.slice(0, MAX_QUOTED)}…` : plain}\` at ${this.placeOf(node)}`;
  }

  /** Where each frame that runs this module's code stands, the innermost first. */
  offsetsOf(stack: readonly Caller[]): number[] {
    return stack
      .filter(({ url }) => pathOf(url) === this.file)
      .map(({ line, column }) => offsetAt(this.source, line - 1, column - 1));
  }

  declarationOf(expression: AnyNode, name: string): Declaration {
    return remember(this.#declarations, expression, () => {
      return {
        module: this,
        name,
        variable: undefined,
        initialiser: returning(expression),
        aliases: new Set(),
      };
    });
  }

  isTopLevel({ scope }: Variable): boolean {
    const { start } = scope.variableScope.block as AnyNode;
    return scope.variableScope.type !== "function" || this.syntax!.functionAt(start) === undefined;
  }

  meaningOf({ root, path }: Chain): Meaning | undefined {
    const { tree } = this.syntax!;
    const loaded = root.type === "Identifier" ? undefined : loadedBy(tree, root);
    if (loaded) return this.#followImport(loaded, path);
    return root.type === "Identifier" ? this.meaningOfName(root.name, root.start, path) : undefined;
  }

  meaningOfName(name: string, offset: number, path: readonly Step[]): Meaning | undefined {
    if (name === "exports") return this.#followExport(path);
    const variable = variableNamed(this.syntax!.tree, name, offset);
    return variable && this.#meaningOfVariable(variable, path);
  }

  #meaningOfVariable(variable: Variable, path: readonly Step[]): Meaning | undefined {
    const { tree } = this.syntax!;
    const imported = importOf(tree, variable);
    if (imported) return this.#followImport(imported, path);
    const declare = (): Declaration => {
      const initialiser = initialiserOf(tree, variable);
      return { module: this, name: variable.name, variable, initialiser, aliases: new Set() };
    };
    return { declaration: remember(this.#declarations, variable, declare), path };
  }

  /** Each runner resolves specifiers in its own way, so we look among the modules that it has loaded. */
  #followImport(imported: Import, members: readonly Step[]): Meaning | undefined {
    const external = this.#externalFor(imported);
    if (external) return { external, path: members };
    const path = [...imported.path, ...members];
    const named = userModules().filter((module) => module !== this && isNamedBy(module, imported, this.file));
    const meaning = named.length === 1 ? named[0]!.#followExport(path) : undefined;
    if (meaning || !path[0] || path[0] === "default") return meaning;
    // Behind an alias or an `export *`, the name alone must do.
    const declarers = userModules().filter((module) => module !== this && module.#declares(path[0]!));
    return declarers.length === 1 ? declarers[0]!.#followExport(path) : undefined;
  }

  #followExport(path: readonly Step[]): Meaning | undefined {
    if (!this.syntax) return undefined;
    const { tree, top } = this.syntax;
    const [name] = path;
    const member = name === undefined ? undefined : exportNamed(tree, top, name);
    const exported = member ?? exportNamed(tree, top, undefined);
    const rest = member || name === "default" ? path.slice(1) : path;
    if (!exported) return undefined;
    if ("variable" in exported) return this.#meaningOfVariable(exported.variable, rest);
    if ("specifier" in exported) return this.#followImport(exported, rest);
    return { declaration: this.declarationOf(exported.expression, name ?? "default"), path: rest };
  }

  #declares(name: string): boolean {
    const syntax = this.source.includes(name) ? this.syntax : null;
    const exported = syntax && exportNamed(syntax.tree, syntax.top, name);
    if (!exported || "specifier" in exported) return false;
    return "expression" in exported || !importOf(syntax.tree, exported.variable);
  }

  #externalFor(imported: Import): External | undefined {
    const { specifier } = imported;
    const external = { ...imported, importer: this.file };
    if (isBuiltin(specifier)) return external;
    if (specifier.endsWith(".json"))
      return { ...external, by: imported.by === "import" ? "interop" : imported.by };
    if (!packageName(specifier)) return undefined;
    if (specifier.includes("/node_modules/")) {
      // Vitest has resolved it, to a path from the project's root.
      const tail = specifier.slice(specifier.lastIndexOf("/node_modules/")).split("?")[0]!;
      return {
        ...external,
        specifier: knownScripts().find(({ url }) => url.endsWith(tail))?.url ?? specifier,
      };
    }
    const isInstalled = remember(this.#isInstalled, specifier, () => {
      const located = locateModule(specifier, this.file);
      return located !== undefined && existsSync(located) && packageOf(realpathSync(located)) !== null;
    });
    return isInstalled ? external : undefined;
  }
}

/** In the order in which V8 compiled them. */
export function userModules(): UserModule[] {
  const all = knownScripts();
  if (listed.from === all) return listed.modules;
  const scripts = all.filter(mayBeUserModule);
  const unread = scripts.filter(({ id }) => !modules.has(id));
  scriptSources(unread.map(({ id }) => id)).forEach((source, index) => {
    modules.set(unread[index]!.id, new UserModule(unread[index]!, source));
  });
  listed = {
    from: all,
    modules: scripts
      .map(({ id }) => modules.get(id)!)
      .filter(({ source }) => !source.startsWith(FRAGMENT_MARK) && !source.startsWith(LAUNCHER_MARK)),
  };
  return listed.modules;
}

export function userModuleOf(scriptId: string): UserModule | undefined {
  const script = scriptById(scriptId);
  return script && mayBeUserModule(script)
    ? userModules().find((each) => each.script.id === scriptId)
    : undefined;
}

/** The calls of a function in the user's modules, but for those that hand it to the workers. */
export function callsOf(name: string): { caller: UserModule; position: Position & { passedTo?: string } }[] {
  return userModules()
    .filter(({ source }) => source.includes(name))
    .flatMap((caller) =>
      (caller.syntax?.callsOf(name) ?? [])
        .filter(({ passedTo = "" }) => !RUN_ON_WORKERS.has(passedTo))
        .map((position) => ({ caller, position })),
    );
}

function mayBeUserModule({ url, length }: Script): boolean {
  return length <= MAX_MODULE_LENGTH && isAbsolute(pathOf(url)) && !packageOf(url) && !isEngineFile(url);
}

function isNamedBy({ file }: UserModule, { specifier }: Import, importer: string): boolean {
  const stem = (path: string): string =>
    path.replaceAll("\\", "/").replace(/(\/index)?(\.[cm]?[jt]sx?)?$/, "");
  if (specifier.startsWith(".")) return stem(file) === stem(resolve(dirname(importer), specifier));
  // An alias, as in `@lib/shapes`, usually replaces only the start of a path.
  return stem(file).endsWith(stem(specifier).replace(/^[^/]*\/|^/, "/"));
}
