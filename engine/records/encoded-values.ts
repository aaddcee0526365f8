// This file holds the values of pairs as the bytes that they came in, and decodes each only when it is asked for.
// Millions of decoded objects would take several times the memory, and the garbage collector would move each twice.
import type { Codec } from "./codec";
import { decodeColumns, weightOf, type DecodedColumns } from "./columns";
import { mixedArray } from "./mixed-array";
import type { PairReader } from "./pair-reader";
import { ShortStrings } from "./short-strings";

/** Some pairs, with their keys apart from their values. */
export interface PairBatch<Values = EncodedValues | readonly unknown[]> {
  readonly keys: readonly unknown[];
  readonly values: Values;
}

/** Decodes the keys of a batch of pairs. Its values can be read for as long as its bytes stay as they are. */
export function readPairs(codec: Codec, batch: Uint8Array): PairBatch<EncodedValues> {
  const pairs = new EncodedPairs(codec, batch);
  return { keys: pairs.decodeKeys(), values: pairs.values };
}

/** The keys must be decoded or located before a value is read, since that finds where each value starts. */
export class EncodedPairs {
  readonly values: EncodedValues;
  private readonly columns: DecodedColumns;
  private readonly reader: PairReader;
  private readonly starts: Int32Array;

  constructor(codec: Codec, batch: Uint8Array) {
    const columns = (this.columns = decodeColumns(batch, codec.classes));
    const reader = (this.reader = codec.pairReader(columns.shapes));
    const starts = (this.starts = new Int32Array(reader.cursors * columns.rows));
    // Values may be held for long, and should not keep the text of the keys alive.
    const letters = reader.valuesUseLetters ? columns.letters : "";
    const bytes = weightOf(batch) + letters.length + columns.text.length + starts.byteLength;
    this.values = new EncodedValues({ ...columns, letters }, reader, starts, bytes);
  }

  get count(): number {
    return this.columns.rows;
  }

  decodeKeys(): unknown[] {
    const keys = mixedArray(this.count);
    this.reader.readKeys(this.columns, this.starts, keys);
    return keys;
  }

  /** Gives nothing unless all keys are short strings. The result is valid only until the next call. */
  locateKeys(): ShortStrings | undefined {
    if (places.length < 2 * this.count) places = new Int32Array(2 * this.count);
    const areShort = this.reader.locateKeys(this.columns, this.starts, places);
    return areShort ? new ShortStrings(this.columns, places) : undefined;
  }
}

let places = new Int32Array(0);

export class EncodedValues {
  /** `bytes` is the memory that they take. */
  constructor(
    private readonly columns: DecodedColumns,
    private readonly reader: PairReader,
    private readonly starts: Int32Array,
    readonly bytes: number,
  ) {}

  /** How many primitives a value has at most. */
  get width(): number {
    return this.reader.valueWidth;
  }

  /** `key` must equal the key that the value came with. */
  at(row: number, key: unknown): unknown {
    return this.reader.readValue(this.columns, this.starts, row, key);
  }

  prefetch(row: number): number {
    return this.reader.prefetch(this.columns, this.starts, row);
  }
}
