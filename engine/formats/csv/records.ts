import { messageOf, plural, show } from "../messages";
import type { CsvColumns, CsvOptions } from "../options";
import { isSavedPart } from "../paths";
import type { TextFile } from "../text/file";
import { marksShownBy, toBoolean, toNumber, type NumberStyle } from "./cells";
import { columnsNamed, usualCellCount } from "./header";
import type { Layout } from "./layout";
import { respell, type Model } from "./model";
import { lineOf } from "./rows";

/** Why a row gives no record. It is no `Error`, whose stack would make skipping slow. */
export class Misfit {
  constructor(
    readonly problem: string,
    readonly cause?: unknown,
  ) {}
}

interface Field {
  readonly name: string;
  readonly column: number;
  readonly type: CsvColumns[string];
}

/** Called as they are, these would take `"false"` for true and `"1,5"` for `NaN`. */
const TYPES_OF_CONSTRUCTORS = new Map<unknown, Field["type"]>([
  [String, "string"],
  [Number, "number"],
  [Boolean, "boolean"],
]);

/** Makes records of the rows of one file. */
export class RecordMaker {
  private readonly fields: Field[];
  /** Copying it gives each record its shape at once, and makes even `__proto__` an ordinary field. */
  private readonly template: Record<string, unknown>;
  /** The name of each column. Past the last name, there may be only empty cells. */
  private readonly names: string[];
  /** Columns without a name, whose values would be lost. */
  private readonly unnamed: number[];
  private readonly minCells: number;
  private readonly numberStyle: NumberStyle;

  constructor(
    private readonly file: TextFile,
    private readonly layout: Layout,
    private readonly options: CsvOptions,
    model?: Model,
  ) {
    this.names = model && !isSavedPart(file.path) ? this.namesLike(model) : this.columnNames();
    this.fields = options.columns ? this.pickedFields(options.columns) : this.allFields();
    this.template = Object.fromEntries(this.fields.map(({ name }) => [name, null]));
    const taken = new Set(this.fields.map((field) => field.column));
    this.unnamed = options.columns ? [] : [...this.names.keys()].filter((column) => !taken.has(column));
    this.minCells = this.names.findLastIndex((name, column) => name !== "" || taken.has(column)) + 1;
    this.numberStyle = options.decimal ? { mark: options.decimal, basis: "stated" } : this.shownNumberStyle();
  }

  make(cells: readonly string[]): Record<string, unknown> | Misfit {
    if (cells.length !== this.names.length && !this.differsOnlyByEmptyCells(cells)) {
      const advice =
        cells.length > this.names.length ? " A value with the delimiter in it needs quotes." : "";
      return new Misfit(
        `the row has ${plural(cells.length, "cell")}, but the table has ${plural(this.minCells, "column")}: ${show(cells.join(this.layout.dialect.delimiter))}.${advice}`,
      );
    }
    for (const column of this.unnamed) {
      if (cells[column]) {
        const advice = "Name it, pick the others with { columns }, or pass over a title with { skipLines }.";
        return new Misfit(
          `column ${column + 1} holds ${show(cells[column])}, but has no name in the header. ${advice}`,
        );
      }
    }
    const record = { ...this.template };
    for (const { name, column, type } of this.fields) {
      const cell = cells[column] ?? "";
      try {
        record[name] = type === "string" ? cell : this.convert(cell, type);
      } catch (error) {
        const isOwn = typeof type !== "function";
        const problem = isOwn ? messageOf(error) : `cannot be converted: ${messageOf(error)}`;
        return new Misfit(`${show(cell)} in column ${show(name)} ${problem}.`, isOwn ? undefined : error);
      }
    }
    return record;
  }

  private convert(cell: string, type: Exclude<Field["type"], "string">): unknown {
    if (cell.trim() === "") return null;
    if (type === "number") return toNumber(cell, this.numberStyle);
    if (type === "boolean") return toBoolean(cell);
    const value = type(cell);
    if (value instanceof Date && Number.isNaN(value.getTime())) throw new Error("it gives an invalid Date");
    return value;
  }

  private differsOnlyByEmptyCells(cells: readonly string[]): boolean {
    return cells.length >= this.minCells && !cells.slice(this.names.length).some(Boolean);
  }

  private columnNames(): string[] {
    const { header, sample } = this.layout;
    if (header) return isSavedPart(this.file.path) ? header.cells : header.cells.map((cell) => cell.trim());
    const given = Object.keys(this.options.columns ?? {});
    const length = Math.max(given.length, usualCellCount(sample));
    return Array.from({ length }, (_, column) => given[column] ?? `_c${column}`);
  }

  private namesLike(model: Model): string[] {
    const names = this.columnNames();
    return (
      respell(names, model) ??
      this.fail(
        `${show(names.join(this.layout.dialect.delimiter))} has none of the columns of ${model.path}. ` +
          "Give this file its header, or read it apart.",
      )
    );
  }

  private pickedFields(columns: CsvColumns): Field[] {
    return Object.entries(columns).map(([name, type]) => {
      const [column, another] = columnsNamed(name, this.names);
      if (column === undefined)
        this.fail(
          `there is no column ${show(name)}. The header has ${this.names.slice(0, 50).map(show).join(", ")}.`,
        );
      if (another !== undefined)
        this.fail(`columns ${column + 1} and ${another + 1} are both named ${show(name)}.`);
      return { name, column, type: TYPES_OF_CONSTRUCTORS.get(type) ?? type };
    });
  }

  /** The first column may go without a name, as the index of a data frame does, if it has values. */
  private allFields(): Field[] {
    const hasIndex = this.layout.sample.some((row) => row.cells[0]);
    const keepsUnnamed = (column: number): boolean =>
      (column === 0 && hasIndex) || isSavedPart(this.file.path);
    const fields = new Map<string, Field>();
    this.names.forEach((name, column) => {
      if (name === "" && !keepsUnnamed(column)) return;
      const earlier = fields.get(name);
      if (earlier) {
        const advice =
          "Pick the others with { columns }, or name them all with { header: false, skipLines: 1, columns }.";
        this.fail(`columns ${earlier.column + 1} and ${column + 1} are both named ${show(name)}. ${advice}`);
      }
      fields.set(name, { name, column, type: "string" });
    });
    return [...fields.values()];
  }

  private shownNumberStyle(): NumberStyle {
    const numeric = this.fields.filter((field) => field.type === "number");
    const shown = marksShownBy(
      this.layout.sample.flatMap(({ cells }) => numeric.map(({ column }) => cells[column] ?? "")),
    );
    if (shown.length === 1) return { mark: shown[0], basis: "shown" };
    // Semicolons are the custom of countries where 1.234 is more than a thousand.
    const isPointUsual =
      shown.length === 0 && (this.layout.dialect.delimiter !== ";" || isSavedPart(this.file.path));
    return { mark: isPointUsual ? "." : undefined, basis: "assumed" };
  }

  private fail(problem: string): never {
    const { header } = this.layout;
    throw this.file.error(header ? lineOf(this.file, header) : 1, problem);
  }
}
