// These functions make the nodes that a lineage starts from.
import { censusOfGiven, NO_OBJECTS } from "../../closure/census";
import type { LazySite } from "../../closure/contract";
import { StagelightError } from "../../support/errors";
import { sliceStart, span } from "../../plan/flows";
import type { SourceName } from "../../plan/sources";
import { preview } from "../../records/preview";
import { isIterable } from "../../task/stream";
import { atCallSite, checkPartitionCount } from "../arguments";
import type { Driver } from "../driver";
import { noteGiven } from "./copies";
import { inputNode, nodeOf, RddNode, type NodeDefinition, type NodePlan } from "./node";
import type { RDD } from "../rdd";
import { deriveNode } from "./transform";

const READ_ASYNC_ITERABLE_FIRST =
  " Read an async iterable first: const rows = []; for await (const row of cursor) rows.push(row);";

type SourcePlan = Omit<NodePlan, "flows" | "partitioner">;

interface SourceDefinition extends Pick<NodeDefinition, "op"> {
  readonly plan: () => SourcePlan;
}

function source<T>(driver: Driver, label: SourceName, define: () => SourceDefinition): RDD<T> {
  return atCallSite((site) => {
    const { op, plan: planSource } = define();
    const plan = (): NodePlan => asNodePlan(planSource());
    return driver.wrap(new RddNode(driver, { kind: "source", label, op, site, parents: [], plan }));
  });
}

function asNodePlan(plan: SourcePlan): NodePlan {
  return { ...plan, flows: [], partitioner: undefined };
}

export function fromRecords<T>(driver: Driver, items: Iterable<T>, asked: number): RDD<T> {
  let given = NO_OBJECTS;
  const rdd = source<T>(driver, "parallelize", () => {
    const count = checkPartitionCount("parallelize", asked);
    if (!isIterable(items)) {
      const hint = Symbol.asyncIterator in Object(items) ? READ_ASYNC_ITERABLE_FIRST : "";
      throw new StagelightError(
        `parallelize takes an array or another iterable, but got ${preview(items)}.${hint}`,
      );
    }
    // Encoding is also the snapshot: the caller may change the records afterwards.
    const records = [...items];
    given = censusOfGiven(records, items);
    return encoded(encodeSlices(driver, records, count));
  });
  noteGiven(nodeOf(rdd), given);
  return rdd;
}

function encodeSlices(driver: Driver, records: readonly unknown[], count: number): Uint8Array[][] {
  const start = (slice: number): number => sliceStart(slice, count, records.length);
  return span(0, count).map((slice) => driver.codec.encodeAll(records.slice(start(slice), start(slice + 1))));
}

function encoded(slices: readonly Uint8Array[][]): SourceDefinition {
  const reason = "The records are cut into even slices.";
  return {
    op: "records",
    plan: () => ({ count: slices.length, reason, sourceData: (slice) => ({ batches: slices[slice]! }) }),
  };
}

/** One partition of records that an action hands back to a worker. */
export function internalRecords(driver: Driver, records: readonly unknown[], site: LazySite): RddNode {
  const { op, plan } = encoded(encodeSlices(driver, records, 1));
  const definition = { kind: "internal", label: "parallelize", op, site, parents: [] } as const;
  return new RddNode(driver, { ...definition, plan: () => asNodePlan(plan()) });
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
    const length = rangeLength(start, end, step);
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

function rangeLength(start: number, end: number, step: number): number {
  const length = Math.max(0, Math.ceil((end - start) / step));
  const areUsable = [start, end, step].every(Number.isFinite) && step !== 0;
  if (!areUsable || !Number.isSafeInteger(length)) {
    throw new StagelightError(
      `range needs finite numbers, a step other than 0 and fewer than 2^53 steps, but got ${preview({ start, end, step })}.`,
    );
  }
  // Rounding can count `end` itself, as it does from 1 to 1.3 in steps of 0.1.
  const last = start + (length - 1) * step;
  return length > 0 && (step > 0 ? last >= end : last <= end) ? length - 1 : length;
}

export function unionOf<T>(driver: Driver, args: readonly unknown[]): RDD<T> {
  return atCallSite((site) => {
    const rdds = args.length === 1 && isIterable(args[0]) ? args[0] : args;
    const inputs = Array.from(rdds, (rdd) => inputNode("union", rdd));
    return inputs.length === 0
      ? empty(driver)
      : driver.wrap(deriveNode(inputs, "union", [], { kind: "source", site }));
  });
}
