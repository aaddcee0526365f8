import path from "node:path";
import type { Failure, ResultPreview, ResultTable, RunEvent } from "../../../engine/plan/events";
import { siteKey, type LineageJob } from "../../../engine/plan/graph";
import { lineageText } from "../../../engine/plan/lineage-text";
import { findingsOf } from "../../run/findings";
import { countOf, formatBytes, formatDuration } from "../../run/format";
import { durationOf } from "../../run/state";
import { oneLine } from "../plain-text";
import type { Session } from "../running/session";

const LINEAGE_LINES = 60;
const TABLE_ROWS = 20;

/** A run told as text, in the shapes that syntaxes/ colours. */
export class Transcript {
  /** An action in a loop is told in full the first time, and after that by one line. */
  private readonly firstJobAt = new Map<string, number>();

  constructor(private readonly session: Session) {}

  opening(): string[] {
    const { file, until, debug, node } = this.session.options;
    const extent = until ? ` to line ${until.line}` : "";
    return [`▶ ${debug ? "Debugging" : "Running"} ${file}${extent}, with ${node.path}`];
  }

  /** The session must have applied the event. */
  linesFor(event: RunEvent): string[] {
    switch (event.type) {
      case "context-started":
        return [
          `▶ ${event.master}: ${countOf(event.workers, "worker")}, ${formatBytes(event.memory)} of memory`,
        ];
      case "spark-ui":
        return [`▶ Spark UI: ${event.url}`];
      case "job-started":
        return this.jobStarted(event.job);
      case "job-ended":
        return this.jobEnded(event.job, event.result);
      default:
        return [];
    }
  }

  closing(): string[] {
    const { run, ended } = this.session;
    const findings = findingsOf(run).map(
      ({ title, site, message, advice }) => `⚠ ${title} at ${siteKey(site)}: ${oneLine(message)} ${advice}`,
    );
    const skipped =
      run.skippedRecords > 0 ? [`⚠ Skipped ${countOf(run.skippedRecords, "malformed record")}`] : [];
    const { outcome, milliseconds } = ended!;
    const verdict = { done: "✔ Done in", failed: "✘ Failed after", cancelled: "✘ Cancelled after" }[outcome];
    const reason = run.failure ? [`✘ ${describeFailure(run.failure)}`] : [];
    return ["", ...findings, ...skipped, ...reason, `${verdict} ${formatDuration(milliseconds)}`];
  }

  private jobStarted(job: LineageJob): string[] {
    const title = titleOf(job);
    if (this.firstJobAt.has(title)) return [];
    this.firstJobAt.set(title, job.id);
    const lineage = lineageText(this.session.run.graph(), job.target).split("\n");
    const stages = job.stages === null ? "" : `, ${countOf(job.stages, "stage")}`;
    return ["", `▶ ${title}${stages}`, ...abridge(lineage, LINEAGE_LINES, lineage.length, "RDD")];
  }

  private jobEnded(id: number, { summary, table }: ResultPreview): string[] {
    const { run } = this.session;
    const job = run.jobs.get(id);
    if (!job) return [];
    const title = titleOf(job.info);
    const headline = `✔ ${title} took ${formatDuration(durationOf(job, run.now))}`;
    const tabulated = table && table.rows.length > 0 && this.firstJobAt.get(title) === id;
    return tabulated ? [headline, ...tableLines(table)] : [`${headline}: ${oneLine(summary)}`];
  }
}

function titleOf({ action, site }: LineageJob): string {
  return site ? `${action} at ${path.basename(site.file)}:${site.line}` : action;
}

function describeFailure({ name, message, site }: Failure): string {
  return oneLine(`${name}${site ? ` at ${siteKey(site)}` : ""}: ${message.split("\n")[0]}`);
}

function tableLines({ columns, rows, totalRows, unit }: ResultTable): string[] {
  const cells = [columns, ...rows.slice(0, TABLE_ROWS)].map((row) => row.map(oneLine));
  const widths = columns.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  const [header, ...body] = cells.map((row) =>
    `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ")}`.trimEnd(),
  );
  const rule = `  ${widths.map((width) => "─".repeat(width)).join("  ")}`;
  return [header!, rule, ...abridge(body, TABLE_ROWS, totalRows, unit ?? "row")];
}

function abridge(lines: string[], limit: number, total: number, noun: string): string[] {
  const shown = lines.slice(0, limit);
  return total > shown.length ? [...shown, `  … ${countOf(total - shown.length, `more ${noun}`)}`] : shown;
}
