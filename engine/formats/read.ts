import type { FileSystem, ReadTally, RecordChunks, Split } from "./contract";
import { InputFile } from "./input";
import type { ReadSpec } from "./options";
import { TextFile } from "./text/file";
import { readLines } from "./text/read";
import { readWholeText } from "./text/whole";

/** The records of a partition, read as they are asked for. Only Parquet is asynchronous. */
export function readSplits(
  fs: FileSystem,
  splits: readonly Split[],
  spec: ReadSpec,
  tally: ReadTally,
): RecordChunks {
  return readText(fs, splits, spec, tally);
}

function* readText(
  fs: FileSystem,
  splits: readonly Split[],
  spec: ReadSpec,
  tally: ReadTally,
): Generator<unknown[]> {
  if (spec.format !== "text" && spec.format !== "wholeText")
    throw new Error(`No reader for ${spec.format} yet.`);
  for (const split of splits) {
    const input = new InputFile(fs, split.file);
    try {
      const file = new TextFile(input, spec.options, tally);
      yield* spec.format === "text" ? readLines(file, split) : readWholeText(file);
    } finally {
      input.close();
    }
  }
}
