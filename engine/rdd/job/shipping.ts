// This file turns a stage's snapshots into the bundle that its tasks need.
import type { StagePlan } from "../../backend/contract";
import type { Copies } from "../../closure/census";
import type { Shipped, Snapshot } from "../../closure/contract";
import { operatorNamed } from "../../plan/operators";
import { isWatched } from "../../process/publish";
import { usesAccumulator } from "../../shared/variables";
import type { Bundle } from "../../task/delivery";
import type { ActionOutput, NodeProgram, Routing, ShuffleOutput } from "../../task/program";
import { isAssociative } from "../../usage/associative";
import type { Driver } from "../driver";
import { LineageHoldings, type Holdings } from "../lineage/copies";
import type { RddNode } from "../lineage/node";
import { RangePartitioner } from "../partitioner";
import type { StageFields } from "./fields";

const shippedSnapshots = new WeakMap<Snapshot, Shipped>();
let lastProgram = 0;

/** Finishes snapshots, and the broadcasts that they refer to, so that bundling them needs no waiting. */
export async function ship({ shared }: Driver, snapshots: Iterable<Snapshot | undefined>): Promise<void> {
  const pending = new Set(snapshots);
  for (const snapshot of pending) {
    if (!snapshot) continue;
    if (!shippedSnapshots.has(snapshot)) shippedSnapshots.set(snapshot, await snapshot.ship());
    for (const handle of snapshot.handles) shared.assertOwns(handle);
    for (const broadcast of shared.broadcastsIn(snapshot)) pending.add(broadcast.snapshot);
  }
}

/** Ships every class that records may have. Shipping one class can bring more to light, so it loops. */
export async function shipClasses(driver: Driver): Promise<void> {
  const { classSnapshots } = driver.capturer;
  let done = 0;
  while (done < classSnapshots.length) {
    const fresh = classSnapshots.slice(done);
    done += fresh.length;
    await ship(driver, fresh);
  }
}

export type ActionSpec = Omit<ActionOutput, "kind" | "closure"> & { readonly snapshot: Snapshot | undefined };

export function bundleStage(
  driver: Driver,
  stage: StagePlan,
  nodes: Iterable<RddNode>,
  action: ActionSpec,
  fields: StageFields,
): Bundle {
  const used = new Set<Snapshot>();

  function digestOf(snapshot: Snapshot | undefined): string | undefined {
    if (snapshot) used.add(snapshot);
    return snapshot && shipped(snapshot).digest;
  }

  function programOf(node: RddNode): NodeProgram {
    const inputs = node.inputs.map(({ rdd, flow, count }) => ({ node: rdd.id, flow, count }));
    return {
      id: node.id,
      op: node.op,
      closure: digestOf(node.snapshot),
      count: node.count,
      inputs,
      counted: node.counted,
      fields: fields.sources.get(node.id),
      isPartial: fields.partial.has(node.id),
    };
  }

  function routingOf(reader: RddNode): Routing {
    if (operatorNamed(reader.op)?.shuffle === "round-robin") return { kind: "round-robin" };
    const partitioner = reader.plan.shuffledBy!;
    const closure = digestOf(driver.routings.snapshot(partitioner));
    return closure === undefined
      ? { kind: "hash" }
      : { kind: partitioner instanceof RangePartitioner ? "range" : "custom", closure };
  }

  function outputOf({ feeds }: StagePlan): ShuffleOutput | ActionOutput {
    const { snapshot, ...rest } = action;
    if (!feeds) return { kind: "action", ...rest, closure: digestOf(snapshot) };
    const reader = feeds.rdd as RddNode;
    const isPartial = fields.partial.has(stage.head.id);
    return {
      kind: "shuffle",
      reader: { ...programOf(reader), isPartial },
      input: feeds.input,
      routing: routingOf(reader),
      carried: fields.carried,
      mergesAssociatively: mergesAssociatively(reader),
    };
  }

  const rdds = [...nodes];
  const programs = new Map(rdds.map((node) => [node.id, programOf(node)]));
  const output = outputOf(stage);
  const closures = [...new Set(Array.from(used, (snapshot) => shipped(snapshot).digest))];
  // Classes that were numbered after the job was prepared cannot occur in it.
  const classes = takeWhileShipped(driver.capturer.classSnapshots);
  const broadcasts = new Map<number, string>();
  const reachable = new Set([...used, ...classes]);
  for (const snapshot of reachable) {
    for (const broadcast of driver.shared.broadcastsIn(snapshot)) {
      broadcasts.set(broadcast.id, digestOf(broadcast.snapshot)!);
      reachable.add(broadcast.snapshot);
    }
  }

  return {
    program: {
      id: ++lastProgram,
      nodes: programs,
      head: stage.head.id,
      output,
      closures,
      broadcasts,
      copies: copiesOf(stage, rdds, action),
      memory: driver.backend.taskMemory,
      isWatched: isWatched(),
      hasAccumulators: [...reachable].some(usesAccumulator),
      processArguments: process.argv.slice(2).map(String),
    },
    closures: [...new Set(Array.from(used, shipped))],
    classes: classes.map(shipped),
    modules: [...new Set([...reachable].flatMap((snapshot) => snapshot.modules))],
  };
}

function mergesAssociatively({ op, snapshot }: RddNode): boolean {
  if (op === "reduceByKey") return isAssociative(snapshot?.functions[0]);
  // Others with a `merge` of the user's also say how a key starts, and the number of starts may show.
  const operator = operatorNamed(op);
  return operator?.shuffle === "combined" && !operator.parameters.includes("merge");
}

/** What each closure of a stage may meet copies of, by its digest. */
function copiesOf({ head, feeds }: StagePlan, rdds: RddNode[], action: ActionSpec): Map<string, Copies> {
  const lineage = new LineageHoldings();
  const byDigest = new Map<string, Copies>();
  const add = (snapshot: Snapshot | undefined, { copies }: Holdings): void => {
    const digest = snapshot && shipped(snapshot).digest;
    if (digest) byDigest.set(digest, new Set([...(byDigest.get(digest) ?? []), ...copies]));
  };
  for (const rdd of feeds ? [...rdds, feeds.rdd as RddNode] : rdds) add(rdd.snapshot, lineage.of(rdd));
  if (!feeds) add(action.snapshot, lineage.inAction(head as RddNode, action.action, action.snapshot));
  return byDigest;
}

export function shipped(snapshot: Snapshot): Shipped {
  return shippedSnapshots.get(snapshot)!;
}

export function takeWhileShipped(snapshots: readonly Snapshot[]): readonly Snapshot[] {
  const end = snapshots.findIndex((snapshot) => !shippedSnapshots.has(snapshot));
  return end < 0 ? snapshots : snapshots.slice(0, end);
}
