import ts from "typescript";
import { escape } from "../interpreter/escape";
import type { Machine } from "../interpreter/machine";
import { optionsOf } from "../interpreter/merge";
import { describeUnknown } from "../interpreter/unknowns";
import { nameOfCall } from "../source/syntax";
import {
  unknown,
  type FunctionValue,
  type Invocation,
  type ObjectValue,
  type OneOf,
  type Unknown,
  type Value,
} from "../state/values";
import { commonFacts, type Guarded } from "../symbolic/facts";
import { fuseRdds } from "./joins";
import { anyLayout } from "./layouts";
import { libraryBase, RDD_METHODS } from "./library";
import { isAction, isOperator } from "./names";
import { newRdd, type Rdd, type RddCall } from "./rdd";
import { sourceOfClass } from "./sources";

/** Records what a program does with the library. */
export class Lineage {
  readonly calls: RddCall[] = [];
  /** The `new Context()` expressions that were evaluated. */
  readonly contexts = new Set<ts.Node>();
  /** The calls of `Context.accumulator` that were evaluated. */
  readonly accumulators = new Set<ts.Node>();
  /** The RDDs that were marked with `checkpoint()`. */
  readonly checkpoints = new Set<Rdd>();
  /** How often an RDD has reached unknown code. */
  escapes = 0;

  /** The first evaluation of each call. */
  private readonly labelled = new Map<ts.Node, RddCall>();
  /** Calls of a method named like one of an RDD's, on a value that was not seen to be an RDD. */
  private readonly untraced = new Map<ts.Node, { receivers: Value[]; hypothetical: boolean }>();
  private readonly instances = new Map<ObjectValue, { name: string; invocation: Invocation; source?: Rdd }>();

  constructor(private readonly machine: Machine) {}

  record(
    { kind, name, inputs, output, cutAt }: Pick<RddCall, "kind" | "name" | "inputs" | "output" | "cutAt">,
    { node, args }: Invocation,
  ): RddCall {
    const { machine } = this;
    const { rounds, calls: callers, hypothetical } = machine;
    const call = {
      kind,
      name,
      inputs,
      output,
      cutAt,
      node,
      args: args.items,
      rounds,
      callers,
      hypothetical,
      facts: machine.flow.facts,
      version: machine.store.version,
    };
    machine.unreached.noteShipped(args.items);
    this.calls.push(call);
    if (this.labelled.has(node)) machine.repeats++;
    else this.labelled.set(node, call);
    machine.lastUsefulStep = machine.steps;
    return call;
  }

  hasSeen(node: ts.Node): boolean {
    return this.labelled.has(node);
  }

  /** The RDD that a value is, where the program uses it as one. */
  rddOf(value: Value): Rdd {
    if (value.kind === "rdd") return value;
    if (value.kind === "unknown")
      return this.machine.unknowns.remember("rdd", [value], () => untracedRdd(value));
    if (value.kind === "object" && this.instances.has(value)) {
      const instance = this.instances.get(value)!;
      const source = sourceOfClass(this.machine, value, instance.name, instance.invocation);
      // A source is fixed by its first use, and which use that was may depend on the path.
      return (instance.source ??= source) === source ? source : untracedRdd(unknown());
    }
    if (value.kind !== "oneOf") return untracedRdd(unknown());
    const all = optionsOf(this.machine, value);
    const present = all.filter((option) => option.value.kind !== "constant");
    const options = (present.length > 0 ? present : all).map(({ facts, value: option }) => ({
      facts,
      value: this.rddOf(option),
    }));
    return this.fuse(value, options)[0]!.value as Rdd;
  }

  /** Makes one RDD of those among a value's alternatives, so that a call on them is made only once. */
  fuse(value: OneOf, options: readonly Guarded<Value>[]): readonly Guarded<Value>[] {
    const rdds = options.filter((option): option is Guarded<Rdd> => option.value.kind === "rdd");
    if (rdds.length < 2) return options;
    const distinct = new Set(rdds.map((option) => option.value));
    const which = rdds.map(({ facts }) => value.options.findIndex((option) => option.facts === facts));
    const fused =
      distinct.size === 1
        ? rdds[0]!.value
        : this.machine.unknowns.remember(`either ${which.join()}`, [value], () => fuseRdds(rdds));
    return [
      { facts: commonFacts(rdds), value: fused },
      ...options.filter((option) => option.value.kind !== "rdd"),
    ];
  }

  noteInstance(instance: ObjectValue, { declaration }: FunctionValue, invocation: Invocation): void {
    if (libraryBase(instance) === "RDD")
      this.instances.set(instance, { name: declaration.name?.getText() ?? "RDD", invocation });
  }

  isLibraryObject(object: ObjectValue): boolean {
    return libraryBase(object) !== undefined;
  }

  noteEscape(rdd: Rdd): void {
    this.escapes++;
    if (rdd.escapedAt !== undefined) return;
    rdd.escapedAt = this.calls.length;
    for (const { value } of rdd.options) escape(this.machine, value);
  }

  noteUntraced({ node, receiver }: Invocation): void {
    const name = nameOfCall(node);
    if (!ts.isIdentifier(name) || !(isOperator(name.text) || isAction(name.text))) return;
    const noted = this.untraced.get(node) ?? { receivers: [], hypothetical: this.machine.hypothetical };
    if (noted.hypothetical === this.machine.hypothetical) noted.receivers.push(receiver);
    this.untraced.set(node, noted);
  }

  /** A call that was made on an RDD once, and on something unknown another time, may have been on any RDD. */
  settleUntraced(): void {
    for (const [node, { receivers, hypothetical }] of this.untraced) {
      const unknowns = receivers.filter((receiver) => receiver.kind === "unknown");
      const possible = unknowns.filter(({ hint }) => !hint || !/^(data|array|string|builtin)$/.test(hint.is));
      if (possible.length > 0 && (this.labelled.has(node) || possible.some(({ hint }) => hint?.is === "rdd")))
        this.callOnAnything(node, hypothetical);
    }
  }

  /** For an analysis that was cut short: any call may yet be made again, on anything. */
  doubtAll(): void {
    const calls = new Map(this.calls.map((call) => [call.node, call]));
    for (const { node, kind, hypothetical } of calls.values()) {
      if ((kind === "transformation" || kind === "action") && hypothetical === this.machine.hypothetical)
        this.callOnAnything(node, hypothetical);
    }
  }

  private callOnAnything(node: ts.Node, hypothetical: boolean): void {
    const name = nameOfCall(node);
    if (!ts.isCallExpression(node) || !ts.isIdentifier(name)) return;
    // A literal is the same in every evaluation. Any other argument may differ.
    const earlier = this.labelled.get(node)?.args;
    const items = node.arguments.map((argument, index) => {
      const literal = ts.isLiteralExpression(argument) || /^(true|false)$/.test(argument.getText());
      return (literal ? earlier?.[index] : undefined) ?? unknown({ node: argument, shared: true });
    });
    this.machine.hypothetical = hypothetical;
    const receiver = unknown({ node: (node.expression as ts.PropertyAccessExpression).expression });
    RDD_METHODS.get(name.text)?.call!(this.machine, { node, receiver, args: { items } });
  }
}

function untracedRdd(value: Unknown): Rdd {
  const name = value.name ?? describeUnknown(value);
  const fromCaller = value.node && ts.isParameter(value.node.parent);
  const subject = fromCaller ? `the caller's RDD ${name}` : value.name || value.node ? name : "the RDD";
  const reason = fromCaller
    ? "It is a parameter of a function that the analyser did not see being called."
    : "It comes from code that the analyser cannot follow.";
  return newRdd({
    role: "unknown",
    op: "unknown",
    name: value.name,
    cases: anyLayout(value.id, () => subject),
    outcomes: [{ facts: new Map(), value: { flows: [], reason } }],
  });
}
