import type { Split } from "../contract";
import type { CsvOptions } from "../options";
import { isSavedPart } from "../paths";
import type { TextFile } from "../text/file";
import { countLineEnds } from "../text/read";
import { isInQuotesAt } from "./boundary";
import { readLayout } from "./layout";
import type { Model } from "./model";
import { Misfit, RecordMaker } from "./records";
import { lineOf, RowScanner, scanRows, type Row } from "./rows";
import { isTotalsRow } from "./totals";

const SKIP_ADVICE = 'Remove it, or leave it out with { onMalformed: "skip" }.';

/** The records of the rows that start within a split. */
export function* readCsv(
  file: TextFile,
  split: Split,
  options: CsvOptions,
  model?: Model,
): Generator<unknown[]> {
  const layout = readLayout(file, options);
  if (!layout) return;
  const { dialect, header, tableStart } = layout;
  if (header?.flaw) throw flawError(file, header);
  const maker = new RecordMaker(file, layout, options, model);
  const mayHaveExtraRows = !isSavedPart(file.path);

  const lines = file.linesOf(split);
  const range = { start: Math.max(lines.start, tableStart), end: lines.end };
  if (range.start >= range.end) return;
  let isContinuation = range.start > tableStart && isInQuotesAt(file, dialect, tableStart, range.start);

  const reject = (row: Row, { problem, cause }: Misfit): void =>
    file.reject(() => file.error(lineOf(file, row), problem, cause === undefined ? undefined : { cause }));

  function addRecord(records: unknown[], row: Row): void {
    if (row.flaw) return rejectFlawed(file, row);
    const isRepeat = mayHaveExtraRows && header && repeats(header, row);
    const record = isRepeat ? new Misfit(`the header is repeated. ${SKIP_ADVICE}`) : maker.make(row.cells);
    if (record instanceof Misfit) reject(row, record);
    else records.push(record);
  }

  // Each row waits for the next, since the last may be a row of totals.
  let last: Row | undefined;
  for (const rows of scanRows(file, new RowScanner(dialect, isContinuation), range, "read")) {
    const records: unknown[] = [];
    for (const row of rows) {
      if (isContinuation) {
        isContinuation = false;
      } else if (!row.isBlank) {
        if (last) addRecord(records, last);
        last = row;
      }
    }
    yield records;
  }
  if (!last) return;
  const records: unknown[] = [];
  if (mayHaveExtraRows && isTotalsRow(file, layout, last, range.end)) {
    reject(last, new Misfit(`the row holds the totals of the rows above it. ${SKIP_ADVICE}`));
  } else {
    addRecord(records, last);
  }
  yield records;
}

/** As when files were joined end to end. In a single column, the name may well be a value too. */
function repeats({ cells: names }: Row, { cells }: Row): boolean {
  return (
    cells[1] === names[1] &&
    names.length > 1 &&
    names.every((name, column) => name === cells[column]?.replace(/^\ufeff/, ""))
  );
}

/** A stray quote may have swallowed good rows, so a row with one can be skipped only if it is a single line. */
function rejectFlawed(file: TextFile, row: Row): void {
  if (row.flaw !== "encoding" && countLineEnds(row.cells.join().trimEnd()) > 0) throw flawError(file, row);
  file.reject(() => flawError(file, row));
}

function flawError(file: TextFile, row: Row): Error {
  const line = lineOf(file, row);
  if (row.flaw === "encoding") return file.encodingError(line);
  const problem =
    row.flaw === "open quote" ? "a quote is never closed" : "text follows the closing quote of a cell";
  return file.error(
    line,
    `${problem}. Double a quote that is within quotes, or, if this file never quotes its cells, pass { quotes: false }.`,
  );
}
