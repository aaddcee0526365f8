/** A path as a string, or as a `URL` such as `new URL("data", import.meta.url)`. */
export type PathOrUrl = string | { readonly href: string };

/** A file, a folder, a glob such as `"logs/2024-*.gz"`, or several of those, in an array or with commas between. */
export type FilePath = PathOrUrl | readonly PathOrUrl[];

/** How to read files of any format. */
export interface ReadOptions {
  /** The least number of partitions, where the files can be cut that fine. By default it suits their size. */
  minPartitions?: number;
  /** Any label that `TextDecoder` knows, such as `"windows-1252"` or `"utf-16le"`. The default is `"utf-8"`. */
  encoding?: string;
  /** Whether a bad record fails the job (the default), or is left out and counted in `sc.skippedRecords`. */
  onMalformed?: "fail" | "skip";
}

/**
 * The CSV columns to pick, each with its type or a function that converts a cell. Names match whatever their
 * case and spacing. An empty cell is `null`, except in a `"string"` column.
 *
 * @example { id: "string", price: "number", paid: "boolean", day: (cell) => new Date(cell) }
 */
export type CsvColumns = Record<string, "string" | "number" | "boolean" | ((cell: string) => unknown)>;

/** The record that `columns` gives. Without `columns`, it is an object of strings. */
export type CsvRow<Columns extends CsvColumns | undefined = undefined> = Columns extends CsvColumns
  ? { -readonly [Name in keyof Columns]: CsvCell<Columns[Name]> }
  : Record<string, string>;

type CsvCell<Type> = Type extends "string"
  ? string
  : Type extends "number"
    ? number | null
    : Type extends "boolean"
      ? boolean | null
      : Type extends (cell: string) => infer Value
        ? Value | null
        : never;

/** How to read CSV. */
export interface CsvOptions<
  Columns extends CsvColumns | undefined = CsvColumns | undefined,
> extends ReadOptions {
  // The second member of the union gives the parameter of a converter its type, before `Columns` is inferred.
  /** Picks, converts and types the columns. */
  columns?: Columns | CsvColumns;
  /** What separates cells. By default each file shows whether it is a comma, a semicolon, a tab or a bar. */
  delimiter?: string;
  /** With `false`, no row is a header: `columns` names the cells in order, or else they are `_c0`, `_c1`… */
  header?: boolean;
  /** How many lines stand above the table. By default a title is recognised, and an unclear one is an error. */
  skipLines?: number;
  /** The decimal mark in `"number"` columns. By default each file shows it, and an unclear number is an error. */
  decimal?: "." | ",";
  /** With `false`, the spaces around a cell that is not in quotes are kept. */
  trim?: boolean;
  /** With `false`, a quote is a character like any other, as in many tab-separated files. */
  quotes?: boolean;
  /** With `false`, a cell such as `"'=1+1"` keeps the apostrophe that guards it from spreadsheets. */
  unescapeFormulas?: boolean;
}

/** How to read Parquet. */
export interface ParquetOptions extends Pick<ReadOptions, "minPartitions"> {
  /** The columns to read. The others are never fetched. */
  columns?: readonly string[];
}

/** How to save in any format. */
export interface SaveOptions {
  /** Replaces the folder if an earlier save made it. The old output is whole until the new one is. */
  overwrite?: boolean;
  /** Compresses each part. Parquet, which otherwise uses Snappy, does so inside the file. */
  compression?: "gzip";
}

/** How to save CSV. */
export interface CsvSaveOptions extends SaveOptions {
  /** The fields to save, in order, or names for the items of records that are arrays. By default, all fields. */
  columns?: readonly string[];
  /** What separates cells. The default is a comma. */
  delimiter?: string;
  /** With `false`, the parts have no header. Records that are objects then need `columns`. */
  header?: boolean;
  /** With `false`, a string that a spreadsheet would run as a formula gets no apostrophe before it. */
  escapeFormulas?: boolean;
}

export type ReadSpec =
  | { readonly format: "text" | "wholeText" | "json"; readonly options: ReadOptions }
  | { readonly format: "csv"; readonly options: CsvOptions }
  | { readonly format: "parquet"; readonly options: ParquetOptions };

export type WriteSpec =
  | { readonly format: "text" | "json" | "parquet"; readonly options: SaveOptions }
  | { readonly format: "csv"; readonly options: CsvSaveOptions };
