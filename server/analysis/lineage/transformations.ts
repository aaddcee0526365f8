import ts from "typescript";
import { OPERATORS, type Operator, type OperatorName, type Parameter } from "../../../engine/plan/operators";
import { argument } from "../interpreter/calls";
import { outcomes } from "../interpreter/conditions";
import type { Machine } from "../interpreter/machine";
import { isAccess, quote, receiverOf, unwrap } from "../source/syntax";
import type { Invocation, Value } from "../state/values";
import type { Guarded } from "../symbolic/facts";
import { countsOf, shapesOf } from "./arguments";
import { plan, type Planned, type Request, type Settings } from "./planning";
import { newRdd, type Rdd } from "./rdd";

export function transform(machine: Machine, name: OperatorName, invocation: Invocation): Rdd {
  const { node } = invocation;
  const operator: Operator = OPERATORS[name];
  const written = ts.isCallExpression(node) ? node.arguments : undefined;
  const inputs = [named(machine.lineage.rddOf(invocation.receiver), receiverOf(node))];
  const settings: Guarded<Settings>[][] = [];
  operator.parameters.forEach((parameter, index) => {
    const value = argument(machine, invocation, index);
    if (parameter === "rdd") inputs.push(named(machine.lineage.rddOf(value), written?.[index]));
    const all = settingsOf(machine, parameter, value, node);
    const given = all.filter(
      (each) => operator.requires !== parameter || each.value[operator.requires] !== undefined,
    );
    if (all.length > 0) settings.push(given.length > 0 ? given : all);
  });

  machine.flow.mayThrow();
  const output = derive(
    "transformation",
    name,
    inputs,
    plan(machine, { rule: operator.rule, node, inputs, settings }),
  );
  output.call = machine.lineage.record(
    { kind: "transformation", name, inputs: output.inputs, output },
    invocation,
  );
  return output;
}

/** The RDD that a planned call makes. */
export function derive(role: Rdd["role"], op: string, named: Request["inputs"], planned: Planned): Rdd {
  const inputs = named.map(({ rdd }) => rdd);
  const rdd = newRdd({ role, op, inputs, ...planned });
  return Object.assign(rdd, { partitionerChange: partitionerChangeOf(rdd) });
}

/** An input with the words that a reason has for it: the user's own where they are short. */
export function named(rdd: Rdd, expression: ts.Expression | undefined): Request["inputs"][number] {
  const inner = expression && unwrap(expression);
  const own = inner && (ts.isIdentifier(inner) || isAccess(inner)) ? quote(inner) : undefined;
  return { rdd, name: own ?? rdd.name ?? (rdd.call ? `the result of ${rdd.op}` : "the input") };
}

function settingsOf(
  machine: Machine,
  parameter: Parameter,
  value: Value,
  node: ts.Node,
): Guarded<Settings>[] {
  if (parameter === "by")
    return shapesOf(machine, value, node).map(({ facts, value: by }) => ({ facts, value: { by } }));
  if (parameter === "count")
    return countsOf(machine, value).map(({ facts, value: count }) => ({ facts, value: { count } }));
  return parameter === "flag"
    ? outcomes(machine, value).map(({ facts, value: flag }) => ({ facts, value: { flag } }))
    : [];
}

function partitionerChangeOf(rdd: Rdd): Rdd["partitionerChange"] {
  const mayHaveOne = ({ cases }: Rdd): boolean => cases.some(({ value }) => value.partitioner);
  if (!mayHaveOne(rdd)) {
    return rdd.inputs.some(mayHaveOne)
      ? { change: "lost", by: rdd }
      : rdd.inputs.find((input) => input.partitionerChange)?.partitionerChange;
  }
  const unmoved = rdd.inputs.find((_, index) =>
    rdd.outcomes.every(({ value }) => value.flows[index] !== "shuffle"),
  );
  return unmoved ? unmoved.partitionerChange : { change: "set", by: rdd };
}
