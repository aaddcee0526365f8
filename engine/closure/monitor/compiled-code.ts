// This file keeps each compiled function's syntax beside its variables, so that a check can follow a name in the
// source to the value, or to the helper function, that it means on this worker.
import type { AnyNode } from "acorn";
import { types } from "node:util";
import type { Copies } from "../census";
import { isFunction, keyName, type Tree } from "../syntax/tree";
import { constructorOf, findProperty, isObject, prototypeOf } from "../values";
import type { Call, FillSite, InstrumentedCode } from "./instrument";

/** The source of a function or a method, with the `this` that it is called on. */
export interface Callee {
  readonly code: CompiledCode;
  readonly node: AnyNode;
  readonly self: unknown;
}

/** What an expression such as `a.b.c` means, as far as that can be known without running anything. */
export interface Resolved {
  /** The whole expression. */
  readonly top: AnyNode;
  /** Its names, from the variable on. */
  readonly names: readonly (string | undefined)[];
  /** The value after each name. It ends early at a getter, at a computed name, or at a primitive. */
  readonly values: readonly unknown[];
  /** The user's functions, methods and getters on the way. */
  readonly callees: readonly Callee[];
}

const compiled = new WeakMap<object, CompiledCode>();

export function compiledCodeOf(value: unknown): CompiledCode | undefined {
  return isObject(value) ? compiled.get(value) : undefined;
}

/** One compiled function or class. */
export class CompiledCode {
  #fn: object | undefined;
  #read: (name: string) => unknown = () => undefined;

  constructor(
    private readonly instrumented: InstrumentedCode,
    readonly identity: { expect(copies: Copies): void },
  ) {}

  get fn(): object {
    return this.#fn!;
  }

  get tree(): Tree {
    return this.instrumented.tree();
  }

  get sites(): readonly FillSite[] {
    return this.instrumented.sites;
  }

  get memoLookups(): ReadonlySet<AnyNode> {
    return this.instrumented.memoLookups;
  }

  get packageSearches(): InstrumentedCode["packageSearches"] {
    return this.instrumented.packageSearches;
  }

  get memoiserCalls(): readonly Call[] {
    return this.instrumented.memoiserCalls;
  }

  get comparisonCount(): number {
    return this.instrumented.comparisonCount;
  }

  /** The function or the class itself. */
  get root(): AnyNode {
    const [statement] = this.tree.program.body;
    return statement!.type === "ExpressionStatement" ? statement.expression : statement!;
  }

  /** `read` gives the value of a free variable, or of an arrow function's `this`. */
  attach(fn: object, read: (name: string) => unknown): void {
    [this.#fn, this.#read] = [fn, read];
    compiled.set(fn, this);
  }

  /** `undefined` unless `node` is a free variable, the function's own name, or `this`. */
  resolve(node: AnyNode, self: unknown): Resolved | undefined {
    const { tree } = this;
    const isOwnName =
      node.type === "Identifier" &&
      tree.variableAt(node)?.defs[0]?.node === this.root &&
      tree.variableAt(node)!.defs[0]!.type !== "Parameter";
    if (node.type !== "ThisExpression" && !isOwnName && !tree.isFree(node)) return undefined;
    const name = node.type === "Identifier" ? node.name : "this";
    const first = isOwnName ? this.fn : name === "this" ? (this.#read(name) ?? self) : this.#read(name);
    const { top, path } = tree.chainFrom(node);
    const values = [first];
    const callees = calleesOf(first, undefined);
    for (const key of path) {
      const holder = values.at(-1);
      if (!isObject(holder) || types.isProxy(holder)) break;
      const members = key === undefined ? functionsIn(holder) : membersNamed(holder, key);
      // A field's initialiser ran on the driver.
      callees.push(...members.filter((member) => isFunction(member.node)));
      const descriptor = key === undefined ? undefined : findProperty(holder, key);
      if (!descriptor) break;
      const { value, get } = descriptor as { value?: unknown; get?: unknown };
      callees.push(...calleesOf(value ?? get, holder));
      if (get) break;
      values.push(value);
    }
    return { top, names: [name, ...path], values, callees };
  }

  /** The methods, accessors and fields of a class. */
  get members(): Extract<AnyNode, { type: "MethodDefinition" | "PropertyDefinition" }>[] {
    const { root } = this;
    return root.type === "ClassExpression"
      ? root.body.body.filter((member) => member.type !== "StaticBlock")
      : [];
  }
}

/** The code of that name in the classes of an instance, or in a class and its parents. */
export function membersNamed(self: object, name: string): Callee[] {
  const found: Callee[] = [];
  for (let link: object | null = self; link && !types.isProxy(link); link = prototypeOf(link)) {
    const code = compiledCodeOf(typeof link === "function" ? link : constructorOf(link));
    for (const { key, computed, value } of code?.members ?? []) {
      if (value && keyName(key, computed) === name) found.push({ code: code!, node: value, self });
    }
  }
  return found;
}

export function calleesOf(value: unknown, self: unknown): Callee[] {
  const code = compiledCodeOf(value);
  return code ? [{ code, node: code.root, self }] : [];
}

/** A computed name may pick any function of a small table. */
function functionsIn(table: object): Callee[] {
  const members = types.isMap(table)
    ? table.values()
    : Array.isArray(table)
      ? table.values()
      : fieldValuesOf(table);
  const callees: Callee[] = [];
  for (const member of members) {
    if (typeof member !== "function") break;
    callees.push(...calleesOf(member, table));
  }
  return callees;
}

function* fieldValuesOf(object: object): Generator<unknown> {
  if (ArrayBuffer.isView(object)) return;
  for (const name in object) yield findProperty(object, name)?.value;
}
