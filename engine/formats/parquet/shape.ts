// The Parquet type of the values seen so far. It only ever grows: by new fields, or from null to some type.
import type { SchemaTree } from "hyparquet";
import type { SchemaElement } from "hyparquet-writer";
import { MAX_COLUMNS } from "../limits";
import { show } from "../messages";
import { describeValue, isPlainData, UnfitValue } from "../values";

const LEAVES = {
  null: { type: "INT32", logical_type: { type: "NULL" } },
  boolean: { type: "BOOLEAN" },
  number: { type: "DOUBLE" },
  bigint: { type: "INT64" },
  string: { type: "BYTE_ARRAY", converted_type: "UTF8" },
  Date: { type: "INT64", converted_type: "TIMESTAMP_MILLIS" },
  Uint8Array: { type: "BYTE_ARRAY" },
} satisfies Record<string, Partial<SchemaElement>>;

type Leaf = keyof typeof LEAVES;
type Kind = Leaf | "array" | "object";

const ITEM = "element";
const MAX_DEPTH = 100;
/** With it, a missing field named "constructor" is missing. With no prototype at all, objects would be slow. */
const NOTHING_INHERITED = Object.create(null) as object;

export class Shape {
  private kind: Kind = "null";
  /** The fields of an object, or the one item of an array. */
  readonly children = new Map<string, Shape>();

  constructor(
    private readonly path = "",
    private readonly depth = 0,
  ) {}

  /** Grows to hold a value, and returns a copy of it. `weight.bytes` grows by about the copy's size. */
  take(value: unknown, weight: { bytes: number }): unknown {
    weight.bytes += 8;
    if (value === null || value === undefined) return null;
    this.become(kindOf(value));
    if (typeof value === "string") weight.bytes += value.length;
    if (typeof value !== "object") return value;

    if (value instanceof Date) return new Date(value.getTime());
    if (value instanceof Uint8Array) {
      weight.bytes += value.length;
      return new Uint8Array(value);
    }
    if (Array.isArray(value)) {
      const item = this.child(ITEM);
      return Array.from(value, (each) => item.take(each, weight));
    }
    const copy = Object.create(NOTHING_INHERITED) as Record<string, unknown>;
    const fields = value as Record<string, unknown>;
    for (const name of Object.keys(fields)) copy[name] = this.child(name).take(fields[name], weight);
    return copy;
  }

  /** Grows to hold a schema that `toSchema` made. */
  takeSchema({ element, children }: SchemaTree): void {
    if (children.length === 0) {
      if (element.logical_type?.type !== "NULL") this.become(leafOf(element));
      return;
    }
    const isArray = element.converted_type === "LIST";
    this.become(isArray ? "array" : "object");
    for (const child of isArray ? children.flatMap((list) => list.children) : children) {
      this.child(child.element.name).takeSchema(child);
    }
  }

  /** The schema of a file of such records. It needs a column even if there is no record. */
  toSchema(): SchemaElement[] {
    const columns = this.kind === "null" ? new Map([["value", new Shape()]]) : this.children;
    if (columns.size === 0) throw new UnfitValue("a record without fields");
    return [{ name: "root", num_children: columns.size }, ...Shape.elementsOf(columns)];
  }

  private static elementsOf(shapes: Map<string, Shape>): SchemaElement[] {
    return [...shapes].flatMap(([name, { kind, children, path }]): SchemaElement[] => {
      const optional = { name, repetition_type: "OPTIONAL" } as const;
      if (kind !== "array" && kind !== "object") return [{ ...optional, ...LEAVES[kind] }];
      if (children.size === 0) throw new UnfitValue(`objects without fields, as in ${show(path)}`);
      const nested = Shape.elementsOf(children);
      if (kind === "object") return [{ ...optional, num_children: children.size }, ...nested];
      return [
        { ...optional, converted_type: "LIST", num_children: 1 },
        { name: "list", repetition_type: "REPEATED", num_children: 1 },
        ...nested,
      ];
    });
  }

  private become(kind: Kind): void {
    if (this.kind !== kind && this.kind !== "null") {
      throw new UnfitValue(`both ${this.kind} and ${kind} values in the column ${show(this.path)}`);
    }
    this.kind = kind;
  }

  private child(name: string): Shape {
    let child = this.children.get(name);
    if (!child) {
      if (this.depth === MAX_DEPTH) throw new UnfitValue("a record that contains itself");
      if (this.children.size === MAX_COLUMNS) throw new UnfitValue(`more than ${MAX_COLUMNS} columns`);
      const path =
        this.kind === "array" ? `${this.path}[]` : this.depth === 0 ? name : `${this.path}.${name}`;
      this.children.set(name, (child = new Shape(path, this.depth + 1)));
    }
    return child;
  }
}

function kindOf(value: unknown): Kind {
  if (typeof value === "number") return "number";
  if (typeof value === "boolean") return "boolean";
  if (typeof value === "string") {
    if (!value.isWellFormed()) throw new UnfitValue("half of a character (a lone surrogate)");
    return "string";
  }
  if (typeof value === "bigint") {
    if (BigInt.asIntN(64, value) !== value) throw new UnfitValue("a bigint of more than 64 bits");
    return "bigint";
  }
  if (Array.isArray(value)) return "array";
  if (isPlainData(value)) return "object";
  if (value instanceof Uint8Array) return "Uint8Array";
  if (value instanceof Date && !Number.isNaN(value.getTime())) return "Date";
  throw new UnfitValue(describeValue(value));
}

function leafOf({ type, converted_type }: SchemaTree["element"]): Leaf {
  const leaves = Object.entries(LEAVES) as [Leaf, Partial<SchemaElement>][];
  return (
    leaves.find(([, leaf]) => leaf.type === type && leaf.converted_type === converted_type)?.[0] ?? "null"
  );
}
