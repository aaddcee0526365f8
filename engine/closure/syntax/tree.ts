// This file wraps a function's syntax tree, and answers the questions that the analyses ask of it.
import { parse, type AnyNode, type Expression, type Identifier, type Program } from "acorn";
import { analyze, type Reference, type ScopeManager, type Variable } from "eslint-scope";

/** A property name, or `undefined` for one that is computed. */
export type Step = string | undefined;

/** An expression such as `a.b[i].c`, as its root and the steps from there. */
export interface Chain {
  readonly root: AnyNode;
  readonly path: readonly Step[];
}

export class Tree {
  readonly program: Program;
  readonly strict: boolean;
  readonly scopes: ScopeManager;
  readonly #parents = new Map<AnyNode, AnyNode>();
  readonly #references = new Map<unknown, Reference>();

  constructor(readonly text: string) {
    const options = {
      ecmaVersion: "latest",
      ranges: true,
      allowSuperOutsideMethod: true,
      allowReturnOutsideFunction: true,
      checkPrivateFields: false,
    } as const;
    try {
      this.program = parse(text, { ...options, sourceType: "module", allowReturnOutsideFunction: false });
    } catch {
      this.program = parse(text, { ...options, sourceType: "script" });
    }
    this.strict = this.program.sourceType === "module";
    this.scopes = analyze(this.program as Parameters<typeof analyze>[0], {
      ecmaVersion: 2025,
      sourceType: this.program.sourceType,
      nodejsScope: !this.strict,
      ignoreEval: true,
    });
    for (const node of descendants(this.program)) {
      for (const child of childrenOf(node)) this.#parents.set(child, node);
    }
    for (const scope of this.scopes.scopes) {
      for (const reference of scope.references) this.#references.set(reference.identifier, reference);
    }
  }

  parentOf(node: AnyNode): AnyNode | undefined {
    return this.#parents.get(node);
  }

  *ancestorsOf(node: AnyNode): Generator<[child: AnyNode, parent: AnyNode]> {
    for (let child = node, parent; (parent = this.parentOf(child)); child = parent) yield [child, parent];
  }

  /** Without spaces, so that two spellings of one expression compare equal. */
  textOf(node: AnyNode): string {
    return this.text.slice(node.start, node.end).replace(/\s+/g, "").replaceAll("?.", ".");
  }

  referenceAt(node: AnyNode): Reference | undefined {
    return this.#references.get(node);
  }

  /** The variable that an identifier names, unless it is declared outside the text. */
  variableAt(node: AnyNode): Variable | undefined {
    return this.referenceAt(node)?.resolved ?? undefined;
  }

  isFree(node: AnyNode): node is Identifier {
    return this.referenceAt(node)?.resolved === null;
  }

  /** Every expression that is ever assigned to a variable. */
  valuesOf(variable: Variable): Expression[] {
    return variable.references.flatMap(({ writeExpr }) => (writeExpr ? [writeExpr as Expression] : []));
  }

  /** The longest chain of members, and of `get` calls, that starts at `root`. */
  chainFrom(root: AnyNode): { top: AnyNode; path: Step[] } {
    const path: Step[] = [];
    let top = root;
    for (const [child, parent] of this.ancestorsOf(root)) {
      if (parent.type === "MemberExpression" && parent.object === child) {
        path.push(keyName(parent.property, parent.computed));
      } else if (parent.type === "CallExpression" && parent.callee === child && path.at(-1) === "get") {
        path[path.length - 1] = undefined;
      } else if (parent.type !== "ChainExpression") break;
      top = parent;
    }
    return { top, path };
  }
}

export function chainOf(node: AnyNode): Chain {
  if (node.type === "ChainExpression") return chainOf(node.expression);
  if (node.type !== "MemberExpression") return { root: node, path: [] };
  const { root, path } = chainOf(node.object);
  return { root, path: [...path, keyName(node.property, node.computed)] };
}

/** The variable that a call starts at, also in a compiler's spelling `(0, module.f)(…)`. */
export function rootOfCallee({ callee }: { readonly callee: AnyNode }): AnyNode {
  return chainOf(callee.type === "SequenceExpression" ? callee.expressions.at(-1)! : callee).root;
}

export function keyName(key: AnyNode, computed: boolean): Step {
  if (key.type === "Literal") return String(key.value);
  if (key.type === "PrivateIdentifier") return `#${key.name}`;
  return key.type === "Identifier" && !computed ? key.name : undefined;
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export interface Span {
  readonly start: number;
  readonly end: number;
}

export function isFunction(node: AnyNode): boolean {
  return node.type.includes("Function");
}

/** tsx wraps a function in a call that names it. */
export function isNaming(node: AnyNode): boolean {
  return node.type === "CallExpression" && keyName(node.callee, false) === "__name";
}

/** A node and all below it, without what lies below a node for which `enter` is false. */
export function descendants(root: AnyNode, enter: (node: AnyNode) => boolean = () => true): AnyNode[] {
  const found = [root];
  for (const node of found) {
    if (node === root || enter(node)) for (const child of childrenOf(node)) found.push(child);
  }
  return found;
}

function childrenOf(node: AnyNode): AnyNode[] {
  const children: AnyNode[] = [];
  for (const value of Object.values(node) as unknown[]) {
    if (isNode(value)) children.push(value);
    else if (Array.isArray(value)) for (const item of value) if (isNode(item)) children.push(item);
  }
  return children;
}

function isNode(value: unknown): value is AnyNode {
  return typeof value === "object" && value !== null && "type" in value;
}
