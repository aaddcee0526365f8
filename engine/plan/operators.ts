// This table describes every transformation of `RDD`. The engine and the analyser both plan from it.
import * as rules from "./rules";
import type { Operator } from "./traits";

// Operators fall into families that share five traits.
const staying = { shuffle: "never", callsOut: false, copies: false } as const;
const moving = { dependsOn: "dataset", callsOut: false, copies: true } as const;
const perRecord = { ...staying, dependsOn: "record", seesOrder: false } as const;
const byPosition = { ...staying, dependsOn: "position", seesOrder: true } as const;
const unshuffled = { ...staying, dependsOn: "dataset", seesOrder: false } as const;
const regrouping = { ...moving, shuffle: "by-key", seesOrder: true } as const;
const combining = { ...moving, shuffle: "combined", seesOrder: true } as const;
const dealing = { ...moving, shuffle: "round-robin", seesOrder: false } as const;

const joining = {
  ...regrouping,
  seesOrder: false,
  rule: rules.byKey,
  parameters: ["rdd", "by"],
  callback: null,
} as const;

const table = {
  filter: {
    ...perRecord,
    rule: rules.keepsKeys,
    parameters: ["callback"],
    callback: { arity: 1, returns: "verdict" },
    hasUniqueName: false,
  },
  mapValues: {
    ...perRecord,
    rule: rules.keepsKeys,
    parameters: ["callback"],
    callback: { arity: 1, returns: "other" },
    hasUniqueName: false,
  },
  flatMapValues: {
    ...perRecord,
    rule: rules.keepsKeys,
    parameters: ["callback"],
    callback: { arity: 1, returns: "values" },
    copies: true,
    hasUniqueName: true,
  },
  sample: {
    ...byPosition,
    rule: rules.keepsKeys,
    parameters: ["value", "value", "value"],
    callback: null,
    copies: true,
    hasUniqueName: false,
  },
  sampleByKey: {
    ...byPosition,
    rule: rules.keepsKeys,
    parameters: ["value", "value", "value"],
    callback: null,
    copies: true,
    hasUniqueName: true,
  },
  sampleByKeyExact: {
    ...byPosition,
    rule: rules.keepsKeys,
    parameters: ["value", "value", "value"],
    helperJob: "counting-keys",
    callback: null,
    copies: true,
    hasUniqueName: true,
  },
  randomSplit: {
    ...byPosition,
    rule: rules.keepsKeys,
    parameters: ["value", "value"],
    callback: null,
    hasUniqueName: false,
  },
  filterByRange: {
    ...perRecord,
    rule: rules.keepsKeys,
    parameters: ["value", "value"],
    callback: null,
    hasUniqueName: true,
  },

  map: {
    ...perRecord,
    rule: rules.mayChangeKeys,
    parameters: ["callback"],
    callback: { arity: 1, returns: "record" },
    hasUniqueName: false,
  },
  flatMap: {
    ...perRecord,
    rule: rules.mayChangeKeys,
    parameters: ["callback"],
    callback: { arity: 1, returns: "records" },
    hasUniqueName: false,
  },
  mapAsync: {
    ...perRecord,
    rule: rules.mayChangeKeys,
    parameters: ["callback", "value"],
    callback: { arity: 1, returns: "record" },
    callsOut: true,
    hasUniqueName: false,
  },
  keyBy: {
    ...perRecord,
    rule: rules.mayChangeKeys,
    parameters: ["callback"],
    callback: { arity: 1, returns: "key" },
    hasUniqueName: false,
  },
  keys: { ...perRecord, rule: rules.mayChangeKeys, parameters: [], callback: null, hasUniqueName: false },
  values: { ...perRecord, rule: rules.mayChangeKeys, parameters: [], callback: null, hasUniqueName: false },
  glom: { ...byPosition, rule: rules.mayChangeKeys, parameters: [], callback: null, hasUniqueName: false },
  pipe: {
    ...byPosition,
    rule: rules.mayChangeKeys,
    parameters: ["value"],
    callback: null,
    callsOut: true,
    hasUniqueName: false,
  },
  zipWithIndex: {
    ...byPosition,
    rule: rules.mayChangeKeys,
    parameters: [],
    helperJob: "counting",
    callback: null,
    hasUniqueName: true,
  },
  zipWithUniqueId: {
    ...byPosition,
    rule: rules.mayChangeKeys,
    parameters: [],
    callback: null,
    hasUniqueName: true,
  },
  mapPartitions: {
    ...byPosition,
    rule: rules.keepsKeysIfFlagged,
    parameters: ["callback", "flag"],
    callback: { arity: 1, returns: "records" },
    hasUniqueName: true,
  },
  mapPartitionsWithIndex: {
    ...byPosition,
    rule: rules.keepsKeysIfFlagged,
    parameters: ["callback", "flag"],
    callback: { arity: 2, returns: "records" },
    hasUniqueName: true,
  },

  partitionBy: {
    ...regrouping,
    seesOrder: false,
    rule: rules.byKey,
    parameters: ["by"],
    requires: "by",
    callback: null,
    hasUniqueName: true,
  },
  repartitionAndSortWithinPartitions: {
    ...regrouping,
    rule: rules.byKey,
    parameters: ["by"],
    requires: "by",
    callback: null,
    hasUniqueName: true,
  },
  reduceByKey: {
    ...combining,
    rule: rules.byKey,
    parameters: ["merge", "by"],
    callback: null,
    hasUniqueName: true,
  },
  foldByKey: {
    ...combining,
    rule: rules.byKey,
    parameters: ["zero", "merge", "by"],
    callback: null,
    hasUniqueName: true,
  },
  aggregateByKey: {
    ...combining,
    rule: rules.byKey,
    parameters: ["zero", "callback", "merge", "by"],
    callback: { arity: 2, returns: "other" },
    hasUniqueName: true,
  },
  combineByKey: {
    ...combining,
    rule: rules.byKey,
    parameters: ["callback", "callback", "merge", "by"],
    callback: { arity: 2, returns: "other" },
    hasUniqueName: true,
  },
  countApproxDistinctByKey: {
    ...combining,
    rule: rules.byKey,
    parameters: ["value", "by"],
    callback: null,
    hasUniqueName: true,
  },
  groupByKey: { ...regrouping, rule: rules.byKey, parameters: ["by"], callback: null, hasUniqueName: true },
  cogroup: { ...joining, parameters: ["rdds", "by"], seesOrder: true, hasUniqueName: true },
  join: { ...joining, hasUniqueName: false },
  leftOuterJoin: { ...joining, hasUniqueName: true },
  rightOuterJoin: { ...joining, hasUniqueName: true },
  fullOuterJoin: { ...joining, hasUniqueName: true },
  subtractByKey: {
    ...regrouping,
    seesOrder: false,
    rule: rules.subtractByKey,
    parameters: ["rdd", "by"],
    callback: null,
    hasUniqueName: true,
  },

  groupBy: {
    ...regrouping,
    rule: rules.groupBy,
    parameters: ["callback", "by"],
    callback: { arity: 1, returns: "key" },
    hasUniqueName: false,
  },
  distinct: {
    ...combining,
    seesOrder: false,
    rule: rules.distinct,
    parameters: ["count"],
    callback: null,
    hasUniqueName: false,
  },
  intersection: {
    ...combining,
    seesOrder: false,
    rule: rules.intersection,
    parameters: ["rdd", "by"],
    callback: null,
    hasUniqueName: false,
  },
  subtract: {
    ...regrouping,
    seesOrder: false,
    rule: rules.subtract,
    parameters: ["rdd", "by"],
    callback: null,
    hasUniqueName: false,
  },
  union: { ...unshuffled, rule: rules.union, parameters: ["rdd"], callback: null, hasUniqueName: false },
  zip: { ...byPosition, rule: rules.zip, parameters: ["rdd"], callback: null, hasUniqueName: false },
  zipPartitions: {
    ...byPosition,
    rule: rules.zip,
    parameters: ["rdd", "callback"],
    callback: { arity: 2, returns: "records" },
    hasUniqueName: true,
  },
  cartesian: {
    ...unshuffled,
    rule: rules.cartesian,
    parameters: ["rdd"],
    callback: null,
    copies: true,
    hasUniqueName: false,
  },
  coalesce: {
    ...dealing,
    rule: rules.coalesce,
    parameters: ["count", "flag"],
    requires: "count",
    callback: null,
    hasUniqueName: false,
  },
  repartition: {
    ...dealing,
    rule: rules.repartition,
    parameters: ["count"],
    requires: "count",
    callback: null,
    hasUniqueName: true,
  },
  sortByKey: {
    ...regrouping,
    rule: rules.sortByKey,
    parameters: ["value", "count"],
    helperJob: "sampling",
    callback: null,
    hasUniqueName: true,
  },
  sortBy: {
    ...regrouping,
    rule: rules.sortBy,
    parameters: ["callback", "value", "count"],
    helperJob: "sampling",
    callback: { arity: 1, returns: "key" },
    hasUniqueName: false,
  },
} satisfies Record<string, Operator>;

export type OperatorName = keyof typeof table;

export const OPERATORS: Readonly<Record<OperatorName, Operator>> = table;

export function isOperator(name: string): name is OperatorName {
  return Object.hasOwn(OPERATORS, name);
}

/** The traits of the operator with this name, or `undefined` for any other node's `op`, such as a source's. */
export function operatorNamed(name: string): Operator | undefined {
  return isOperator(name) ? OPERATORS[name] : undefined;
}
