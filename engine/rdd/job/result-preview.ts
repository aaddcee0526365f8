import type { ResultPreview } from "../../plan/events";
import { preview, shorten } from "../../records/preview";

const SHOWN_ROWS = 100;
const SHOWN_COLUMNS = 24;

/** The start of an action's result as text: a list or a map as a table, with a column for each field. */
export function previewResult(result: unknown): ResultPreview {
  const summary = result === undefined ? "done" : preview(result);
  if (!Array.isArray(result) && !(result instanceof Map)) return { summary };
  const records: unknown[] = [];
  for (const record of result) if (records.push(record) === SHOWN_ROWS) break;

  const totalRows = Array.isArray(result) ? result.length : result.size;
  if (
    records.length > 0 &&
    records.every((record): record is unknown[] => Array.isArray(record) && record.length === 2)
  ) {
    return {
      summary,
      table: { columns: ["key", "value"], rows: records.map((pair) => pair.map(cell)), totalRows },
    };
  }
  if (records.length > 0 && records.every(isPlainObject)) {
    const columns = [...new Set(records.flatMap(Object.keys))].slice(0, SHOWN_COLUMNS);
    const rows = records.map((record) =>
      columns.map((name) => (Object.hasOwn(record, name) ? cell(record[name]) : "")),
    );
    return { summary, table: { columns, rows, totalRows } };
  }
  return {
    summary,
    table: { columns: ["record"], rows: records.map((record) => [cell(record)]), totalRows },
  };
}

function cell(value: unknown): string {
  return typeof value === "string" ? shorten(value) : preview(value);
}

function isPlainObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}
