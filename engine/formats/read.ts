// This file reads the records of a partition, in any format.
import type { RecordChunk } from "../records/lazy-records";
import { PermanentError, succeeds } from "../support/errors";
import type { FileSystem, ReadMetrics, Split } from "./contract";
import { readCsv } from "./csv/read";
import { RecordFilter } from "./filter";
import type { InputFile } from "./input";
import { readJson } from "./json/read";
import { MAX_RECORD_SIZE, MB, tooLong } from "./limits";
import type { ReadSpec } from "./read-spec";
import { ParquetFile } from "./parquet/file";
import { numberColumnsOf } from "./parquet/types";
import { openInTurn, splitRanges } from "./read-ahead";
import { TextFile } from "./text/file";
import { readLines } from "./text/read";
import { readWholeText } from "./text/whole";
import { unpackOnThread } from "./unpack-thread";

/** A smaller packed file is unpacked in about the time that a thread takes to start. */
const WORTH_A_THREAD = 4 * MB;

/** The records of a partition, read as they are asked for. Ending the iteration early closes the file. */
export function* readSplits(
  fs: FileSystem,
  splits: readonly Split[],
  spec: ReadSpec,
  metrics: ReadMetrics,
): Generator<RecordChunk> {
  for (const [input, split, next] of openInTurn(fs, splits, (each) => splitRanges(each, spec))) {
    try {
      const filter = new RecordFilter(spec, split);
      const chunks = readSplit(input, split, filter, metrics);
      // This only asks for the next file's columns. Any error in it comes again in its turn.
      if (next && spec.format === "parquet")
        succeeds(() => readSplit(...next, new RecordFilter(spec, next[1]), metrics));
      for (const records of chunks) {
        const kept = spec.givesMalformed ? records : filter.apply(records);
        if (kept.length > 0) yield kept;
      }
    } finally {
      input.close();
    }
  }
}

function readSplit(
  input: InputFile,
  split: Split,
  filter: RecordFilter,
  metrics: ReadMetrics,
): Iterable<RecordChunk> {
  const { spec } = filter;
  if (spec.format === "binary") return [[readBinary(input, metrics)]];
  if (spec.format === "parquet") {
    const file = ParquetFile.open(input);
    filter.compareAsNumbers(numberColumnsOf(file.root));
    const { conditions } = filter;
    const compared = spec.comparedFields?.filter((name) => !conditions.some(({ field }) => field === name));
    const selection = {
      ...split,
      columns: spec.options.columns,
      needed: spec.fields,
      compared,
      conditions,
      metrics,
    };
    return file.records(file.groupsWithin(split.start, split.end), selection);
  }
  const file = new TextFile(input, spec.options, metrics);
  // A whole text is one record, which one thread must make.
  if (spec.format !== "wholeText") file.share = spec.share;
  if (spec.hasSpareCore && input.size >= WORTH_A_THREAD)
    file.unpacker = (...args) => unpackOnThread(...args, (ms) => spec.share?.addRepeatedWork(ms));
  const readers = {
    text: () => readLines(file, split),
    wholeText: () => readWholeText(file),
    json: () => readJson(file, split, spec.fields),
    csv: () => readCsv(file, split, spec.options, spec.fields, metrics),
  };
  const chunks = readers[spec.format]();
  return spec.givesMalformed ? malformedRecordsOf(file, chunks) : chunks;
}

function readBinary(input: InputFile, metrics: ReadMetrics): [path: string, content: Buffer] {
  if (input.size > MAX_RECORD_SIZE) throw new PermanentError(`${tooLong(input.path, MAX_RECORD_SIZE)}.`);
  metrics.bytesRead += input.size;
  return [input.path, input.fill(Buffer.alloc(input.size), 0)];
}

/** Runs a reader for the records that it rejects. */
function* malformedRecordsOf(file: TextFile, chunks: Iterator<unknown[]>): Generator<unknown[]> {
  const found: unknown[] = [];
  file.onMalformed = ({ line, text, problem }) => found.push({ file: file.path, line, text, error: problem });
  while (!chunks.next().done) yield found.splice(0);
  yield found;
}
