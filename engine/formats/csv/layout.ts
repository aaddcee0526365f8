import { MB } from "../limits";
import { show } from "../messages";
import type { CsvOptions } from "../options";
import { isSavedPart } from "../paths";
import type { Block, TextFile } from "../text/file";
import { countLineEnds, splitLines } from "../text/read";
import { chooseDelimiter } from "./delimiter";
import { findHeaderByNames, findHeaderByShape } from "./header";
import { lineOf, RowScanner, type Dialect, type Row } from "./rows";

/** How a file is laid out. Every split works it out from the same first lines, so all agree. */
export interface Layout {
  readonly dialect: Dialect;
  readonly header: Row | undefined;
  /** The offset of the first line after the header. */
  readonly tableStart: number;
  /** The first rows of the table, without the empty ones. */
  readonly sample: readonly Row[];
}

const SAMPLE_LINES = 200;
const SAMPLE_LENGTH = 1 * MB;

/** Returns `undefined` for a file with nothing in it. */
export function readLayout(file: TextFile, options: CsvOptions): Layout | undefined {
  const { start, stated } = readPreamble(file, options);
  const blocks = firstBlocks(file, start);
  const rowsWith = (delimiter: string): Row[] => {
    const scanner = new RowScanner({ ...options, delimiter });
    return [...blocks.flatMap((block) => scanner.scan(block)), ...scanner.finish()];
  };
  const delimiter = options.delimiter ?? stated ?? chooseDelimiter(file, options, rowsWith);
  const dialect = { ...options, delimiter };
  const rows = rowsWith(delimiter);
  const filled = rows.filter((row) => !row.isBlank);
  const [first] = filled;
  if (!first) return undefined;
  if (first.cells.some((cell) => /\0.\0/s.test(cell))) throw file.encodingError(lineOf(file, first));
  if (options.header === false) return { dialect, header: undefined, tableStart: start, sample: filled };

  const header = findHeader(file, options, rows, delimiter) ?? first;
  const lastLine = lineOf(file, header) + countLineEnds(header.cells.join());
  const sample = filled.slice(filled.indexOf(header) + 1);
  return { dialect, header, tableStart: file.offsetAfterLines(lastLine), sample };
}

/** Passes over `skipLines`, Excel's note of the delimiter (`sep=;`), and notes such as `# Source: a shop`. */
function readPreamble(file: TextFile, { skipLines }: CsvOptions): { start: number; stated?: string } {
  const head = isSavedPart(file.path) ? "" : file.head();
  const stated = /^"?sep=([^"\r\n])"?[,;\t]*[\r\n]/i.exec(head)?.[1];
  const notes = /^(?:# [^:,;\t\r\n]+: [^\r\n]*(?:\r\n?|\n))*/.exec(head)?.[0] ?? "";
  const lines = stated ? Math.max(skipLines ?? 0, 1) : (skipLines ?? countLineEnds(notes));
  return { start: file.offsetAfterLines(lines), stated };
}

function firstBlocks(file: TextFile, start: number): Block[] {
  const blocks: Block[] = [];
  let lines = 0;
  let length = 0;
  for (const block of file.peek({ start, end: Infinity })) {
    const filled = splitLines(block.text).filter((line) => /[^\s,;|]/.test(line)).length;
    if (lines + filled === 0) continue;
    blocks.push(block);
    lines += filled;
    length += block.text.length;
    if (lines >= SAMPLE_LINES || length >= SAMPLE_LENGTH) break;
  }
  return blocks;
}

/** Returns `undefined` if the first row is to be taken. */
function findHeader(
  file: TextFile,
  { columns, skipLines }: CsvOptions,
  rows: Row[],
  delimiter: string,
): Row | undefined {
  if (skipLines !== undefined || isSavedPart(file.path)) return undefined;
  if (columns) return findHeaderByNames(rows, Object.keys(columns)) ?? findHeaderByShape(rows, delimiter);

  const header = findHeaderByShape(rows, delimiter);
  const first = rows.find((row) => !row.isBlank);
  if (header || !first) return header;
  throw file.error(
    lineOf(file, first),
    `${show(first.cells.join(delimiter))} may be the header, or a title above it. ` +
      "Name the columns with { columns }, or say how many lines stand above the header with { skipLines }.",
  );
}
