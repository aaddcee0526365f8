// What has to happen once for an RDD before a job can use it: helper jobs, and shipping its snapshots.
import type { Job } from "./job";
import { lineageOf, type RddNode } from "./node";
import { Once } from "./once";
import { blame } from "../errors";
import { ship } from "./shipping";

const preparations = new WeakMap<RddNode, Once<Job>>();
const checkpointings = new WeakMap<RddNode, Once<Job>>();
const prepared = new WeakSet<RddNode>();

export async function prepareLineage(job: Job, target: RddNode): Promise<void> {
  for (const node of lineageOf(target)) {
    if (!prepared.has(node)) await once(preparations, node, prepare).run(job);
    if (node.checkpoint === "wanted") await once(checkpointings, node, writeCheckpoint).run(job);
  }
}

function once(
  of: WeakMap<RddNode, Once<Job>>,
  node: RddNode,
  work: (job: Job, node: RddNode) => Promise<void>,
): Once<Job> {
  if (!of.has(node)) of.set(node, new Once((job) => work(job, node)));
  return of.get(node)!;
}

async function prepare(job: Job, node: RddNode): Promise<void> {
  const { routings } = node.driver;
  const partitioner = node.inputs.some(({ flow }) => flow === "shuffle") ? node.plan.shuffledBy : undefined;
  try {
    await ship([node.snapshot]);
    if (partitioner) {
      await routings.prepare(partitioner, job);
      await ship([routings.snapshot(partitioner)]);
    }
  } catch (error) {
    if (error instanceof Error && !job.signal.aborted) blame(error, node.site());
    throw error;
  }
  if (node.op === "zipWithIndex") {
    const counts = await job.gather<number>(node.parents[0]!, { name: "count", helper: "counting" });
    let total = 0;
    node.offsets = [0, ...counts.map((count) => (total += count))];
  }
  prepared.add(node);
}

async function writeCheckpoint(job: Job, node: RddNode): Promise<void> {
  await job.gather(node, { name: "count", helper: "checkpoint" });
  node.driver.backend.secureCheckpoint(node);
  node.cutLineage();
}
