// Arbitrary records and keys, and a class table for the ones that are instances.
import fc from "fast-check";
import type { ClassTable } from "../../../engine/records/classes";

export class Point {
  constructor(
    public x: unknown,
    public y: unknown,
  ) {}
}

export class Tags extends Set {}

const prototypes: object[] = [Point.prototype, Tags.prototype];

export const classes: ClassTable = {
  idOf(prototype) {
    if (!prototypes.includes(prototype)) throw new Error("This class cannot travel.");
    return prototypes.indexOf(prototype);
  },
  prototypeOf: (id) => prototypes[id],
  constructorOf: () => undefined,
};

/** Any code units, so also lone surrogates, with ASCII and Latin-1 text as likely. */
export const anyText = fc
  .constantFrom(0x7f, 0xff, 0xffff)
  .chain((max) => fc.array(fc.integer({ min: 0, max }), { maxLength: 20 }))
  .map((codes) => String.fromCharCode(...codes));

export const anyNumber = fc.oneof(
  fc.integer(),
  fc.double(),
  fc.constantFrom(0, -0, NaN, Infinity, -Infinity, 2 ** 31, -(2 ** 31), 2 ** 53),
);

export const fieldName = fc.constantFrom("a", "b", "0", "", "__proto__", "constructor", "'\"`\\\n${x}");
