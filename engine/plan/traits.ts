// These types say what the tables of operators, actions and sources must state about each method.
// The engine, the analyser and the panel read these traits, and keep no lists of names of their own.
import type { Rule } from "./rules";

/**
 * What an argument is for. `rdd`, `by`, `count` and `flag` feed the rule. `callback` and `merge` are
 * functions that run on workers, the latter on two partial results. `zero` starts a fold.
 * `limit` is how many records an action gives; with 0 it runs nothing. `rdds` is one `rdd` or several.
 */
export type Parameter =
  "rdd" | "rdds" | "by" | "count" | "flag" | "callback" | "merge" | "zero" | "limit" | "value" | "options";

/** What each argument is for in one call, which has `rddCount` RDDs among its arguments. */
export function parametersOfCall(parameters: readonly Parameter[], rddCount: number): Parameter[] {
  return parameters.flatMap((parameter) =>
    parameter === "rdds" ? new Array<Parameter>(Math.max(1, rddCount)).fill("rdd") : parameter,
  );
}

interface Method {
  /** Whether only this library has a method of that name, so that a call shows what an untyped value is. */
  readonly hasUniqueName: boolean;
}

interface RddMethod extends Method {
  /** Whether records in another order can give other results, as in a merge, a group, a tie or the first few. */
  readonly seesOrder: boolean;
}

/** A transformation of `RDD`. */
export interface Operator extends RddMethod {
  /** Decides the result's partition count, partitioner and dependencies. */
  readonly rule: Rule;
  readonly parameters: readonly Parameter[];
  /** The parameter that feeds the rule and cannot be left out. */
  readonly requires?: "by" | "count";
  /** What a job must do before the first action that uses this operator. */
  readonly helperJob?: "sampling" | "counting" | "counting-keys";
  /** How its `callback` parameters are called, or `null` if it has none. */
  readonly callback: Callback | null;
  /**
   * What decides each record of the result.
   * - `record`: one input record alone, so equal inputs and an equal callback give equal records.
   * - `position`: also which partition a record is in, or where in it. Moving records changes the answer.
   * - `dataset`: records from anywhere in the inputs, however they are partitioned.
   */
  readonly dependsOn: "record" | "position" | "dataset";
  /**
   * What it sends through a shuffle, if it has one.
   * - `by-key`: every record, to its key's partition.
   * - `combined`: one partial result for each key and partition.
   * - `round-robin`: every record, to the partitions in turn.
   */
  readonly shuffle: "never" | "by-key" | "combined" | "round-robin";
  /** Whether it waits for something outside the job, which makes computing it twice costly. */
  readonly callsOut: boolean;
  /** Whether it may pass on copies of the objects that it gets, because it shuffles or repeats them. */
  readonly copies: boolean;
}

export interface Callback {
  /** The most arguments that it is given. Where that is 1, a function that expects an index is refused. */
  readonly arity: 1 | 2;
  /** What it returns: a key, one record, any number of records or of a key's values, whether to keep one, or else. */
  readonly returns: "key" | "record" | "records" | "values" | "verdict" | "other";
}

/** A method of `RDD` that runs a job. `OperatorName` is a parameter so that this file needs no table. */
export interface Action<OperatorName extends string = string> extends RddMethod {
  readonly parameters: readonly Parameter[];
  /** The operators that it applies, without arguments, before it collects. They count towards its stages. */
  readonly inside?: readonly OperatorName[];
  /** What its promise gives. An `iterator` comes without a promise, and runs nothing until it is read. */
  readonly returns: "records" | "record" | "number" | "iterator" | "other";
  /** Whether it stops as soon as it has its answer, and so may leave partitions uncomputed. */
  readonly stopsEarly: boolean;
}

/** A method of `Context` that starts a lineage. */
export interface Source extends Method {
  /**
   * Where its partition count comes from: a fixed number, the argument at an index (without it,
   * `defaultParallelism`), or the files, which always give at least one.
   */
  readonly partitions: number | { readonly argument: number } | "files";
}
