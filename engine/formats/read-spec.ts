// This file declares what the engine passes around for a read: the user's options, and what the job needs of it.
import type { TextShare } from "./contract";
import type { CsvOptions, ParquetOptions, ReadOptions, TableOptions } from "./options";

/** What a task is told to read. */
export type ReadSpec = (
  | { readonly format: "text" | "wholeText"; readonly options: ReadOptions }
  | { readonly format: "binary"; readonly options: Pick<ReadOptions, "minPartitions"> }
  | { readonly format: "json"; readonly options: TableOptions }
  | { readonly format: "csv"; readonly options: CsvOptions }
  | { readonly format: "parquet"; readonly options: ParquetOptions }
) & {
  /** The fields that are needed, or else all. Records may lack the others. Errors and skipped records are the same. */
  readonly fields?: readonly string[];
  /** Needed fields that are only compared. A date in one may be given as its milliseconds. */
  readonly comparedFields?: readonly string[];
  /** Lets a second thread unpack a compressed file. */
  readonly hasSpareCore?: boolean;
  /** Set if other threads may read some of the text. */
  readonly share?: TextShare;
  /** Gives the malformed records, as `onMalformed: { saveTo }` saves them, instead of the good ones. */
  readonly givesMalformed?: boolean;
};
