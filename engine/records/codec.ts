// This file turns records into binary batches, the one form in which they are shuffled, cached, spilled and collected.
import { notInlined } from "../support/not-inlined";
import { RecentMap } from "../support/recent-map";
import { RecordClasses, type ClassTable, type PackageClasses } from "./classes";
import { Columns, decodeColumns, type DecodedColumns } from "./columns";
import { copyRecord } from "./copy";
import { LazyRecords, type RecordChunk } from "./lazy-records";
import { compilePairReader, type PairReader } from "./pair-reader";
import {
  compileRecordReader,
  compileRowReader,
  compileRowWriter,
  type RecordReader,
  type RowReader,
  type RowWriter,
} from "./row-code";
import { withoutUnreadFields, type Shape } from "./shape";
import { ShapeFinder } from "./shape-finder";

/** Large enough to spread the cost of a batch, and small enough that its decoded records die young. */
export const BATCH_BYTES = 64 * 1024;
const BATCH_ROWS = 4096;
const ROWS_BETWEEN_CHECKS = BATCH_ROWS / 64;
const REMEMBERED_SHAPES = 512;
const SHAPELESS: Record<"records" | "pairs", readonly Shape[]> = { records: ["any"], pairs: ["any", "any"] };
const FITS_NOTHING: RowWriter = () => false;

/** Receives a finished batch, whose bytes are valid only during the call. */
export type EmitBatch = (batch: Uint8Array, rows: number) => void;

export class Codec {
  private readonly writers = new RecentMap<string, RowWriter>(REMEMBERED_SHAPES);
  private readonly readers = new RecentMap<string, RowReader>(REMEMBERED_SHAPES);
  private readonly recordReaders = new RecentMap<string, RecordReader | false>(REMEMBERED_SHAPES);
  private readonly pairReaders = new RecentMap<string, PairReader>(REMEMBERED_SHAPES);
  readonly classes: RecordClasses;

  constructor(numbered: ClassTable, packages?: PackageClasses) {
    this.classes = new RecordClasses(numbered, packages);
  }

  /** Fresh records, which share nothing with the batch. */
  decode(batch: Uint8Array): unknown[] {
    return this.readRows(decodeColumns(batch, this.classes));
  }

  *decodeEach(batches: Iterable<Uint8Array>): Generator<unknown[], void> {
    for (const batch of batches) yield this.decode(batch);
  }

  /** As `decodeEach`, but rows of one length are made only as a loop asks for them, while they are in its cache. */
  *chunksOf(batches: Iterable<Uint8Array>): Generator<RecordChunk, void> {
    for (const batch of batches) {
      const columns = decodeColumns(batch, this.classes);
      // Shared pages stay as they are until the task ends. Any other buffer may be used again at any time.
      const recordAt = batch.buffer instanceof SharedArrayBuffer && this.recordReader(columns.shapes);
      yield recordAt ? new LazyRecords(columns, 0, columns.rows, recordAt) : this.readRows(columns);
    }
  }

  encodeAll(records: Iterable<unknown>): Uint8Array[] {
    const batches: Uint8Array[] = [];
    const writer = new BatchWriter(this, "records", (batch) => batches.push(new Uint8Array(batch)));
    for (const record of records) writer.append(record);
    writer.flush();
    return batches;
  }

  decodeAll(batches: Iterable<Uint8Array>, records: unknown[] = []): unknown[] {
    for (const chunk of this.decodeEach(batches)) for (const record of chunk) records.push(record);
    return records;
  }

  copy<T>(record: T): T {
    return copyRecord(record, true);
  }

  pairReader(shapes: string): PairReader {
    return this.pairReaders.obtain(shapes, () =>
      compilePairReader(JSON.parse(shapes) as Shape[], this.classes),
    );
  }

  rowWriter(shapes: readonly Shape[]): RowWriter {
    return this.writers.obtain(JSON.stringify(shapes), () => compileRowWriter(shapes, this.classes));
  }

  private readRows(columns: DecodedColumns): unknown[] {
    const compileReader = (): RowReader =>
      compileRowReader(JSON.parse(columns.shapes) as Shape[], this.classes);
    return this.readers.obtain(columns.shapes, compileReader)(columns);
  }

  private recordReader(shapes: string): RecordReader | false {
    return this.recordReaders.obtain(shapes, () =>
      compileRecordReader(JSON.parse(shapes) as Shape[], this.classes),
    );
  }
}

/**
 * Cuts a stream of records, or of keys and values, into batches. It takes the shape of the first row and
 * widens it when a row does not fit. It keeps no reference to anything that could still change.
 */
export class BatchWriter {
  readonly columns: Columns;
  /** `writeShaped`, except while the finder is to see every row. */
  writeRow = FITS_NOTHING;
  private shapes: readonly Shape[] = [];
  /** The JSON that each batch carries for its reader. */
  private storedShapes = "";
  private writeShaped = FITS_NOTHING;
  private rows = 0;

  /** Writers that divide one stream between them should share a `finder`. */
  constructor(
    private readonly codec: Codec,
    private readonly of: "records" | "pairs",
    private readonly emit: EmitBatch,
    private readonly batchBytes = BATCH_BYTES,
    private readonly finder = new ShapeFinder(codec.classes),
  ) {
    this.columns = new Columns(codec.classes);
  }

  append(first: unknown, second?: unknown): void {
    this.finishRow(this.writeRow(this.columns, first, second), first, second);
  }

  /** The rest of `append`, for a loop that calls `writeRow` itself, so that V8 sees only one shape's at that call. */
  finishRow(hasFitted: boolean, first: unknown, second: unknown): void {
    // V8 throws compiled code away at a call that it has never seen made, so all rare cases share one, made often.
    if (!hasFitted || ++this.rows % ROWS_BETWEEN_CHECKS === 0 || this.columns.bytes >= this.batchBytes)
      BatchWriter.check(this, hasFitted, first, second);
  }

  flush(): void {
    if (this.rows > 0) this.emit(this.columns.encode(this.rows, this.storedShapes), this.rows);
    this.columns.clear();
    this.rows = 0;
  }

  private static readonly check = notInlined(
    (writer: BatchWriter, hasFitted: boolean, first: unknown, second: unknown): void => {
      if (!hasFitted) writer.appendMisfit(first, second);
      if (writer.rows === BATCH_ROWS || writer.columns.bytes >= writer.batchBytes) writer.flush();
    },
  );

  private appendMisfit(first: unknown, second: unknown): void {
    const found = this.finder.learn(this.of === "pairs" ? [first, second] : [first]);
    // A getter may give another value each time, so that no shape but `any` is sure to fit.
    if (!found || !this.writeAs(found, first, second)) this.writeAs(SHAPELESS[this.of], first, second);
    this.writeRow = found ? this.writeShaped : FITS_NOTHING;
    this.rows++;
  }

  private writeAs(shapes: readonly Shape[], first: unknown, second: unknown): boolean {
    if (shapes !== this.shapes) {
      this.flush();
      [this.shapes, this.writeShaped] = [shapes, this.codec.rowWriter(shapes)];
      this.storedShapes = JSON.stringify(shapes.map(withoutUnreadFields));
    }
    return this.writeShaped(this.columns, first, second);
  }
}
