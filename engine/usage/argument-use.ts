// This file reads from a function's source what it may do with one of its arguments. The engine skips its copy of
// an argument that the function can neither change nor keep. Whatever cannot be followed counts as a change.
import type { AnyNode, CallExpression, Function as FunctionNode, NewExpression } from "acorn";
import type { Variable } from "eslint-scope";
import { chainOf, isFunction, keyName, type Tree } from "../closure/syntax/tree";
import { MAX_CALL_DEPTH, parseFunction, type ParsedFunction, type SourceFunction } from "./source-function";

export interface ArgumentUse {
  /** Whether it may change the argument or a part of it, or put one anywhere but in its result. */
  readonly changes: boolean;
  /** Whether its result may be the argument itself, or else may hold the argument or a part of it. */
  readonly returns: "nothing" | "itself" | "parts";
  /** Whether it calls methods that only read a built-in object. A class could have others of those names. */
  readonly callsMethods: boolean;
}

const ANY_USE: ArgumentUse = { changes: true, returns: "parts", callsMethods: true };

/** Built-in methods that leave their object and arguments alone, and give a primitive. */
export const MEASURING_METHOD =
  /^(has|includes|(lastI|i)ndexOf|join|some|every|find(Last)?Index|forEach|(start|end)sWith|localeCompare|char(Code)?At|to(Fixed|String|ISOString|(Low|Upp)erCase)|trim(Start|End)?|pad(Start|End)|substring|split|get(Time|(UTC)?(FullYear|Month|Date|Day|Hours|Minutes|Seconds)))$/;
/** Those whose result may hold parts of the object, the arguments or a callback's results. */
const DERIVING_METHOD =
  /^(at|get|slice|concat|map|flatMap|flat|filter|find(Last)?|reduce(Right)?|keys|values|entries|toSorted|toReversed)$/;
const MEASURING_GLOBAL =
  /^(Math\.\w+|Number(\.\w+)?|String|Boolean|BigInt|Date|parse(Int|Float)|is(NaN|Finite)|Array\.isArray|Object\.(keys|hasOwn))$/;
const DERIVING_GLOBAL = /^(Object\.(values|entries|fromEntries)|Set|Map)$/;

/** The nodes that only look at a value. */
export const READER =
  /^(BinaryExpression|UnaryExpression|(Expression|If|While|DoWhile|For|ForIn|Switch)Statement|SwitchCase)$/;
/** The nodes whose own value may hold that of a child. */
const CARRIER = /^((Array|Object|Await|Chain|Logical|Sequence)Expression|SpreadElement)$/;

export function argumentUse(fn: SourceFunction, index: number, depth = 0): ArgumentUse {
  const code = depth <= MAX_CALL_DEPTH ? parseFunction(fn) : undefined;
  return code ? new ArgumentFlow(code, depth).from(index) : ANY_USE;
}

/** Follows the argument through variables and expressions. It is enough that a value *may* hold a part of it. */
class ArgumentFlow {
  private readonly use: { -readonly [Name in keyof ArgumentUse]: ArgumentUse[Name] } = {
    changes: false,
    returns: "nothing",
    callsMethods: false,
  };
  private readonly followed = new Set<AnyNode | Variable>();
  /** The parameter, if it is a plain name that is never assigned. */
  private whole: Variable | undefined;

  private readonly tree: Tree;

  constructor(
    private readonly code: ParsedFunction,
    private readonly depth: number,
  ) {
    this.tree = code.tree;
  }

  from(index: number): ArgumentUse {
    const { params } = this.code.root;
    const parameter = params.find(({ type }, at) => at === index || (at < index && type === "RestElement"));
    if (parameter?.type === "Identifier") {
      const variable = this.code.variableOf(parameter);
      if (variable && this.tree.valuesOf(variable).length === 0) this.whole = variable;
    }
    if (parameter) this.assignTo(parameter);
    return this.use.changes ? ANY_USE : this.use;
  }

  private giveUp(): void {
    this.use.changes = true;
  }

  /** A part of the argument is assigned to a name, a pattern or a member. */
  private assignTo(target: AnyNode): void {
    switch (target.type) {
      case "Identifier":
        return this.followVariable(this.code.variableOf(target));
      case "ArrayPattern":
        return target.elements.forEach((element) => element && this.assignTo(element));
      case "ObjectPattern":
        return target.properties.forEach((field) =>
          this.assignTo(field.type === "Property" ? field.value : field),
        );
      case "RestElement":
        return this.assignTo(target.argument);
      case "AssignmentPattern":
        return this.assignTo(target.left);
      case "VariableDeclaration":
        return this.assignTo(target.declarations[0]!.id);
      default:
        return this.giveUp();
    }
  }

  private followVariable(variable: Variable | undefined): void {
    if (!variable) return this.giveUp();
    if (this.followed.has(variable)) return;
    this.followed.add(variable);
    for (const reference of variable.references) {
      if (reference.isRead()) this.follow(reference.identifier as AnyNode, variable === this.whole);
    }
  }

  /** The value of `node` is the argument, if `isWhole`, and otherwise may hold a part of it. */
  private follow(node: AnyNode, isWhole = false): void {
    const parent = this.tree.parentOf(node)!;
    if (!isWhole && this.followed.has(node)) return;
    if (!isWhole) this.followed.add(node);
    if (node.type === "MemberExpression" && isWritten(this.tree, node, parent)) return this.giveUp();
    if (READER.test(parent.type) || parent.type === "UpdateExpression") return;
    if (CARRIER.test(parent.type)) return this.follow(parent);

    switch (parent.type) {
      case "MemberExpression":
        return parent.object === node ? this.follow(parent) : undefined;
      case "ConditionalExpression":
        return parent.test === node ? undefined : this.follow(parent, isWhole);
      case "Property":
        return parent.value === node ? this.follow(this.tree.parentOf(parent)!) : undefined;
      case "TemplateLiteral":
        return this.tree.parentOf(parent)!.type === "TaggedTemplateExpression" ? this.giveUp() : undefined;
      case "VariableDeclarator":
        return this.assignTo(parent.id);
      case "ForOfStatement":
      case "AssignmentPattern":
        return this.assignTo(parent.left);
      case "AssignmentExpression":
        // Arithmetic leaves a primitive.
        if (!/^(\|\||&&|\?\?)?=$/.test(parent.operator)) return;
        this.assignTo(parent.left);
        return this.follow(parent);
      case "ArrowFunctionExpression":
      case "ReturnStatement":
      case "YieldExpression":
        return this.followResult(node, isWhole);
      case "CallExpression":
      case "NewExpression":
        return parent.callee === node ? this.followMethodCall(parent) : this.followArgument(parent, node);
      default:
        return this.giveUp();
    }
  }

  private followResult(node: AnyNode, isWhole: boolean): void {
    const [, owner] = [...this.tree.ancestorsOf(node)].find(([, parent]) => isFunction(parent))!;
    if (owner !== this.code.root) return this.follow(owner);
    const isItself =
      isWhole && !this.code.root.generator && !this.code.root.async && this.use.returns !== "parts";
    this.use.returns = isItself ? "itself" : "parts";
  }

  /** A method of a part of the argument is called. Its callbacks get parts too. */
  private followMethodCall(call: CallExpression | NewExpression): void {
    const name = methodOf(call);
    if (!MEASURING_METHOD.test(name) && !DERIVING_METHOD.test(name)) return this.giveUp();
    this.use.callsMethods = true;
    const [callback] = call.arguments;
    const takesCallback = /^(some|every|find.*|forEach|map|flatMap|filter|reduce.*|toSorted)$/.test(name);
    if (callback && takesCallback) {
      if (isFunction(callback))
        for (const parameter of (callback as FunctionNode).params) this.assignTo(parameter);
      else if (!MEASURING_GLOBAL.test(this.code.globalName(callback))) this.giveUp();
    }
    if (DERIVING_METHOD.test(name)) this.follow(call);
  }

  private followArgument(call: CallExpression | NewExpression, argument: AnyNode): void {
    const global = this.code.globalName(call.callee);
    if (MEASURING_GLOBAL.test(global)) return;
    if (DERIVING_GLOBAL.test(global)) return this.follow(call);
    // The object may be anything, unless it is a part of the argument too.
    if (this.isMethodOfPart(call)) return this.followMethodCall(call);

    const helper = call.type === "CallExpression" ? this.code.resolve(call.callee) : undefined;
    const hasFixedPlace = call.arguments.every(({ type }) => type !== "SpreadElement");
    if (typeof helper !== "object" || !hasFixedPlace || isFunction(argument)) return this.giveUp();
    const use = argumentUse(helper, (call.arguments as AnyNode[]).indexOf(argument), this.depth + 1);
    this.use.changes ||= use.changes;
    this.use.callsMethods ||= use.callsMethods;
    if (use.returns !== "nothing") this.follow(call);
  }

  private isMethodOfPart({ callee }: CallExpression | NewExpression): boolean {
    const { root } = chainOf(callee);
    const variable = this.tree.variableAt(root);
    return this.followed.has(callee) || (variable !== undefined && this.followed.has(variable));
  }
}

function methodOf({ type, callee }: CallExpression | NewExpression): string {
  const isMethodCall = type === "CallExpression" && callee.type === "MemberExpression";
  return (isMethodCall && keyName(callee.property, callee.computed)) || "";
}

function isWritten(tree: Tree, member: AnyNode, parent: AnyNode): boolean {
  if (parent.type === "ChainExpression") return isWritten(tree, parent, tree.parentOf(parent)!);
  if (parent.type === "UnaryExpression") return parent.operator === "delete";
  if (parent.type === "Property")
    return parent.value === member && tree.parentOf(parent)!.type === "ObjectPattern";
  if (/^(Assignment|ForIn|ForOf)/.test(parent.type)) return "left" in parent && parent.left === member;
  return /^(UpdateExpression|ArrayPattern|RestElement)$/.test(parent.type);
}
