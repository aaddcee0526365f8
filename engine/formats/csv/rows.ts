// Cutting CSV into rows and cells. The libraries cannot do this for us: a split must be able to start inside
// quotes, each row must know its place, and one file may mix line ends or have spaces before its quotes.
import { MAX_CSV_ROW_SIZE, tooLong } from "../limits";
import type { CsvOptions } from "../options";
import type { Block, Range, TextFile } from "../text/file";
import { countLineEnds } from "../text/read";
import { unescapeFormula } from "./formulas";

export type Dialect = { readonly delimiter: string } & Pick<
  CsvOptions,
  "trim" | "quotes" | "unescapeFormulas"
>;

export interface Row {
  readonly cells: string[];
  /** Where the row starts: a block, and an index in its text. */
  readonly block: Block;
  readonly index: number;
  /** Whether there is nothing but spaces and delimiters. */
  isBlank: boolean;
  flaw: "encoding" | "text after quote" | "open quote" | undefined;
  /** In characters. */
  length: number;
}

const TAB = 9;
const LINE_FEED = 10;
const CARRIAGE_RETURN = 13;
const SPACE = 32;
const QUOTE = 34;

/** Takes the blocks of a file in order. A quote counts only at the start of a cell, as in spreadsheets. */
export class RowScanner {
  /** The row that is inside quotes at the end of the last block. */
  openRow: Row | undefined;
  /** What there is so far of the quoted cell. */
  private quoted: string | undefined;
  private readonly delimiterCode: number;

  /** A scanner that starts inside quotes gives the rest of that row as its first. */
  constructor(
    private readonly dialect: Dialect,
    startsInQuotes = false,
  ) {
    this.delimiterCode = dialect.delimiter.charCodeAt(0);
    if (startsInQuotes) this.quoted = "";
  }

  get isInQuotes(): boolean {
    return this.quoted !== undefined;
  }

  /** The rows that end in the block. */
  scan(block: Block): Row[] {
    const rows: Row[] = [];
    for (let at = 0; at < block.text.length;) {
      const row = this.openRow ?? { cells: [], block, index: at, isBlank: true, flaw: undefined, length: 0 };
      if (!block.isValid) row.flaw ??= "encoding";
      const end = this.scanRow(block.text, at, row);
      row.length += end - at;
      at = end;
      this.openRow = this.isInQuotes ? row : undefined;
      if (!this.openRow) rows.push(row);
    }
    return rows;
  }

  /** The row that the end of the file left open, if any. */
  finish(): Row[] {
    return this.openRow
      ? [{ ...this.openRow, cells: [...this.openRow.cells, this.quoted ?? ""], flaw: "open quote" }]
      : [];
  }

  /** Returns where the row ends, or the end of the text if that is inside quotes. */
  private scanRow(text: string, start: number, row: Row): number {
    const { delimiter, trim, quotes } = this.dialect;
    for (let at = start; ; at += delimiter.length) {
      const content = this.isInQuotes ? at : this.skipSpaces(text, at);
      if (this.isInQuotes || (text.charCodeAt(content) === QUOTE && quotes !== false)) {
        at = this.scanQuoted(text, this.isInQuotes ? at : content + 1, row);
        if (this.isInQuotes) return text.length;
      } else {
        const end = this.endOfCell(text, content);
        if (end > content) row.isBlank = false;
        row.cells.push(
          trim === false ? text.slice(at, end) : text.slice(content, withoutSpaces(text, content, end)),
        );
        at = end;
      }
      if (at === text.length) return at;
      const code = text.charCodeAt(at);
      if (code === LINE_FEED) return at + 1;
      if (code === CARRIAGE_RETURN) return text.charCodeAt(at + 1) === LINE_FEED ? at + 2 : at + 1;
    }
  }

  /** Goes from within the quotes to the end of the cell. */
  private scanQuoted(text: string, start: number, row: Row): number {
    row.isBlank = false;
    let cell = this.quoted ?? "";
    let at = start;
    let quote = text.indexOf('"', at);
    for (; quote >= 0 && text.charCodeAt(quote + 1) === QUOTE; quote = text.indexOf('"', at)) {
      cell += text.slice(at, quote + 1);
      at = quote + 2;
    }
    if (quote < 0) {
      this.quoted = cell + text.slice(at);
      return text.length;
    }
    cell += text.slice(at, quote);
    this.quoted = undefined;
    row.cells.push(this.dialect.unescapeFormulas === false ? cell : unescapeFormula(cell));

    const rest = this.skipSpaces(text, quote + 1);
    const end = this.endOfCell(text, rest);
    if (end > rest) row.flaw = "text after quote";
    return end;
  }

  private endOfCell(text: string, start: number): number {
    const { delimiterCode } = this;
    const { delimiter } = this.dialect;
    for (let at = start; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === LINE_FEED || code === CARRIAGE_RETURN) return at;
      if (code === delimiterCode && (delimiter.length === 1 || text.startsWith(delimiter, at))) return at;
    }
    return text.length;
  }

  private skipSpaces(text: string, start: number): number {
    let at = start;
    while (at < text.length && isSpace(text.charCodeAt(at)) && !text.startsWith(this.dialect.delimiter, at))
      at++;
    return at;
  }
}

/** Feeds the scanner a range that starts a line, and then as many more lines as its last row needs. */
export function* scanRows(
  file: TextFile,
  scanner: RowScanner,
  range: Range,
  how: "read" | "peek",
): Generator<Row[]> {
  const scan = (block: Block): Row[] => {
    const rows = scanner.scan(block);
    const long = rows.find(isTooLong) ?? [scanner.openRow].find(isTooLong);
    if (long)
      throw file.error(lineOf(file, long), `${tooLong("the row", MAX_CSV_ROW_SIZE)}. Is a quote left open?`);
    return rows;
  };
  for (const block of file[how](range)) yield scan(block);
  if (!scanner.openRow) return;

  for (const block of file.peek({ start: range.end, end: Infinity })) {
    const [row] = scan(block);
    if (!row) continue;
    yield [row];
    return;
  }
  yield scanner.finish();
}

export function lineOf(file: TextFile, { block, index }: Row): number {
  return file.lineAt(block.offset) + countLineEnds(block.text.slice(0, index));
}

export function isTooLong(row: Row | undefined): boolean {
  return row !== undefined && row.length > MAX_CSV_ROW_SIZE;
}

function withoutSpaces(text: string, start: number, end: number): number {
  let at = end;
  while (at > start && isSpace(text.charCodeAt(at - 1))) at--;
  return at;
}

function isSpace(code: number): boolean {
  return code === SPACE || code === TAB;
}
