// This file reads the records of one split of a CSV file. Generated code takes the usual rows, and hands each odd
// one to the scanner.
import { MAX_PASSED_OVER_LINES } from "../../plan/events";
import type { ReadMetrics, Split } from "../contract";
import { usualRowReader } from "../generated/csv";
import type { CsvOptions } from "../options";
import { isSavedPart } from "../paths";
import type { TextBlock } from "../text/block";
import type { Range, TextFile } from "../text/file";
import { countLineEnds } from "../text/read";
import { isInQuotesAt } from "./boundary";
import { assertNoTotals, lastLines, mayEndWithTotals } from "./footer";
import { hasContent, readLayout, type CsvLayout } from "./layout";
import { Misfit, RecordMaker } from "./records";
import { finishOpenRow, lineOf, RowScanner, withinLimit, type Row } from "./rows";
import { namesWantedOf } from "./table";

const MAX_REPORTED_LENGTH = 200;

const REPEATED_HEADER = new Misfit(
  'the header is repeated. Remove it, or leave it out with { onMalformed: "skip" }.',
);

/** The records of the rows that start within a split. */
export function* readCsv(
  file: TextFile,
  split: Split,
  options: CsvOptions,
  needed: readonly string[] | undefined,
  metrics: ReadMetrics,
): Generator<unknown[]> {
  const layout = readLayout(file, options, namesWantedOf(options, split));
  if (!layout) return;
  const { dialect, header, tableStart } = layout;
  if (header?.flaw) throw file.error(lineOf(file, header), problemOf(file, header));
  const maker = new RecordMaker(file, layout, split, options, needed);

  const footerStart = options.footer ? lastLines(file, layout, Number(options.footer))[0]?.offset : undefined;
  if (split.start === 0)
    reportPassedOver(file, { start: 0, end: file.offsetAfterLines(layout.linesAbove) }, metrics);
  if (split.end === file.size && footerStart !== undefined)
    reportPassedOver(file, { start: footerStart, end: Infinity }, metrics);

  const lines = file.linesOf(split);
  const range = {
    start: Math.max(lines.start, tableStart),
    end: Math.min(lines.end, footerStart ?? Infinity),
  };
  if (range.start >= range.end) return;
  const startsInQuotes = range.start > tableStart && isInQuotesAt(file, dialect, tableStart, range.start);
  const reader = new RowReader(file, layout, maker, options, startsInQuotes);
  let mayHaveTotals = options.footer === undefined && !isSavedPart(file.path);
  for (const block of file.read(range, (each) => reader.mayChangeQuoting(each))) {
    if (mayHaveTotals && mayEndWithTotals(block, layout)) {
      assertNoTotals(file, layout);
      mayHaveTotals = false;
    }
    yield reader.read(block);
  }
  yield reader.finish(range.end);
}

/** Takes the blocks of a split in order. */
class RowReader {
  private readonly scanner: RowScanner;
  private readonly readUsualRows: ReturnType<typeof usualRowReader>;
  private readonly mayRepeatHeader: boolean;

  /** `isContinuation` says that the first row began in the split before, and so belongs to that one. */
  constructor(
    private readonly file: TextFile,
    private readonly layout: CsvLayout,
    private readonly maker: RecordMaker,
    options: CsvOptions,
    private isContinuation: boolean,
  ) {
    this.scanner = new RowScanner(layout.dialect, isContinuation);
    this.readUsualRows = usualRowReader(layout, maker, options);
    this.mayRepeatHeader = !isSavedPart(file.path);
  }

  /** Whether the block may decide if the next one starts within quotes, and in which row. */
  mayChangeQuoting(block: TextBlock): boolean {
    if (this.layout.dialect.quotes === false) return false;
    return this.scanner.isInQuotes || (block.utf8 ?? block.text).includes('"');
  }

  read(block: TextBlock): unknown[] {
    const { file, scanner } = this;
    const records: unknown[] = [];
    const readFrom = this.readUsualRows?.(block, records, (index, end, misfit) =>
      this.reject({ block, index, text: block.text.slice(index, end) }, misfit),
    );
    for (let at: number | undefined = 0; ;) {
      if (readFrom && !scanner.isInQuotes) at = readFrom(at);
      if (at === undefined || at >= block.text.length) return records;
      const rows: Row[] = [];
      at = scanner.scanNext(block, at, rows);
      for (const row of withinLimit(file, scanner, rows)) this.add(row, records);
    }
  }

  /** The record of a row that goes on past the end of the split, if one does. */
  finish(end: number): unknown[] {
    const records: unknown[] = [];
    for (const row of finishOpenRow(this.file, this.scanner, end)) this.add(row, records);
    return records;
  }

  private add(row: Row, records: unknown[]): void {
    if (this.isContinuation) {
      this.isContinuation = false;
    } else if (!row.isBlank) {
      const record = this.misfitOf(row) ?? this.maker.make(row.cells);
      if (record instanceof Misfit) this.reject(row, record);
      else records.push(record);
    }
  }

  private misfitOf(row: Row): Misfit | undefined {
    const { header } = this.layout;
    if (!row.flaw)
      return this.mayRepeatHeader && header && repeats(header, row) ? REPEATED_HEADER : undefined;
    // A stray quote may have swallowed good rows, and \" may be how this file escapes its quotes.
    const spansLines = countLineEnds(row.cells.join().trimEnd()) > 0;
    const isInDoubt = row.flaw !== "encoding" && (spansLines || row.text.includes('\\"'));
    return new Misfit(problemOf(this.file, row), isInDoubt);
  }

  private reject(row: Pick<Row, "block" | "index" | "text">, { problem, isInDoubt, cause }: Misfit): void {
    const { file } = this;
    if (isInDoubt) throw file.error(lineOf(file, row), problem);
    file.reject(() => ({
      line: lineOf(file, row),
      text: row.text.replace(/\r?\n$|\r$/, ""),
      problem,
      cause,
    }));
  }
}

/** As when files were joined end to end. In a single column, the name may well be a value too. */
function repeats({ cells: names }: Row, { cells }: Row): boolean {
  const isName = (name: string, column: number): boolean => name === cells[column]?.replace(/^\ufeff/, "");
  return cells[1] === names[1] && names.length > 1 && names.every(isName);
}

function problemOf(file: TextFile, { flaw }: Row): string {
  if (flaw === "encoding") return file.encodingProblem;
  return (
    `${flaw === "open quote" ? "a quote is never closed" : "text follows the closing quote of a cell"}. ` +
    'Double a quote that is within quotes. If this file writes it as \\", pass { escape: "\\\\" }, ' +
    "and if it never quotes its cells, { quotes: false }."
  );
}

function reportPassedOver(file: TextFile, range: Range, metrics: ReadMetrics): void {
  for (const { offset, text } of file.peekLines(range)) {
    if (!hasContent(text)) continue;
    const lines = (metrics.passedOverLines ??= []);
    if (lines.length >= MAX_PASSED_OVER_LINES) return;
    lines.push({ file: file.path, line: file.lineAt(offset), text: text.slice(0, MAX_REPORTED_LENGTH) });
  }
}
