// A package is fresh on a worker. This finds what the program did to set it up, so that a worker can do the same.
import { isAbsolute } from "node:path";
import { types } from "node:util";
import type { Setting, Setup } from "../graph";
import { findSetup, packageName, type ModuleSetup } from "../syntax/setup";
import { callers, isEngineFile } from "../trace/site";
import { pathOf } from "../trace/source-maps";
import { isObject, offsetAt, ownValue, remember } from "../values";
import { packageOf } from "./exports";
import { knownScripts, scriptSources, type Script } from "./inspector";

/** An object with more members than this holds data, not options. */
const MOST_OPTIONS = 1024;

/** A longer script is a bundled tool, such as the compiler. */
const LONGEST_MODULE = 500_000;

const sources = new Map<string, string>();
const setups = new Map<string, ModuleSetup | undefined>();

/** The statements that have set up the package of a module so far, with the specifiers that they load. */
export function setupOf(module: string): (Setup & { readonly specifiers: readonly string[] })[] {
  const { name } = packageOf(module)!;
  const scripts = knownScripts().filter(isUsersModule);
  const unread = scripts.map(({ id }) => id).filter((id) => !sources.has(id));
  scriptSources(unread).forEach((source, index) => sources.set(unread[index]!, source));

  return scripts.flatMap(({ id, url }) => {
    const source = sources.get(id)!;
    const setup = loads(source, name) ? remember(setups, id, () => analyse(source)) : undefined;
    const statements = setup?.statements.filter(({ target }) => target === name) ?? [];
    if (statements.length === 0) return [];
    // A module that is still loading has run only the statements above the one that it is at.
    const file = pathOf(url);
    const frame = callers().findLast((caller) => pathOf(caller.url) === file);
    const at = frame && offsetAt(source, frame.line - 1, frame.column - 1);
    return statements
      .filter(({ offset }) => at === undefined || offset < at || !setup!.isTopLevel(at))
      .map(({ code, specifiers, offset }) => ({ key: `${file} ${offset}`, file, code, specifiers }));
  });
}

/** The simple values on an export and on what holds it, which is where most packages keep their options. */
export function settingsOf(root: unknown, path: readonly string[]): Setting[] {
  const settings: Setting[] = [];
  const gather = (holder: unknown, at: readonly string[], goDeeper: boolean): void => {
    if (!isObject(holder) || types.isProxy(holder) || types.isModuleNamespaceObject(holder)) return;
    const keys = Array.isArray(holder) || ArrayBuffer.isView(holder) ? [] : Object.keys(holder);
    for (const key of keys.length > MOST_OPTIONS ? [] : keys) {
      const value = ownValue(holder, key);
      const isSimple = ["string", "number", "boolean"].includes(typeof value) || types.isRegExp(value);
      if (isSimple) settings.push([at, key, value]);
      else if (goDeeper) gather(value, [...at, key], false);
    }
  };
  let holder = root;
  for (let depth = 0; isObject(holder) && depth <= path.length; depth++) {
    gather(holder, path.slice(0, depth), true);
    holder = Reflect.get(holder, path[depth] ?? "");
  }
  return settings;
}

function isUsersModule({ url, length }: Script): boolean {
  return length <= LONGEST_MODULE && isAbsolute(pathOf(url)) && !packageOf(url) && !isEngineFile(url);
}

function loads(source: string, name: string): boolean {
  const specifiers = source.matchAll(/(?:\bfrom|\bimport|require\(|_import__\()\s*["']([^"'\n]+)/g);
  return [...specifiers].some(([, specifier]) => packageName(specifier!) === name);
}

function analyse(source: string): ModuleSetup | undefined {
  try {
    return findSetup(source, loadedScriptFor);
  } catch (error) {
    // A script that only makes sense inside a wrapper is no module of the user's.
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function loadedScriptFor(specifier: string): string {
  const tail = specifier.slice(specifier.lastIndexOf("/node_modules/")).split("?")[0]!;
  return knownScripts().find(({ url }) => tail.startsWith("/") && url.endsWith(tail))?.url ?? specifier;
}
