// The nodes that a lineage starts from.
import { captureSite } from "../closure";
import { StagelightError } from "../errors";
import { checkReadSpec, planSplits, type FilePath, type ReadSpec } from "../formats";
import { sliceStart, span } from "../plan/flows";
import type { SourceName } from "../plan/operators";
import { preview } from "../records/preview";
import { isIterable } from "../task/stream";
import { checkPartitionCount } from "./arguments";
import type { Driver } from "./driver";
import { RddNode, type NodeDefinition, type NodePlan } from "./node";
import type { RDD } from "./rdd";
import { blaming, deriveNode, inputNode } from "./transform";

type SourcePlan = Omit<NodePlan, "flows" | "partitioner"> & Partial<NodePlan>;
type Source = Pick<NodeDefinition, "op" | "plansLate"> & { plan(): SourcePlan; args?: unknown[] };

function source<T>(driver: Driver, label: SourceName, define: () => Source): RDD<T> {
  const site = captureSite();
  return blaming(site, () => {
    const defined = define();
    const snapshot = defined.args && driver.capturer.capture(defined.args);
    const plan = (): NodePlan => ({ flows: [], partitioner: undefined, ...defined.plan() });
    const node = new RddNode(driver, { ...defined, kind: "source", label, site, parents: [], plan });
    node.snapshot = snapshot;
    return driver.wrap(node);
  });
}

export function fromRecords<T>(driver: Driver, items: Iterable<T>, asked: number): RDD<T> {
  return source(driver, "parallelize", () => {
    const count = checkPartitionCount("parallelize", asked);
    if (!isIterable(items))
      throw new StagelightError(`parallelize takes an array or another iterable, but got ${preview(items)}.`);
    // Encoding is also the snapshot: the caller may change the records afterwards.
    return encoded(encodeSlices(driver, [...items], count));
  });
}

function encodeSlices(driver: Driver, records: readonly unknown[], count: number): Uint8Array[][] {
  const start = (slice: number): number => sliceStart(slice, count, records.length);
  return span(0, count).map((slice) => driver.codec.encodeAll(records.slice(start(slice), start(slice + 1))));
}

function encoded(slices: readonly Uint8Array[][]): Source {
  const reason = "The records are cut into even slices.";
  return {
    op: "records",
    plan: () => ({ count: slices.length, reason, sourceData: (slice) => ({ batches: slices[slice]! }) }),
  };
}

export function empty<T>(driver: Driver): RDD<T> {
  return source(driver, "emptyRDD", () => ({
    op: "records",
    plan: () => ({ count: 0, reason: "It has no partitions." }),
  }));
}

export function fromRange(
  driver: Driver,
  start: number,
  end: number,
  step: number,
  asked: number,
): RDD<number> {
  return source(driver, "range", () => {
    const count = checkPartitionCount("range", asked);
    if (![start, end, step].every(Number.isFinite) || step === 0) {
      throw new StagelightError(
        `range needs finite numbers and a step other than 0, but got ${preview({ start, end, step })}.`,
      );
    }
    const length = Math.max(0, Math.ceil((end - start) / step));
    const at = (slice: number): number => sliceStart(slice, count, length);
    const sourceData: NodePlan["sourceData"] = (slice) => ({
      start,
      step,
      from: at(slice),
      to: at(slice + 1),
    });
    return {
      op: "range",
      plan: () => ({ count, reason: "The numbers are cut into even slices.", sourceData }),
    };
  });
}

export function fromFiles<T>(driver: Driver, label: SourceName, path: FilePath, spec: ReadSpec): RDD<T> {
  return source(driver, label, () => {
    const { fileSystem, parallelism } = driver.backend;
    const given: readonly unknown[] = Array.isArray(path) ? path : [path];
    if (
      given.length === 0 ||
      !given.every((each): each is string => typeof each === "string" && each !== "")
    ) {
      throw new StagelightError(`${label} takes a path or an array of paths, but got ${preview(path)}.`);
    }
    checkReadSpec(spec);
    const paths = given.map((each) => fileSystem.resolve(each));
    const ownSpec = { ...spec, options: { ...spec.options } } as ReadSpec;

    function plan(): SourcePlan {
      const splits = planSplits(fileSystem, paths, ownSpec, parallelism);
      return {
        count: splits.length,
        reason: "Large files are split, and small ones packed together.",
        sourceData: (partition) => ({ splits: splits[partition]! }),
        preferredLocations: (partition) => [
          ...new Set(
            splits[partition]!.flatMap(({ file, start, end }) => fileSystem.locations(file.path, start, end)),
          ),
        ],
      };
    }
    return { op: "files", plansLate: true, args: [spec], plan };
  });
}

export function unionOf<T>(driver: Driver, rdds: Iterable<RDD<T>>): RDD<T> {
  const site = captureSite();
  return blaming(site, () => {
    if (!isIterable(rdds))
      throw new StagelightError(`Context.union takes an array of RDDs, but got ${preview(rdds)}.`);
    const inputs = Array.from(rdds, (rdd) => inputNode("union", rdd));
    return inputs.length === 0
      ? empty(driver)
      : driver.wrap(deriveNode(inputs, "union", [], { kind: "source", site }));
  });
}
