// Turning cells into numbers and booleans. Each function throws an error whose message completes "the cell …".
import { losesDigits } from "../json/parse";

export type DecimalMark = "." | ",";

/** How a file writes numbers, which settles a cell such as 1,234 that can be read either way. */
export interface NumberStyle {
  readonly mark: DecimalMark | undefined;
  /** An option states the mark, or other cells show it. One that is only assumed settles plain numbers alone. */
  readonly basis: "stated" | "shown" | "assumed";
}

const PLAIN = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const NOT_FINITE = /^(NaN|-?Infinity)$/;
/** Thousands may be set off by the other mark (as lakhs are too), by a space or by an apostrophe. */
const WRITTEN_WITH = {
  ".": /^[+-]?(\d+|[1-9]\d{0,2}([, '’]\d{3})+|[1-9]\d?(,\d\d)+,\d{3}|(?=\.\d))(\.\d*)?(e[+-]?\d+)?$/i,
  ",": /^[+-]?(\d+|[1-9]\d{0,2}([. '’]\d{3})+|(?=,\d))(,\d+)?(e[+-]?\d+)?$/i,
};

const BOOLEANS = new Map([
  ...["true", "t", "yes", "y", "1"].map((word) => [word, true] as const),
  ...["false", "f", "no", "n", "0"].map((word) => [word, false] as const),
]);

export function toBoolean(cell: string): boolean {
  const value = BOOLEANS.get(cell.trim().toLowerCase());
  if (value === undefined) throw new Error("is not true or false");
  return value;
}

export function toNumber(cell: string, { mark, basis }: NumberStyle): number {
  if (PLAIN.test(cell) && (mark === "." || !cell.includes("."))) return exactly(cell);
  if (NOT_FINITE.test(cell)) return Number(cell);

  const text = tidy(cell);
  const marks = possibleMarks(text);
  const chosen = mark && marks.includes(mark) ? mark : marks[0];
  if (!chosen) throw new Error("is not a number");
  if (chosen !== mark && basis === "stated")
    throw new Error(`is not a number with the decimal mark "${mark}"`);
  if (basis === "assumed" && marks.length > 1 && /[.,]/.test(text)) {
    throw new Error(
      'may have a decimal mark or a thousands mark: choose with { decimal: "." } or { decimal: "," }',
    );
  }
  return exactly(text.replace(chosen === "." ? /[, '’]/g : /[. '’]/g, "").replace(",", "."));
}

export function isNumber(cell: string): boolean {
  return possibleMarks(tidy(cell)).length > 0;
}

/** The marks that some cell can only be read with. */
export function marksShownBy(cells: readonly string[]): DecimalMark[] {
  const readings = cells.map((cell) => possibleMarks(tidy(cell)));
  return [...new Set(readings.filter((marks) => marks.length === 1).flat())];
}

function possibleMarks(text: string): DecimalMark[] {
  return ([".", ","] as const).filter((mark) => WRITTEN_WITH[mark].test(text));
}

/** Makes plain the digits, spaces and minus signs that keyboards and word processors vary. */
function tidy(cell: string): string {
  return cell
    .replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize("NFKC"))
    .replace(/\s/g, " ")
    .replace("\u2212", "-")
    .trim();
}

function exactly(text: string): number {
  const value = Number(text);
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER && (losesDigits(text) || !Number.isFinite(value))) {
    throw new Error('has more digits than a number can hold: read it as "string", or with BigInt');
  }
  return value;
}
