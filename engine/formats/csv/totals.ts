import type { TextFile } from "../text/file";
import { isNumber, marksShownBy, toNumber } from "./cells";
import type { Layout } from "./layout";
import { RowScanner, scanRows, type Row } from "./rows";

const LABEL = /^((grand )?totals?|sum|summe|gesamt|totale|totaal|итого|合計|合计|总计):?$/i;

/** Sums are often shown rounded. */
const TOLERANCE = 0.0051;

/**
 * Whether the last row before `end` closes the table with the sum of a column, as spreadsheets often do.
 * Read as data, it would count everything twice. The label alone proves nothing, so the sum is checked.
 */
export function isTotalsRow(file: TextFile, layout: Layout, row: Row, end: number): boolean {
  if (!LABEL.test(row.cells.find(Boolean) ?? "")) return false;
  const [following] = filledRows(file, layout, end);
  if (following) return false;

  const [mark = "."] = marksShownBy([...layout.sample, row].flatMap(({ cells }) => cells));
  const valueOf = (cell = ""): number =>
    isNumber(cell) && /^[^e]{1,15}$/i.test(cell) ? toNumber(cell, { mark, basis: "shown" }) : 0;
  const sums = row.cells.map(() => ({ total: 0, terms: 0 }));
  for (const { cells } of filledRows(file, layout, layout.tableStart)) {
    sums.forEach((sum, column) => {
      const value = valueOf(cells[column]);
      sum.total += value;
      if (value !== 0) sum.terms++;
    });
  }
  // Each sum takes in the row itself, so a true total is half of it.
  return sums.some(({ total, terms }, column) => {
    const stated = valueOf(row.cells[column]);
    return stated !== 0 && terms > 2 && Math.abs(total - 2 * stated) < TOLERANCE;
  });
}

function* filledRows(file: TextFile, { dialect }: Layout, start: number): Generator<Row> {
  for (const rows of scanRows(file, new RowScanner(dialect), { start, end: Infinity }, "peek")) {
    yield* rows.filter((row) => !row.isBlank);
  }
}
