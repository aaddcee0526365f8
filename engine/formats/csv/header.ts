// Finding the header among the first rows of a file, which may start with a title or with notes.
import { isNumber } from "./cells";
import type { Row } from "./rows";

/** A header further down than this needs `skipLines`. */
const MAX_ROWS_ABOVE = 100;

/** What people write in a column of numbers where they have none. */
const NO_VALUE = /^(#?n\/?a|null|none|nan|unknown|-+|\?|\.+)$/i;

/** The columns that have a name: exactly if any has, or else whatever the case and spacing. */
export function columnsNamed(name: string, header: readonly string[]): number[] {
  const where = (matches: (cell: string) => boolean): number[] =>
    header.flatMap((cell, index) => (matches(cell) ? [index] : []));
  const exact = where((cell) => cell === name);
  const wanted = loosely(name);
  return exact.length > 0 ? exact : where((cell) => loosely(cell) === wanted);
}

/** The row that has all of the names. A title may happen to be one of them, so a fuller row of names wins. */
export function findHeaderByNames(rows: readonly Row[], names: readonly string[]): Row | undefined {
  const hasNames = (row: Row): boolean => names.every((name) => columnsNamed(name, row.cells).length > 0);
  const candidates = rows.filter((row) => !row.isBlank).slice(0, MAX_ROWS_ABOVE);
  const first = candidates.find(hasNames);
  if (!first || filledCount(first) > 1) return first;
  return candidates.find((row) => filledCount(row) > 1 && looksLikeNames(row) && hasNames(row)) ?? first;
}

/** The header as the shape of the rows shows it, or `undefined` if there are two ways to read them. */
export function findHeaderByShape(rows: readonly Row[], delimiter: string): Row | undefined {
  const filled = rows.filter((row) => !row.isBlank);
  const [first] = filled;
  const candidate = firstFullRow(filled);
  if (!first || !candidate) return first;
  if (candidate === first) {
    const fromFirst = rows.slice(rows.indexOf(first));
    return mayBeTitle(fromFirst, delimiter) ? undefined : firstOrSecondHeader(fromFirst);
  }

  const above = filled.slice(0, filled.indexOf(candidate));
  const areTitles = above.every((row) => filledCount(row) === 1 || row.cells[0]?.startsWith("#"));
  const isSetOff = rows[rows.indexOf(candidate) - 1]?.isBlank === true;
  const areNotes = above.length > 1 && above.every((row) => row.cells.length < candidate.cells.length);
  if ((areTitles || areNotes) && isSetOff && isDistinct(candidate)) return candidate;
  if (!looksLikeNames(candidate)) return areTitles ? undefined : first;

  const headsNumbers = isNamesOverNumbers(candidate, filled.slice(above.length + 1));
  if (areTitles) return headsNumbers || isPlainlyTitle(first, candidate, delimiter) ? candidate : undefined;
  return isSetOff || (headsNumbers && extent(first) < extent(candidate)) ? candidate : first;
}

/** The first row with a value in every column. The first column may go without, as a data frame's index does. */
function firstFullRow(rows: readonly Row[]): Row | undefined {
  const usual = usualCellCount(rows);
  const width = rows.reduce(
    (most, row) => (row.cells.length === usual ? Math.max(most, extent(row)) : most),
    0,
  );
  return rows
    .slice(0, MAX_ROWS_ABOVE)
    .find(({ cells }) => cells.length >= width && cells.slice(1, width).every(Boolean));
}

/** Whether a first row that is as wide as the table reads like a phrase, with what could be a header below. */
function mayBeTitle([first, ...rest]: readonly Row[], delimiter: string): boolean {
  const [second, ...below] = rest.filter((row) => !row.isBlank);
  if (!first || !second || !looksLikeNames(second) || isProse(second, delimiter)) return false;
  const isPhrase = extent(first) === 1 && /\s/.test(first.cells.join(""));
  if (isPhrase && second !== rest[0]) return true;
  return (isPhrase || isProse(first, delimiter)) && isNamesOverNumbers(second, below);
}

/** Where names follow the first empty row, the rows above it may be notes such as `Exported by,Ann`. */
function firstOrSecondHeader(rows: readonly Row[]): Row | undefined {
  const gap = rows.slice(0, MAX_ROWS_ABOVE).findIndex((row) => row.isBlank);
  const [next, ...below] = gap < 0 ? [] : rows.slice(gap).filter((row) => !row.isBlank);
  if (!next || !isNamesOverNumbers(next, below)) return rows[0];
  return extent(next) > 2 && rows.slice(0, gap).every((row) => extent(row) <= 2) ? next : undefined;
}

/** A title over a table of words can look just like a column of values such as `Smith, John` or `red;blue`. */
function isPlainlyTitle({ cells }: Row, header: Row, delimiter: string): boolean {
  if (cells.length > 1) return cells.length > 2;
  return !isProse(header, delimiter) && (delimiter === "," || /\s/.test(cells.join()));
}

/** Whether a space follows a delimiter, as it does in a sentence. */
export function isProse({ block, index, length }: Row, delimiter: string): boolean {
  return block.text.slice(index, index + length).includes(`${delimiter} `);
}

/** The commonest number of cells in a row. Of two as common, that of the earlier row. */
export function usualCellCount(rows: readonly Row[]): number {
  const counts = new Map<number, number>();
  for (const { cells } of rows) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  return [...counts].reduce((best, entry) => (entry[1] > best[1] ? entry : best), [0, 0])[0];
}

function isNamesOverNumbers(header: Row, below: readonly Row[]): boolean {
  return (
    looksLikeNames(header) &&
    header.cells.some((name, column) => {
      const cells = below.flatMap((row) => row.cells[column] || []);
      return name !== "" && cells.length > 0 && cells.every(isNumber);
    })
  );
}

function looksLikeNames(row: Row): boolean {
  return isDistinct(row) && !row.cells.some((cell) => isNumber(cell) || NO_VALUE.test(cell));
}

function isDistinct(row: Row): boolean {
  return new Set(row.cells.filter(Boolean)).size === filledCount(row);
}

function filledCount({ cells }: Row): number {
  return cells.filter(Boolean).length;
}

function extent({ cells }: Row): number {
  return cells.findLastIndex(Boolean) + 1;
}

function loosely(name: string): string {
  return name.normalize("NFKC").replace(/\s+/g, " ").trim().toLowerCase();
}
