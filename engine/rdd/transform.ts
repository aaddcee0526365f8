// Makes the node for a call of a transformation: checks its arguments, snapshots them, and asks the planner.
import { captureSite } from "../closure";
import type { LazySite } from "../closure/contract";
import { blame, StagelightError } from "../errors";
import type { Counting, PartitionerShape } from "../plan/layout";
import { OPERATORS, type Operator, type OperatorName } from "../plan/operators";
import type { Call, Input } from "../plan/rules";
import { preview } from "../records/preview";
import { checkFunction, checkPartitionCount } from "./arguments";
import { isRdd, nodeOf, RddNode, type DriverShape, type NodeDefinition, type NodePlan } from "./node";
import { HashPartitioner, isHashPartitioner, Partitioner, RangePartitioner } from "./partitioner";
import type { RDD } from "./rdd";

const NUMBERS: Counting<number> = {
  of: (count) => count,
  sum: (a, b) => a + b,
  product: (a, b) => a * b,
  equal: (a, b) => a === b,
  less: (a, b) => a < b,
  customEquals: (a, b) =>
    a.count === b.count &&
    (a.identity as Partitioner).equals((b.identity ?? new HashPartitioner(b.count)) as Partitioner),
  describe: String,
};

/** `args` follow the operator's `parameters`. `check` throws if those of kind `value` are wrong. */
export function transform<U>(
  receiver: object,
  op: OperatorName,
  args: readonly unknown[],
  check?: () => void,
): RDD<U> {
  const site = captureSite();
  return blaming(site, () => {
    check?.();
    const node = deriveNode([nodeOf(receiver)], op, args, { kind: "transformation", site });
    return node.driver.wrap<U>(node);
  });
}

export function blaming<T>(site: LazySite, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof StagelightError) blame(error, site());
    throw error;
  }
}

export function deriveNode(
  receivers: readonly RddNode[],
  op: OperatorName,
  args: readonly unknown[],
  origin: Pick<NodeDefinition, "kind" | "site">,
): RddNode {
  const { driver } = receivers[0]!;
  const parents = [...receivers];
  const call: { -readonly [Part in keyof Call<number>]?: Call<number>[Part] } = {};
  const forWorkers: unknown[] = [];

  args.forEach((argument, index) => {
    const parameter = (OPERATORS[op] as Operator).parameters[index];
    if (parameter === "rdd") parents.push(inputNode(op, argument));
    else if (parameter === "flag") call.flag = Boolean(argument);
    else if (parameter === "count")
      call.count = argument === undefined ? undefined : checkPartitionCount(op, argument);
    else if (parameter === "by")
      call.by = argument === undefined ? undefined : shapeOf(partitionerFor(op, argument));
    else forWorkers.push(argument);
    if (parameter === "callback" || parameter === "merge") checkFunction(op, argument);
  });
  if (parents.some((parent) => parent.driver !== driver)) {
    throw new StagelightError(
      `${op} got an RDD of another Context. Only RDDs of one Context can be combined.`,
    );
  }

  // A user's own source is fixed by its first use.
  for (const parent of parents) if (parent.op === "custom") parent.settleLineage();
  if (call.by?.kind === "custom") driver.routings.snapshot(call.by.identity as Partitioner);
  const snapshot = forWorkers.length > 0 ? driver.capturer.capture(forWorkers) : undefined;
  // A sort's last argument for the workers is its direction.
  const plan = plannerFor(call, forWorkers.at(-1) !== false);
  const node = new RddNode(driver, { ...origin, label: op, op, parents, plan });
  node.snapshot = snapshot;
  return node;
}

export function inputNode(op: string, argument: unknown): RddNode {
  if (isRdd(argument)) return nodeOf(argument);
  const hint = argument instanceof Promise ? " An action gives a promise of plain data, not an RDD." : "";
  throw new StagelightError(`${op} takes an RDD, but got ${preview(argument)}.${hint}`);
}

export function shapeOf(partitioner: Partitioner): DriverShape {
  const kind = isHashPartitioner(partitioner)
    ? "hash"
    : partitioner instanceof RangePartitioner
      ? "range"
      : "custom";
  return { kind, count: partitioner.numPartitions, identity: partitioner };
}

function partitionerFor(op: string, by: unknown): Partitioner {
  if (typeof by !== "number" && !(by instanceof Partitioner)) {
    throw new StagelightError(`${op} takes a partition count or a Partitioner, but got ${preview(by)}.`);
  }
  const count = checkPartitionCount(op, typeof by === "number" ? by : by.numPartitions);
  return typeof by === "number" ? new HashPartitioner(count) : (by as Partitioner);
}

/** Made apart from `deriveNode`, so that an unplanned node does not keep the user's own arguments alive. */
function plannerFor(call: Partial<Call<number>>, ascending: boolean): NodeDefinition["plan"] {
  return (node) => planCall(node, call, ascending);
}

function planCall(node: RddNode, call: Partial<Call<number>>, ascending: boolean): NodePlan {
  const { rule, helperJob } = OPERATORS[node.op as OperatorName] as Operator;
  const inputs = node.parents.map((parent, index): Input<number> => {
    const position =
      node.parents.length === 1 ? "the input" : index === 0 ? "the left side" : "the right side";
    return { count: parent.count, partitioner: parent.plan.partitioner, name: parent.name ?? position };
  });
  const plan = rule({ ...call, inputs }, NUMBERS);

  if (helperJob === "sampling") {
    const shuffledBy = node.driver.routings.newRangePartitioner(node, plan.count, ascending);
    return { ...plan, shuffledBy, partitioner: plan.partitioner && shapeOf(shuffledBy) };
  }
  const partitioner = plan.partitioner && withIdentity(plan.partitioner);
  return { ...plan, partitioner, shuffledBy: partitioner?.identity ?? new HashPartitioner(plan.count) };
}

/** The rules make hash partitioners of their own, which have no object yet. */
function withIdentity(shape: PartitionerShape<number>): DriverShape {
  return shape.identity ? (shape as DriverShape) : shapeOf(new HashPartitioner(shape.count));
}
