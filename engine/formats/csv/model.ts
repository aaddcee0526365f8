// Of several files without `columns`, the first says how the columns are spelled, so that all records agree.
import type { FileStatus, FileSystem } from "../contract";
import { InputFile } from "../input";
import type { CsvOptions } from "../options";
import { TextFile } from "../text/file";
import { columnsNamed } from "./header";
import { readLayout } from "./layout";

export interface Model {
  readonly path: string;
  readonly names: readonly string[];
}

export function readModel(fs: FileSystem, status: FileStatus, options: CsvOptions): Model {
  const input = new InputFile(fs, status);
  try {
    const header = readLayout(
      new TextFile(input, options, { bytesRead: 0, skippedRecords: 0 }),
      options,
    )?.header;
    return { path: status.path, names: header?.cells.map((cell) => cell.trim()).filter(Boolean) ?? [] };
  } finally {
    input.close();
  }
}

/** The names as the model spells them, or `undefined` if it has none of them, as when a header is missing. */
export function respell(names: readonly string[], { names: wanted }: Model): string[] | undefined {
  const respelled = [...names];
  let isRelated = wanted.length === 0;
  for (const name of wanted) {
    const [column, another] = columnsNamed(name, names);
    if (column === undefined) continue;
    isRelated = true;
    if (another === undefined && !wanted.includes(names[column]!)) respelled[column] = name;
  }
  return isRelated ? respelled : undefined;
}
