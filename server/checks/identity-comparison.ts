// This check finds a record that is compared with a captured object by identity, where the record can only be a copy
// of that object: it came from the driver, or through a shuffle.
import ts from "typescript";
import { identityMessage } from "../../engine/closure/syntax/write-messages";
import { SEARCH_METHODS } from "../../engine/closure/syntax/comparisons";
import { operatorNamed } from "../../engine/plan/operators";
import type { CallState } from "../analysis/call-state";
import { contains, declarationOf } from "../analysis/source/references";
import { isAccess, unwrap } from "../analysis/source/syntax";
import { lineageOf } from "../analysis/state/rdd";
import { isHeap, possibilities, type FunctionValue, type Value } from "../analysis/state/values";
import type { Check } from "./check";
import { codeOf, type Capture, type PathSegment } from "./support/captures";
import { initialiserOf, outermost } from "./support/expressions";
import { callbacksOf, isWritten, type Program, type WrittenCall } from "./support/program";

/** A comparison of `other` with each of some captured values. */
interface Comparison {
  readonly captured: ts.Node;
  readonly values: readonly Value[];
  readonly other: ts.Expression;
}

export const identityComparison: Check = {
  code: "identity-comparison",
  severity: "error",
  *find(program) {
    for (const call of program.distinctCalls) {
      for (const { value: callback } of callbacksOf(call)) {
        const captures = program
          .capturesOf(call)
          .filter(({ user, entrance }) => user === callback.declaration && !entrance);
        for (const capture of captures) {
          const comparison = searchIn(capture, callback) ?? comparisonWith(capture.segments.at(-1)!);
          const objects = comparison?.values.filter(({ kind }) => kind === "object") ?? [];
          if (objects.length === 0 || !isPartOfRecord(comparison!.other, capture.user)) continue;
          const copied = copiedInto(program, call);
          if (objects.some((object) => copied.has(object)))
            yield { node: comparison!.captured, message: identityMessage(codeOf(comparison!.captured)) };
        }
      }
    }
  },
};

/** `other === captured`, `case captured:`, or `other.includes(captured)`. */
function comparisonWith({ node, value }: PathSegment): Comparison | undefined {
  const other = otherSideOf(outermost(node));
  return other && value && { captured: node, values: [value], other };
}

function otherSideOf(side: ts.Node): ts.Expression | undefined {
  const { parent } = side;
  if (ts.isCaseClause(parent)) return parent.parent.parent.expression;
  if (ts.isBinaryExpression(parent) && /^[=!]==?$/.test(parent.operatorToken.getText()))
    return parent.left === side ? parent.right : parent.left;
  return isSearch(parent) && parent.arguments[0] === side ? parent.expression.expression : undefined;
}

/** `captured.includes(other)`, and likewise for a `Set` and a `Map`. */
function searchIn({ segments, state }: Capture, viewer: FunctionValue): Comparison | undefined {
  const collection = segments.at(-2);
  const call = collection && outermost(collection.node).parent.parent;
  if (!call || !isSearch(call) || call.expression !== outermost(collection.node).parent) return undefined;
  const isArray = collection.value?.kind === "object" && collection.value.flavour === "array";
  const values = isArray ? state.parts(collection.value) : initialKeysOf(collection.node, state, viewer);
  return { captured: collection.node, values, other: call.arguments[0]! };
}

function isSearch(node: ts.Node): node is ts.CallExpression & { expression: ts.PropertyAccessExpression } {
  if (!ts.isCallExpression(node) || node.arguments.length === 0) return false;
  return ts.isPropertyAccessExpression(node.expression) && SEARCH_METHODS.test(node.expression.name.text);
}

/** The analyser keeps no keys that are objects, so we read `new Set(list)`, `new Set([a, b])` and `new Map([[a, 1]])`. */
function initialKeysOf(collection: ts.Node, state: CallState, viewer: FunctionValue): Value[] {
  const made = initialiserOf(collection);
  const [kind, list] =
    made && ts.isNewExpression(made) ? [made.expression.getText(), made.arguments?.[0]] : [];
  const valuesOf = (node: ts.Node | undefined): Value[] =>
    [node && ts.isIdentifier(node) ? state.variable(viewer, node.text) : undefined].filter(
      (value) => !!value,
    );
  const itemsOf = (node: ts.Node | undefined): readonly ts.Node[] =>
    node && ts.isArrayLiteralExpression(node) ? node.elements : [];
  if (kind === "Map") return itemsOf(list).flatMap((entry) => valuesOf(itemsOf(entry)[0]));
  if (kind !== "Set") return [];
  return [...itemsOf(list).flatMap(valuesOf), ...valuesOf(list).flatMap((array) => state.parts(array))];
}

/** Whether an expression is a parameter of the callback, or a member of one. */
function isPartOfRecord(expression: ts.Expression, callback: ts.FunctionLikeDeclaration): boolean {
  const inner = unwrap(expression);
  if (isAccess(inner)) return isPartOfRecord(inner.expression, callback);
  const declared = ts.isIdentifier(inner) ? declarationOf(inner) : undefined;
  return !!declared && callback.parameters.some((parameter) => contains(parameter, declared));
}

/** The objects that a source was given, or that a callback before a shuffle captured, with all that they hold. */
function copiedInto(program: Program, call: WrittenCall): Set<Value> {
  const lineage = lineageOf(call.inputs);
  const shuffled = lineage.flatMap(({ inputs, outcomes }) =>
    inputs.filter(
      (_, index) => outcomes.length > 0 && outcomes.every(({ value }) => value.flows[index] === "shuffle"),
    ),
  );
  const given = lineage.flatMap((rdd) =>
    rdd.op === "parallelize" ? (rdd.call?.args.slice(0, 1) ?? []) : [],
  );
  const captured = lineageOf(shuffled)
    .filter((rdd) => operatorNamed(rdd.op ?? "")?.callback?.returns !== "verdict")
    .flatMap((rdd) => (isWritten(rdd.call) ? program.capturesOf(rdd.call) : []))
    .flatMap(({ segments }) => segments.at(-1)!.value ?? []);

  const state = program.analysis.at(call);
  const reached = new Set([...given, ...captured].flatMap(possibilities));
  for (const value of reached)
    if (isHeap(value)) for (const part of state.parts(value).flatMap(possibilities)) reached.add(part);
  return reached;
}
