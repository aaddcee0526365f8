import {
  ACTIONS,
  OPERATORS,
  SOURCES,
  type ActionName,
  type OperatorName,
  type SourceName,
} from "../../../engine/plan/operators";

/** Words that only an RDD's methods have in their names. Arrays, streams and utility libraries have the rest. */
const RDD_WORDS =
  /By(Key|Value|Range)|Partitions?\b|Partitions[A-Z]|partitionBy|OuterJoin|cogroup|flatMapValues|^saveAs|zipWith[IU]|^repartition/;

export function isOperator(name: string): name is OperatorName {
  return Object.hasOwn(OPERATORS, name);
}

export function isAction(name: string): name is ActionName {
  return Object.hasOwn(ACTIONS, name);
}

export function isSource(name: string): name is SourceName {
  return Object.hasOwn(SOURCES, name);
}

export function isLibraryMethod(name: string): boolean {
  return isOperator(name) || isAction(name) || isSource(name);
}

/** Whether a method's name alone shows that it is called on an RDD. */
export function isOnlyOnRdds(name: string): boolean {
  return (isOperator(name) || isAction(name)) && RDD_WORDS.test(name);
}

export function isOnlyOnContexts(name: string): boolean {
  return isSource(name) && name !== "range";
}
