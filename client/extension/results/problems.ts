import * as vscode from "vscode";
import type { Failure } from "../../../engine/plan/events";
import type { Site } from "../../../engine/plan/graph";
import { failuresOf } from "../../run/failures";
import { findingsOf } from "../../run/findings";
import type { Runner } from "../running/runner";
import type { Session } from "../running/session";
import { documentAt, positionOf } from "../sites";

const PAST_ANY_LINE = 2 ** 20;

interface Problem {
  readonly site: Site;
  readonly message: string;
  readonly code: string;
  readonly severity: vscode.DiagnosticSeverity;
}

/** Shows a run's failures and findings in Problems. Each stays until its line is edited, or the next run. */
export function reportProblems(runner: Runner): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection("stagelight-run");
  let problems: Problem[] = [];

  const subscription = runner.onDidChange(({ type, session }) => {
    if (type === "events" || type === "printed") return;
    if (type !== "edited") problems = type === "ended" ? problemsOf(session) : [];
    collection.clear();
    collection.set(
      problems.flatMap((problem): [vscode.Uri, vscode.Diagnostic[]][] => {
        const site = session.edits.followLine(problem.site);
        return site ? [[vscode.Uri.file(site.file), [diagnosticOf({ ...problem, site })]]] : [];
      }),
    );
  });
  return vscode.Disposable.from(subscription, collection);
}

function problemsOf({ run, options }: Session): Problem[] {
  const failures = failuresOf(run).map((failure) => ({
    site: failure.site ?? options.until ?? { file: options.file, line: 1, column: 1 },
    message: describeFailure(failure),
    code: "failure",
    severity: vscode.DiagnosticSeverity.Error,
  }));
  const findings = findingsOf(run).map(({ site, kind, title, message, advice }) => ({
    site,
    message: `${title}. ${message}\n${advice}`,
    code: kind,
    severity: vscode.DiagnosticSeverity.Warning,
  }));
  return [...failures, ...findings];
}

function describeFailure({ name, message, record, partition }: Failure): string {
  const headline = `${name}: ${message}`;
  if (record === undefined || message.includes(record)) return headline;
  return `${headline}\nRecord${partition === undefined ? "" : ` in partition ${partition}`}: ${record}`;
}

/** A finding is about a call's name. A failure may begin anywhere, and is marked to the end of its line. */
function diagnosticOf({ site, message, code, severity }: Problem): vscode.Diagnostic {
  const start = positionOf(site);
  const name = code === "failure" ? undefined : documentAt(site)?.getWordRangeAtPosition(start);
  const range = name ?? new vscode.Range(start, start.with({ character: PAST_ANY_LINE }));
  return Object.assign(new vscode.Diagnostic(range, message, severity), { source: "Stagelight run", code });
}
