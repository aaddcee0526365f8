// What the analyser makes of the files on a command line.
import { siteKey } from "../../../engine/plan/graph";
import { summarise, type DiagnosticEntry, type Report } from "../../../engine/plan/report";
import { analyse, type Analysis } from "../../../server/analysis";
import { inputFile, withRelativeFile } from "../files";

export function analyseFiles(names: readonly string[]): Analysis[] {
  return analyse([...new Set(names.map(inputFile))]);
}

/** A file that several jobs import is reported once, with what holds for all of them. */
export function predictedReport(analyses: readonly Analysis[]): Report {
  const { transformations, jobs } = summarise({
    nodes: analyses.flatMap(({ graph }) => graph.nodes),
    jobs: analyses.flatMap(({ graph }) => graph.jobs),
  });
  const diagnostics = new Map(
    analyses.flatMap(diagnosticsOf).map((entry) => [`${siteKey(entry)} ${entry.code}`, entry]),
  );
  return { transformations, jobs, diagnostics: [...diagnostics.values()] };
}

export function syntaxErrorsOf({ syntaxErrors }: Analysis): DiagnosticEntry[] {
  return syntaxErrors.map(({ message, ...site }) => ({
    ...site,
    code: "syntax",
    severity: "error",
    message,
  }));
}

export function printJson({ transformations, jobs, diagnostics }: Report): void {
  const report: Report = {
    transformations: transformations.map(withRelativeFile),
    jobs: jobs.map(withRelativeFile),
    diagnostics: diagnostics.map(withRelativeFile),
  };
  console.log(JSON.stringify(report, null, 2));
}

function diagnosticsOf(analysis: Analysis): DiagnosticEntry[] {
  return syntaxErrorsOf(analysis);
}
