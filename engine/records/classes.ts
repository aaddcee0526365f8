/** The user's classes by number, so that an instance keeps its methods on every thread. */
export interface ClassTable {
  /** Throws, saying why, if instances of this prototype cannot travel. */
  idOf(prototype: object): number;
  prototypeOf(id: number): object;
  /** For a package's class. Some, such as decimal.js, keep it in a `constructor` field of every instance. */
  constructorOf(id: number): unknown;
}
