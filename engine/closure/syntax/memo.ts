// The two kinds of write that lose nothing when each worker has its own copy: lazy initialisation, and
// a get-or-compute memo. Both store only what any worker would compute again.
import type { AnyNode } from "acorn";
import type { Variable } from "eslint-scope";
import { guardsOf, type Guard } from "./guards";
import { chainOf, contains, descendants, isFunction, keyName, type Span, type Tree } from "./tree";

/** An expression that changes `target`: an assignment to it, or a call of one of its methods. */
export interface Change {
  readonly node: AnyNode;
  readonly target: AnyNode;
}

/** Whether a change is part of `if (!table) table = load()`, where `load` needs nothing from the record. */
export function isLazyInitialisation(tree: Tree, change: Change, all: readonly Change[]): boolean {
  return guardsOf(tree, change.node).some(({ test, missing, region }) => {
    const inside = all.filter(({ node }) => region.some((part) => contains(part, node)));
    const settles = inside.filter(({ target }) => missing.some((subject) => isPartOf(tree, target, subject)));
    if (settles.length === 0) return false;
    const nodes = region.flatMap((part) => descendants(part));
    const span = { start: region[0]!.start, end: region.at(-1)!.end };
    const onlyThis = chainOf(change.target).root.type === "ThisExpression";
    if (![test, ...region].every((part) => isFixed(tree, part, span, onlyThis))) return false;
    // `if (!skipped) { skipped = true; return false; }` answers differently the first time.
    const isFlag = settles.every(
      ({ node }) => node.type === "AssignmentExpression" && isConstant(node.right),
    );
    if (isFlag && nodes.some((node) => node.type === "ReturnStatement" && node.argument)) return false;
    return nodes.some(isWork);
  });
}

/** The container of `if (!cache.has(key)) cache.set(key, compute(key))`, if the change is of that kind. */
export function memoContainer(tree: Tree, change: Change): AnyNode | undefined {
  const store = storeOf(change);
  const scope = [...tree.ancestorsOf(change.node)].find(([, parent]) => isFunction(parent))?.[1];
  if (!store || !scope) return undefined;
  const memo = new Lookups(tree, store, scope);
  const guard = guardsOf(tree, change.node).find(({ missing }) => missing.some((node) => memo.tests(node)));
  const isMemo =
    (guard !== undefined || memo.isFallback(store.value)) &&
    memo.isComputed(store.value) &&
    memo.isUsed(change.node, guard);
  return isMemo ? store.container : undefined;
}

export function isEmptyContainer(node: AnyNode): boolean {
  if (node.type === "ArrayExpression") return node.elements.length === 0;
  if (node.type === "ObjectExpression") return node.properties.length === 0;
  return (
    node.type === "NewExpression" &&
    node.arguments.length === 0 &&
    node.callee.type === "Identifier" &&
    /^(Weak)?(Map|Set)$|^Array$/.test(node.callee.name)
  );
}

interface Store {
  readonly container: AnyNode;
  readonly key: AnyNode;
  readonly value: AnyNode;
}

function storeOf({ node, target }: Change): Store | undefined {
  if (node.type === "AssignmentExpression" && ["=", "??=", "||="].includes(node.operator)) {
    if (target.type !== "MemberExpression" || !target.computed) return undefined;
    return { container: target.object, key: target.property, value: node.right };
  }
  if (node.type !== "CallExpression" || chainOf(node.callee).path.at(-1) !== "set") return undefined;
  const [key, value] = node.arguments;
  return key && value && { container: target, key, value };
}

/** How one function looks up the entry that it stores. */
class Lookups {
  readonly #reads: AnyNode[];
  /** The local variables that hold the entry. */
  readonly #holders = new Set<Variable>();

  constructor(
    private readonly tree: Tree,
    private readonly store: Store,
    private readonly scope: AnyNode,
  ) {
    const nodes = descendants(scope);
    this.#reads = nodes.filter((node) => this.#asks(node, "get"));
    for (const variable of nodes.map((node) => tree.variableAt(node))) {
      if (
        variable &&
        tree.valuesOf(variable).some((value) => this.#isRead(value) || this.isFallback(value))
      ) {
        this.#holders.add(variable);
      }
    }
  }

  /** Whether a condition is about the entry. */
  tests(node: AnyNode): boolean {
    return this.#isRead(node) || this.#isHolder(node) || this.#asks(node, "has");
  }

  /** `cache.get(key) ?? compute(key)`, or a variable that holds it. */
  isFallback(value: AnyNode): boolean {
    return this.#sourcesOf(value).some(
      (node) => node.type === "LogicalExpression" && this.#isRead(node.left),
    );
  }

  /** Whether the value is worked out afresh: it is no mere marker, and owes nothing to what is stored. */
  isComputed(value: AnyNode): boolean {
    const nodes = this.#sourcesOf(value)
      .map((node) => (node.type === "LogicalExpression" && this.#isRead(node.left) ? node.right : node))
      .filter((node) => !this.#isRead(node))
      .flatMap((node) => descendants(node));
    const container = this.tree.textOf(this.store.container);
    const counts = (node: AnyNode): boolean =>
      node.type === "MemberExpression" &&
      ["size", "length"].includes(keyName(node.property, node.computed) ?? "") &&
      this.tree.textOf(node.object).includes(container);
    if (nodes.some((node) => this.#isRead(node) || counts(node))) return false;
    const isBuiltUp = value.type === "Identifier" && this.#isFilledIn(value);
    return isBuiltUp || nodes.some((node) => isWork(node) || isOperation(node));
  }

  /** Whether the function goes on to use the entry, and does not change it. */
  isUsed(change: AnyNode, guard: Guard | undefined): boolean {
    const uses = [...this.#reads, ...descendants(this.scope).filter((node) => this.#isHolder(node))];
    const outside = uses.filter((node) => !guard?.region.some((part) => contains(part, node)));
    if (outside.some((node) => this.#isChangedThrough(node))) return false;
    if (change.type === "AssignmentExpression" && !this.#isStatement(change)) return true;
    // `cache.set(key, value).get(key)`
    if (this.tree.parentOf(change)?.type === "MemberExpression") return true;
    return uses.some(
      (node) =>
        !contains(change, node) &&
        !(guard && contains(guard.test, node)) &&
        !this.tree.referenceAt(node)?.isWriteOnly() &&
        !this.#isHeld(node),
    );
  }

  #isHeld(node: AnyNode): boolean {
    return [...this.#holders].some((holder) => this.tree.valuesOf(holder).some((value) => value === node));
  }

  #isRead(node: AnyNode): boolean {
    return this.#reads.includes(node.type === "ChainExpression" ? node.expression : node);
  }

  #isHolder(node: AnyNode): boolean {
    const variable = this.tree.variableAt(node);
    return variable !== undefined && this.#holders.has(variable);
  }

  #asks(node: AnyNode, method: "get" | "has"): boolean {
    const container = this.tree.textOf(this.store.container);
    const key = this.tree.textOf(this.store.key);
    if (!["CallExpression", "MemberExpression", "BinaryExpression"].includes(node.type)) return false;
    const text = this.tree.textOf(node);
    if (text === `${container}.${method}(${key})`) return true;
    if (method === "get") return text === `${container}[${key}]`;
    return (
      text === `${key}in${container}` ||
      text === `${container}.hasOwnProperty(${key})` ||
      (/hasOwn/.test(text) && text.endsWith(`(${container},${key})`))
    );
  }

  /** The expressions that a value comes from, through one local variable. */
  #sourcesOf(value: AnyNode): AnyNode[] {
    if (value.type === "AssignmentExpression") return this.#sourcesOf(value.right);
    const variable = this.tree.variableAt(value);
    return variable ? this.tree.valuesOf(variable) : [value];
  }

  /** `const row = []; for (…) row.push(…); cache.set(key, row)` */
  #isFilledIn(value: AnyNode): boolean {
    const references = this.tree.variableAt(value)?.references ?? [];
    return references.some((reference) => {
      const node = reference.identifier as AnyNode;
      return node.start < value.start && (reference.isReadWrite() || this.#isChangedThrough(node));
    });
  }

  #isChangedThrough(entry: AnyNode): boolean {
    const { top, path } = this.tree.chainFrom(entry);
    const parent = this.tree.parentOf(top)!;
    if (path.length === 0) return false;
    if (parent.type === "CallExpression") return parent.callee === top && this.#isStatement(parent);
    return (
      parent.type === "UpdateExpression" || (parent.type === "AssignmentExpression" && parent.left === top)
    );
  }

  #isStatement(node: AnyNode): boolean {
    return this.tree.parentOf(node)?.type === "ExpressionStatement";
  }
}

function isPartOf(tree: Tree, target: AnyNode, subject: AnyNode): boolean {
  if (tree.textOf(target) === tree.textOf(subject)) return true;
  return target.type === "MemberExpression" && isPartOf(tree, target.object, subject);
}

/** Whether code gives the same result whatever its function is called with. */
function isFixed(
  tree: Tree,
  code: AnyNode,
  own: Span,
  allowThis: boolean,
  seen = new Set<Variable>(),
): boolean {
  return descendants(code).every((node) => {
    if (node.type === "ThisExpression") return allowThis;
    const variable = tree.variableAt(node);
    if (!variable || seen.has(variable)) return true;
    seen.add(variable);
    const [definition] = variable.defs;
    if (!definition) return false;
    if ([own, code].some((span) => contains(span, definition.name as AnyNode))) return true;
    if (definition.type === "Parameter") return false;
    return tree.valuesOf(variable).every((value) => isFixed(tree, value, own, allowThis, seen));
  });
}

function isConstant(node: AnyNode): boolean {
  return node.type === "Literal" || (node.type === "UnaryExpression" && isConstant(node.argument));
}

function isWork(node: AnyNode): boolean {
  if (node.type === "Literal") return "regex" in node;
  return (
    ["CallExpression", "NewExpression", "ImportExpression"].includes(node.type) && !isEmptyContainer(node)
  );
}

function isOperation(node: AnyNode): boolean {
  if (node.type === "MemberExpression") return node.computed && node.property.type !== "Literal";
  return node.type === "BinaryExpression" || node.type === "TemplateLiteral";
}
