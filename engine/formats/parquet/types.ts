// Where the values that hyparquet gives are not yet the ones that a record should have.
import type { DecodedArray, SchemaElement } from "hyparquet";
import { isPlainData } from "../values";
import { realObject } from "./aliases";

/** Warehouses store ids as decimals without a fraction, which hyparquet would round to numbers. */
export function isWideInteger(element: SchemaElement): boolean {
  const { converted_type, precision = 0, scale = 0 } = withOldAnnotation(element);
  return converted_type === "DECIMAL" && scale === 0 && precision > 15;
}

export function withoutAnnotation(element: SchemaElement): SchemaElement {
  return { ...element, converted_type: undefined, logical_type: undefined };
}

/** hyparquet knows some types only by the older of their two annotations, and enums by neither. */
export function withOldAnnotation(element: SchemaElement): SchemaElement {
  const logical = element.logical_type;
  if (logical?.type === "DECIMAL")
    return { ...element, converted_type: "DECIMAL", precision: logical.precision, scale: logical.scale };
  if (logical?.type === "DATE" || logical?.type === "JSON")
    return { ...element, converted_type: logical.type };
  if (logical?.type === "ENUM" || element.converted_type === "ENUM")
    return { ...element, converted_type: "UTF8" };
  return element;
}

export function toBigInts(values: DecodedArray): unknown[] {
  return Array.from<unknown, unknown>(values, (value) =>
    value instanceof Uint8Array
      ? BigInt.asIntN(8 * value.length, BigInt(`0x0${Buffer.from(value).toString("hex")}`))
      : value,
  );
}

/** Rows that have the same value share one object from the column's dictionary, and the user may change it. */
export function ownCopy(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value ?? null;
  if (value instanceof Date) return new Date(value.getTime());
  if (value instanceof Uint8Array) return new Uint8Array(value);
  if (Array.isArray(value)) return value.map(ownCopy);
  return isPlainData(value) ? realObject(value, ownCopy) : value;
}

export function isDate({ type, converted_type, logical_type }: SchemaElement): boolean {
  return type === "INT96" || /^(DATE|TIMESTAMP)/.test(converted_type ?? logical_type?.type ?? "");
}
