import type { AsyncBuffer, DecodedArray, FileMetaData, RowGroup, SchemaElement } from "hyparquet";
import { PermanentError, StagelightError } from "../../errors";
import type { ReadTally } from "../contract";
import type { InputFile } from "../input";
import { KB } from "../limits";
import { messageOf, show } from "../messages";
import { isPlainData } from "../values";

const CHUNK_LENGTH = 2048;
/** Enough for most footers to be fetched in one read. */
const FOOTER_GUESS = 16 * KB;

/** A Parquet file whose footer has been read. */
export class ParquetFile {
  private constructor(
    private readonly input: InputFile,
    readonly metadata: FileMetaData,
  ) {}

  static async open(input: InputFile): Promise<ParquetFile> {
    const { parquetMetadataAsync } = await import("hyparquet");
    const metadata = await explaining(input, () => {
      if (input.size < "PAR1PAR1".length) throw new Error("it is too short");
      return parquetMetadataAsync(bufferOf(input), { initialFetchSize: FOOTER_GUESS });
    });
    return new ParquetFile(input, metadata);
  }

  /** The row groups whose middle lies in a range of bytes, so that each belongs to one split. */
  groupsWithin(start: number, end: number): RowGroup[] {
    return this.metadata.row_groups.filter((group) => {
      const middle = Math.min(middleOf(group), this.input.size - 1);
      return middle >= start && middle < end;
    });
  }

  /** Holds one row group in memory at a time, as columns. */
  async *records(
    groups: RowGroup[],
    columns?: readonly string[],
    tally?: ReadTally,
  ): AsyncGenerator<unknown[]> {
    const [{ parquetScan, parquetSchema }, { compressors }] = await Promise.all([
      import("hyparquet"),
      import("hyparquet-compressors"),
    ]);
    const elements = parquetSchema(this.metadata).children.map((child) => child.element);
    const fields =
      columns?.map((name) => ({ name, element: this.find(elements, name) })) ??
      elements.map((element) => ({ name: element.name, element }));
    const wideIntegers = new Set(elements.filter(isWideInteger));
    const schema = this.metadata.schema.map((element) =>
      wideIntegers.has(element) ? withoutAnnotation(element) : withOldAnnotation(element),
    );
    const template: Record<string, unknown> = Object.fromEntries(fields.map(({ name }) => [name, null]));

    for (const group of groups) {
      const rowCount = Number(group.num_rows);
      const data = await explaining(this.input, async () => {
        const metadata = { ...this.metadata, schema, row_groups: [group], num_rows: group.num_rows };
        const scan = await parquetScan({
          file: bufferOf(this.input, tally),
          metadata,
          compressors,
          utf8: false,
        });
        const read = [];
        for (const { name, element } of fields) {
          const values = await scan.readColumn({ column: element.name, rowStart: 0, rowEnd: rowCount });
          if (values.length !== rowCount) throw new Error(`the column ${show(name)} is cut short`);
          read.push({ name, values: wideIntegers.has(element) ? toBigInts(values) : values });
        }
        return read;
      });
      for (let start = 0; start < rowCount; start += CHUNK_LENGTH) {
        const records = Array.from({ length: Math.min(CHUNK_LENGTH, rowCount - start) }, () => ({
          ...template,
        }));
        for (const { name, values } of data) {
          records.forEach((record, index) => (record[name] = ownCopy(values[start + index])));
        }
        yield records;
      }
    }
  }

  private find(elements: SchemaElement[], name: string): SchemaElement {
    const alike = elements.filter((element) => element.name.trim().toLowerCase() === name.toLowerCase());
    const found =
      elements.find((element) => element.name === name) ?? (alike.length === 1 ? alike[0] : undefined);
    if (found) return found;
    const names = elements.map((element) => show(element.name)).join(", ");
    throw new PermanentError(`${this.input.path} has no column ${show(name)}. It has ${names}.`);
  }
}

function middleOf({ columns }: RowGroup): number {
  const chunks = columns.flatMap((column) => column.meta_data ?? []);
  const start = Number(chunks[0]?.data_page_offset ?? 0);
  return start + chunks.reduce((size, chunk) => size + Number(chunk.total_compressed_size), 0) / 2;
}

function bufferOf(input: InputFile, tally?: ReadTally): AsyncBuffer {
  return {
    byteLength: input.size,
    slice(start, end = input.size) {
      if (start < 0 || end < start || end > input.size) throw new Error("it points outside itself");
      if (tally) tally.bytesRead += end - start;
      return input.fill(new Uint8Array(end - start), start).buffer;
    },
  };
}

async function explaining<T>(input: InputFile, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (cause) {
    if (cause instanceof StagelightError || (cause as NodeJS.ErrnoException).syscall) throw cause;
    throw new PermanentError(`${input.path} cannot be read as Parquet: ${messageOf(cause)}.`, { cause });
  }
}

/** Warehouses store ids as decimals without a fraction, which hyparquet would round to numbers. */
function isWideInteger(element: SchemaElement): boolean {
  const { converted_type, precision = 0, scale = 0 } = withOldAnnotation(element);
  return converted_type === "DECIMAL" && scale === 0 && precision > 15;
}

function withoutAnnotation(element: SchemaElement): SchemaElement {
  return { ...element, converted_type: undefined, logical_type: undefined };
}

/** hyparquet knows some types only by the older of their two annotations, and enums by neither. */
function withOldAnnotation(element: SchemaElement): SchemaElement {
  const logical = element.logical_type;
  if (logical?.type === "DECIMAL")
    return { ...element, converted_type: "DECIMAL", precision: logical.precision, scale: logical.scale };
  if (logical?.type === "DATE" || logical?.type === "JSON")
    return { ...element, converted_type: logical.type };
  if (logical?.type === "ENUM" || element.converted_type === "ENUM")
    return { ...element, converted_type: "UTF8" };
  return element;
}

function toBigInts(values: DecodedArray): unknown[] {
  return Array.from<unknown, unknown>(values, (value) =>
    value instanceof Uint8Array
      ? BigInt.asIntN(8 * value.length, BigInt(`0x0${Buffer.from(value).toString("hex")}`))
      : value,
  );
}

/** Rows that have the same value share one object from the column's dictionary, and the user may change it. */
function ownCopy(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value ?? null;
  if (value instanceof Date) return new Date(value.getTime());
  if (value instanceof Uint8Array) return new Uint8Array(value);
  if (Array.isArray(value)) return value.map(ownCopy);
  return isPlainData(value)
    ? Object.fromEntries(Object.entries(value).map(([name, field]) => [name, ownCopy(field)]))
    : value;
}
