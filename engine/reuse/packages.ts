// This file vouches for a module of an npm package, by reading it and all that it loads. It holds them to the rules for
// callbacks, and also refuses any function that could leave something behind for its next call.
import { readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import type { AnyNode } from "acorn";
import { digestOf } from "../closure/digest";
import { changeThrough } from "../closure/syntax/changes";
import { descendants, isFunction, keyName, Tree } from "../closure/syntax/tree";
import { remember } from "../closure/values";
import { doubtAboutNodeModule, type Doubt } from "./built-ins";
import { doubtAboutCode, UNREADABLE } from "./code";
import { versionOf } from "./file-version";

/** Every run parses this much again, and a larger package is seldom pure throughout. */
const MAX_BYTES = 200_000;

const MODULE_VARIABLES = new Set(["module", "exports", "require"]);

export type Verdict = { readonly digest: string } | { readonly doubt: Doubt };

export class Packages {
  private readonly verdicts = new Map<string, Verdict>();

  /** `since` is a time before which no worker can have loaded a package. */
  constructor(private readonly since: number) {}

  judge(module: string): Verdict {
    return remember(this.verdicts, module, () => {
      const verdict = this.read(module);
      const name = /^.*node_modules[\\/]((@[^\\/]+[\\/])?[^\\/]+)/.exec(module)?.[1] ?? module;
      return "doubt" in verdict ? { doubt: `uses the package ${name}, which ${verdict.doubt}` } : verdict;
    });
  }

  private read(entry: string): Verdict {
    const files = new Set([entry]);
    const versions: string[] = [];
    let bytes = 0;
    try {
      for (const file of files) {
        const version = versionOf(file);
        if (!version || version.changed > this.since) return { doubt: "has only just changed" };
        versions.push(version.id);
        if (file.endsWith(".json")) continue;
        if ((bytes += version.size) > MAX_BYTES) return { doubt: "is too large to check" };
        const tree = new Tree(readFileSync(file, "utf8"));
        const doubt =
          doubtAboutCode(tree, (name) => MODULE_VARIABLES.has(name)) ??
          doubtAboutState(tree) ??
          followImports(tree, file, files);
        if (doubt) return { doubt };
      }
    } catch {
      // It is an addon, or is not JavaScript, or names a module that is not there.
      return { doubt: UNREADABLE };
    }
    return { digest: digestOf(versions.join("\n")) };
  }
}

/** Adds the files that a module loads to `files`. */
function followImports(tree: Tree, file: string, files: Set<string>): Doubt | undefined {
  for (const node of descendants(tree.program)) {
    const isModule = tree.isFree(node) && node.name === "module";
    if (isModule && tree.chainFrom(node).path[0] !== "exports") return UNREADABLE;
    const isRequire = tree.isFree(node) && node.name === "require";
    const source = isRequire ? argumentOf(tree, node) : "source" in node ? node.source : undefined;
    if (!isRequire && !source) continue;
    if (source?.type !== "Literal") return UNREADABLE;
    const specifier = String(source.value);
    if (isBuiltin(specifier)) {
      const doubt = doubtAboutNodeModule(specifier, []);
      if (doubt) return doubt;
    } else if (isRequire || specifier.startsWith(".")) {
      files.add(createRequire(file).resolve(specifier));
    } else {
      // A package may give `import` another file than the one that `require` resolves.
      return UNREADABLE;
    }
  }
  return undefined;
}

function argumentOf(tree: Tree, callee: AnyNode): AnyNode | undefined {
  const call = tree.parentOf(callee);
  return call?.type === "CallExpression" && call.callee === callee ? call.arguments[0] : undefined;
}

export function doubtAboutState(tree: Tree): Doubt | undefined {
  const keepsState = descendants(tree.program).some((node) => mayOutlastCall(tree, node));
  return keepsState ? "may keep state between calls" : undefined;
}

/** Whether a function changes something through `root` that is not plainly its own. */
function mayOutlastCall(tree: Tree, root: AnyNode): boolean {
  const isRoot = tree.referenceAt(root) !== undefined || /^(This|Call)Expression$/.test(root.type);
  const change = isRoot ? changeThrough(tree, root) : undefined;
  const owner = change && [...tree.ancestorsOf(root)].find(([, parent]) => isFunction(parent))?.[1];
  if (!change || !owner) return false;
  if (root.type === "CallExpression") return !/^(sort|reverse)$/.test(change.method ?? "");

  const depth = change.path.length + Number(change.method !== undefined);
  if (root.type === "ThisExpression") return depth > 1 || !isConstructor(tree, owner);
  const variable = tree.variableAt(root);
  const [definition] = variable?.defs ?? [];
  if (!variable || !definition || (variable.scope.variableScope.block as AnyNode) !== owner) return true;
  const isNew = ({ type }: AnyNode): boolean => /^(Array|Object|New)Expression$/.test(type);
  const holdsNewObject =
    definition.type === "Variable" &&
    variable.references.every(
      ({ writeExpr, partial }) => !writeExpr || (!partial && isNew(writeExpr as AnyNode)),
    );
  return depth > (holdsNewObject ? 1 : 0);
}

function isConstructor(tree: Tree, fn: AnyNode): boolean {
  const method = tree.parentOf(fn)!;
  return method.type === "MethodDefinition" && keyName(method.key, method.computed) === "constructor";
}
