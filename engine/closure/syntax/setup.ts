// Finds the statements of a module that set a package up, such as `dayjs.extend(utc)`, and what leads to them.
import type { AnyNode, BlockStatement, CallExpression, NewExpression, Program } from "acorn";
import { Imports, specifierIn, type Portable } from "./imports";
import { chainOf, contains, descendants, isFunction, isNaming, keyName, Tree } from "./tree";

/** Where in its module a statement or a call stands. */
export interface Position {
  readonly offset: number;
  /** The function around it, unless it runs while the module loads. */
  readonly within: Enclosure | undefined;
  /** Whether that function or module may pass it by. */
  readonly isConditional: boolean;
}

export interface Enclosure {
  readonly start: number;
  /** What a call of it says: the name of the function, of the method, or of a constructor's class. */
  readonly name: string | undefined;
  /** The call that it is written in: as an argument of `callee`, or as the callee itself. */
  readonly call: (Position & { readonly callee: string }) | undefined;
}

export interface SetupStatement extends Position {
  readonly text: string;
  /** The name of the package that it sets up. */
  readonly target: string;
  /** Absent if it uses a value that only the driver has. */
  readonly repeat: Portable | undefined;
  /** The options that it names, as in `Big.DP = 3` and `Decimal.set({ precision })`. */
  readonly options: readonly string[];
}

/** Only such calls are repeated: any other might do work, such as emptying a folder. */
const SETS_UP = /^(extend|use|mixin|locale|config|set|(set|update|define)[A-Z]\w*|register\w*)$/;

const ALWAYS_RUNS_ITS_PARTS =
  /^(Expression|Block|Try|Return)Statement$|^Variable|^(Await|Call|New|Member)Expression$/;

export class ModuleSetup {
  readonly statements: readonly SetupStatement[];
  readonly #tree: Tree;
  readonly #top: Program | BlockStatement;
  readonly #nodes: readonly AnyNode[];

  /** `locate` turns a specifier that a test runner rewrote into one that Node can load. */
  constructor(script: string, locate: (specifier: string) => string) {
    this.#tree = new Tree(script);
    this.#top = topOf(this.#tree);
    this.#nodes = descendants(this.#top);
    const imports = new Imports(this.#tree, locate);
    this.statements = this.#nodes.flatMap((node) => {
      const effect = effectOf(node);
      const setup = effect && setupIn(effect, imports);
      return setup
        ? [{ ...setup, ...this.#positionOf(effect), text: script.slice(effect.start, effect.end) }]
        : [];
    });
  }

  callsOf(name: string): Position[] {
    return this.#nodes
      .filter(
        (node) =>
          (node.type === "CallExpression" || node.type === "NewExpression") && calleeOf(node).name === name,
      )
      .map((call) => this.#positionOf(call));
  }

  /** Where the innermost function around an offset starts. */
  functionAt(start: number): number | undefined {
    return this.#nodes.findLast((node) => isFunction(node) && contains(node, { start, end: start + 1 }))
      ?.start;
  }

  #positionOf(node: AnyNode): Position {
    let isConditional = false;
    for (const [, parent] of this.#tree.ancestorsOf(node)) {
      if (parent === this.#top) break;
      if (isFunction(parent)) return { offset: node.start, within: this.#enclosureOf(parent), isConditional };
      isConditional ||= !ALWAYS_RUNS_ITS_PARTS.test(parent.type);
    }
    return { offset: node.start, within: undefined, isConditional };
  }

  #enclosureOf(fn: AnyNode): Enclosure {
    const parent = this.#tree.parentOf(fn)!;
    const holder = isNaming(parent) ? this.#tree.parentOf(parent)! : parent;
    const name = this.#nameOf(fn.type === "FunctionDeclaration" ? fn : holder);
    if (name !== undefined || holder.type !== "CallExpression")
      return { start: fn.start, name, call: undefined };
    const position = this.#positionOf(holder);
    const isConditional = position.isConditional || holder.callee !== fn;
    return { start: fn.start, name, call: { ...position, isConditional, callee: calleeOf(holder).name } };
  }

  #nameOf(holder: AnyNode): string | undefined {
    if (holder.type === "MethodDefinition" && holder.kind === "constructor") {
      return this.#nameOf(this.#tree.parentOf(this.#tree.parentOf(holder)!)!);
    }
    if ("key" in holder && "computed" in holder) return keyName(holder.key, holder.computed);
    return "id" in holder && holder.id ? keyName(holder.id, false) : undefined;
  }
}

/** tsx and vitest wrap a module in a function, which runs to the end of the script. */
function topOf(tree: Tree): Program | BlockStatement {
  const load = descendants(tree.program).find((node) => specifierIn(node) !== undefined);
  const ancestors = load ? [...tree.ancestorsOf(load)].map(([, parent]) => parent) : [];
  const block = ancestors.find((node) => node.type === "BlockStatement");
  const isWrapper = block && /^[\s}();]*$/.test(tree.text.slice(block.end, tree.program.body.at(-1)!.end));
  return isWrapper && ancestors.at(-2)?.type === "ExpressionStatement" ? block : tree.program;
}

/** What a node evaluates for its effect: a statement, a bare import, or the body of `() => dayjs.extend(utc)`. */
function effectOf(node: AnyNode): AnyNode | undefined {
  if (node.type === "ExpressionStatement") return node.expression;
  if (node.type === "ImportDeclaration") return node.specifiers.length === 0 ? node : undefined;
  const body = node.type === "ArrowFunctionExpression" && node.params.length === 0 ? node.body : undefined;
  return body?.type === "CallExpression" && body.arguments.length > 0 && !specifierIn(body)
    ? body
    : undefined;
}

function setupIn(
  expression: AnyNode,
  imports: Imports,
): Omit<SetupStatement, keyof Position | "text"> | undefined {
  const loaded = imports.loadedBy(expression);
  if (loaded) return { target: loaded.packageName!, repeat: loaded, options: [] };

  const change = changeIn(expression);
  const target = change && imports.valueOf(change.subject)?.packageName;
  if (!target) return undefined;
  const repeat = imports.detach(expression);
  return repeat || !fillsArgument(expression) ? { target, repeat, options: change.options } : undefined;
}

/** The subject is the `dayjs` of `dayjs.extend(utc)`, and the `Settings` of `Settings.defaultZone = "utc"`. */
function changeIn(expression: AnyNode): { subject: AnyNode; options: string[] } | undefined {
  if (expression.type === "AssignmentExpression" && expression.left.type === "MemberExpression") {
    const { root, path } = chainOf(expression.left);
    return { subject: root, options: [path.at(-1) ?? ""] };
  }
  if (expression.type !== "CallExpression") return undefined;
  const { root, name } = calleeOf(expression);
  const [first] = expression.arguments;
  const options = (first?.type === "ObjectExpression" ? first.properties : []).map(
    (item) => (item.type === "Property" && keyName(item.key, item.computed)) || "",
  );
  return SETS_UP.test(name) ? { subject: root, options } : undefined;
}

/** `_.set(row, path, value)` and `_.extend(row, more)` change the program's own object. */
function fillsArgument(expression: AnyNode): boolean {
  if (expression.type !== "CallExpression" || !/^(set|update|extend)/.test(calleeOf(expression).name))
    return false;
  const [first, second] = expression.arguments;
  return second !== undefined && !/Literal$/.test(first!.type);
}

function calleeOf({ callee }: CallExpression | NewExpression): { root: AnyNode; name: string } {
  const { root, path } = chainOf(callee.type === "SequenceExpression" ? callee.expressions.at(-1)! : callee);
  return { root, name: path.at(-1) ?? keyName(root, false) ?? "" };
}
