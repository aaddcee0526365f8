// Turns a stage's snapshots into the bundle that its tasks need.
import type { StagePlan } from "../backend";
import type { Shipped, Snapshot } from "../closure/contract";
import { isWatched } from "../publish";
import type { Bundle } from "../task/delivery";
import type { ActionOutput, NodeProgram, Routing, ShuffleOutput } from "../task/program";
import type { Driver } from "./driver";
import type { RddNode } from "./node";
import { RangePartitioner } from "./partitioner";
import { broadcastOf } from "./shared-variables";

const shippedSnapshots = new WeakMap<Snapshot, Shipped>();
let lastProgram = 0;

/** Finishes snapshots, and the broadcasts that they refer to, so that bundling them needs no waiting. */
export async function ship(snapshots: Iterable<Snapshot | undefined>): Promise<void> {
  const pending = new Set(snapshots);
  for (const snapshot of pending) {
    if (!snapshot) continue;
    if (!shippedSnapshots.has(snapshot)) shippedSnapshots.set(snapshot, await snapshot.ship());
    for (const handle of snapshot.handles) pending.add(broadcastOf(handle)?.snapshot);
  }
}

/** Shipping a class may number more of them. */
export async function shipClasses({ capturer: { classSnapshots } }: Driver): Promise<void> {
  for (let done = 0; done < classSnapshots.length;)
    await ship(classSnapshots.slice(done, (done = classSnapshots.length)));
}

export type ActionSpec = Omit<ActionOutput, "kind" | "closure"> & { readonly snapshot: Snapshot | undefined };

export function bundleStage(
  driver: Driver,
  stage: StagePlan,
  nodes: Iterable<RddNode>,
  action: ActionSpec,
): Bundle {
  const used = new Set<Snapshot>();

  function digestOf(snapshot: Snapshot | undefined): string | undefined {
    if (snapshot) used.add(snapshot);
    return snapshot && shippedSnapshots.get(snapshot)!.digest;
  }

  function programOf(node: RddNode): NodeProgram {
    const inputs = node.inputs.map(({ rdd, flow, count }) => ({ node: rdd.id, flow, count }));
    return {
      id: node.id,
      op: node.op,
      closure: digestOf(node.snapshot),
      count: node.count,
      inputs,
      offsets: node.offsets,
    };
  }

  function routingOf(reader: RddNode): Routing {
    if (reader.op === "repartition" || reader.op === "coalesce") return { kind: "round-robin" };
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
    return { kind: "shuffle", reader: programOf(reader), input: feeds.input, routing: routingOf(reader) };
  }

  const programs = new Map(Array.from(nodes, (node) => [node.id, programOf(node)]));
  const output = outputOf(stage);
  const closures = [...new Set(Array.from(used, (snapshot) => shippedSnapshots.get(snapshot)!.digest))];
  // Classes that were numbered after the job was prepared cannot occur in it.
  const classes = takeWhileShipped(driver.capturer.classSnapshots);
  const broadcasts = new Map<number, string>();
  const reachable = new Set([...used, ...classes]);
  for (const snapshot of reachable) {
    for (const broadcast of snapshot.handles.flatMap((handle) => broadcastOf(handle) ?? [])) {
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
      memory: driver.backend.taskMemory,
      isWatched: isWatched(),
      hasAccumulators: driver.shared.hasAccumulators,
    },
    closures: [...new Set(Array.from(used, (snapshot) => shippedSnapshots.get(snapshot)!))],
    classes: classes.map((snapshot) => shippedSnapshots.get(snapshot)!),
    modules: [...new Set([...reachable].flatMap((snapshot) => snapshot.modules))],
  };
}

function takeWhileShipped(snapshots: readonly Snapshot[]): readonly Snapshot[] {
  const end = snapshots.findIndex((snapshot) => !shippedSnapshots.has(snapshot));
  return end < 0 ? snapshots : snapshots.slice(0, end);
}
