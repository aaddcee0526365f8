import { captureSite } from "../closure";
import { parentPartitions, span } from "../plan/flows";
import { narrowParents } from "../plan/narrow-parents";
import { MappedDependency, OneToOneDependency, ShuffleDependency, type Dependency } from "./dependency";
import { Job } from "./job";
import { nodeOf, type RddNode } from "./node";
import type { Partitioner } from "./partitioner";
import { RDD } from "./rdd";
import { iterate } from "./recipes";
import type { Partition } from "./types";

/** The user's object for a node: the one that they hold, or else a new one. */
export function wrap<T>(node: RddNode): RDD<T> {
  return (node.handle?.deref() as RDD<T> | undefined) ?? new DerivedRDD<T>(node);
}

/** Every RDD that the engine makes. Its five properties are read from its node. */
class DerivedRDD<T> extends RDD<T> {
  get partitions(): Partition[] {
    return span(0, nodeOf(this).count).map((index) => ({ index }));
  }

  override get partitioner(): Partitioner | undefined {
    return nodeOf(this).plan.partitioner?.identity;
  }

  override get dependencies(): Dependency[] {
    const { inputs, count, plan } = nodeOf(this);
    const counts = inputs.map((input) => input.count);
    return inputs.map(({ rdd, flow }, input) => {
      if (flow === "shuffle") return new ShuffleDependency(wrap(rdd), plan.shuffledBy!);
      if (flow === "one-to-one" && rdd.count === count) return new OneToOneDependency(wrap(rdd));
      return new MappedDependency(wrap(rdd), (partition) =>
        parentPartitions(flow, input, counts, count, partition),
      );
    });
  }

  /** Callbacks run only on workers, so this is a job of one task. */
  compute({ index }: Partition): AsyncIterable<T> {
    const [node, site] = [nodeOf(this), captureSite()];
    return iterate(() => new Job(node, "compute", site), [index]);
  }

  /** Those of the source that the partition is computed from without a shuffle. */
  override preferredLocations({ index }: Partition): string[] {
    let [node, partition] = [nodeOf(this), index];
    for (let parent; (parent = narrowParents(node, partition)[0]);) {
      [node, partition] = [node.inputs[parent.input]!.rdd, parent.partition];
    }
    return node.preferredLocations(partition);
  }
}
