import * as rules from "./rules";

/**
 * What an argument is for. `rdd`, `by`, `count` and `flag` feed the rule; `callback` and `merge` are
 * functions that run on workers, the latter on two partial results; `zero` starts a fold.
 */
export type Parameter = "rdd" | "by" | "count" | "flag" | "callback" | "merge" | "zero" | "value";

export interface Operator {
  readonly rule: rules.Rule;
  readonly parameters: readonly Parameter[];
  /** The parameter that feeds the rule and cannot be left out. */
  readonly requires?: "by" | "count";
  /** What a job must do before the first action that uses this operator. */
  readonly helperJob?: "sampling" | "counting";
}

const joinLike: Operator = { rule: rules.byKey, parameters: ["rdd", "by"] };

/** Every transformation of `RDD`. The engine and the analyser both plan from this table. */
export const OPERATORS = {
  filter: { rule: rules.keepsKeys, parameters: ["callback"] },
  mapValues: { rule: rules.keepsKeys, parameters: ["callback"] },
  flatMapValues: { rule: rules.keepsKeys, parameters: ["callback"] },
  sample: { rule: rules.keepsKeys, parameters: ["value", "value", "value"] },
  sampleByKey: { rule: rules.keepsKeys, parameters: ["value", "value", "value"] },
  randomSplit: { rule: rules.keepsKeys, parameters: ["value", "value"] },
  filterByRange: { rule: rules.keepsKeys, parameters: ["value", "value"] },

  map: { rule: rules.mayChangeKeys, parameters: ["callback"] },
  flatMap: { rule: rules.mayChangeKeys, parameters: ["callback"] },
  mapAsync: { rule: rules.mayChangeKeys, parameters: ["callback", "value"] },
  keyBy: { rule: rules.mayChangeKeys, parameters: ["callback"] },
  keys: { rule: rules.mayChangeKeys, parameters: [] },
  values: { rule: rules.mayChangeKeys, parameters: [] },
  glom: { rule: rules.mayChangeKeys, parameters: [] },
  pipe: { rule: rules.mayChangeKeys, parameters: ["value"] },
  zipWithIndex: { rule: rules.mayChangeKeys, parameters: [], helperJob: "counting" },
  zipWithUniqueId: { rule: rules.mayChangeKeys, parameters: [] },
  mapPartitions: { rule: rules.keepsKeysIfFlagged, parameters: ["callback", "flag"] },
  mapPartitionsWithIndex: { rule: rules.keepsKeysIfFlagged, parameters: ["callback", "flag"] },

  partitionBy: { rule: rules.byKey, parameters: ["by"], requires: "by" },
  repartitionAndSortWithinPartitions: { rule: rules.byKey, parameters: ["by"], requires: "by" },
  reduceByKey: { rule: rules.byKey, parameters: ["merge", "by"] },
  foldByKey: { rule: rules.byKey, parameters: ["zero", "merge", "by"] },
  aggregateByKey: { rule: rules.byKey, parameters: ["zero", "callback", "merge", "by"] },
  combineByKey: { rule: rules.byKey, parameters: ["callback", "callback", "merge", "by"] },
  groupByKey: { rule: rules.byKey, parameters: ["by"] },
  cogroup: joinLike,
  join: joinLike,
  leftOuterJoin: joinLike,
  rightOuterJoin: joinLike,
  fullOuterJoin: joinLike,
  subtractByKey: { rule: rules.subtractByKey, parameters: ["rdd", "by"] },

  groupBy: { rule: rules.groupBy, parameters: ["callback", "by"] },
  distinct: { rule: rules.distinct, parameters: ["count"] },
  intersection: { rule: rules.intersection, parameters: ["rdd", "by"] },
  subtract: { rule: rules.subtract, parameters: ["rdd", "by"] },
  union: { rule: rules.union, parameters: ["rdd"] },
  zip: { rule: rules.zip, parameters: ["rdd"] },
  zipPartitions: { rule: rules.zip, parameters: ["rdd", "callback"] },
  cartesian: { rule: rules.cartesian, parameters: ["rdd"] },
  coalesce: { rule: rules.coalesce, parameters: ["count", "flag"], requires: "count" },
  repartition: { rule: rules.repartition, parameters: ["count"], requires: "count" },
  sortByKey: { rule: rules.sortByKey, parameters: ["value", "count"], helperJob: "sampling" },
  sortBy: { rule: rules.sortBy, parameters: ["callback", "value", "count"], helperJob: "sampling" },
} as const satisfies Record<string, Operator>;

export type OperatorName = keyof typeof OPERATORS;

export interface Action {
  readonly parameters: readonly Parameter[];
  /** The operators that the action applies, without arguments, before it collects. They count towards its stages. */
  readonly inside?: readonly OperatorName[];
}

const plain: Action = { parameters: [] };
const save: Action = { parameters: ["value", "value"] };

export const ACTIONS = {
  collect: plain,
  count: plain,
  first: plain,
  take: { parameters: ["value"] },
  takeOrdered: { parameters: ["value", "callback"] },
  top: { parameters: ["value", "callback"] },
  takeSample: { parameters: ["value", "value", "value"] },
  isEmpty: plain,
  reduce: { parameters: ["merge"] },
  fold: { parameters: ["zero", "merge"] },
  aggregate: { parameters: ["zero", "callback", "merge"] },
  treeReduce: { parameters: ["merge", "value"] },
  treeAggregate: { parameters: ["zero", "callback", "merge", "value"] },
  min: { parameters: ["callback"] },
  max: { parameters: ["callback"] },
  foreach: { parameters: ["callback"] },
  foreachPartition: { parameters: ["callback"] },
  toLocalIterator: plain,
  countByValue: { parameters: [], inside: ["map", "reduceByKey"] },
  countByKey: { parameters: [], inside: ["mapValues", "reduceByKey"] },
  countApproxDistinct: { parameters: ["value"] },
  collectAsMap: plain,
  lookup: { parameters: ["value"] },
  sum: plain,
  mean: plain,
  variance: plain,
  stdev: plain,
  stats: plain,
  histogram: { parameters: ["value"] },
  saveAsTextFile: save,
  saveAsJsonFile: save,
  saveAsCsvFile: save,
  saveAsParquetFile: save,
} as const satisfies Record<string, Action>;

export type ActionName = keyof typeof ACTIONS;

/**
 * Where a source's partition count comes from: a fixed number, the argument at an index (without it,
 * `defaultParallelism`), or the files, which always give at least one. `Context.union` follows `union`'s rule.
 */
export const SOURCES = {
  parallelize: { countArgument: 1 },
  range: { countArgument: 3 },
  emptyRDD: { count: 0 },
  textFile: { files: true },
  wholeTextFiles: { files: true },
  jsonFile: { files: true },
  csvFile: { files: true },
  parquetFile: { files: true },
} as const satisfies Record<string, { count: number } | { countArgument: number } | { files: true }>;

export type SourceName = keyof typeof SOURCES;
