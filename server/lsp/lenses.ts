import type ts from "typescript";
import type { CodeLens } from "vscode-languageserver";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { siteKey } from "../../engine/plan/graph";
import { summarise } from "../../engine/plan/report";
import type { Analysis } from "../analysis";
import { nameOfCall, siteOf } from "../analysis/source/syntax";
import { LENS_COMMANDS, type LensTarget } from "./messages";

export function lensesOf(document: TextDocument, { file, graph, calls, contexts }: Analysis): CodeLens[] {
  const { uri } = document;
  const lens = (node: ts.Node, title: string, command: string, target: LensTarget): CodeLens => {
    const name = nameOfCall(node);
    const range = { start: document.positionAt(name.getStart()), end: document.positionAt(name.end) };
    return { range, command: { title, command, arguments: [target] } };
  };
  const jobs = new Map(summarise({ ...graph, nodes: [] }).jobs.map((job) => [siteKey(job), job]));
  const actions = calls.filter(({ kind, node }) => kind === "action" && siteOf(node).file === file);
  const reached = new Set(actions.filter((call) => !call.hypothetical).map(({ node }) => node));

  return [
    ...contexts
      .filter((node) => siteOf(node).file === file)
      .map((node) => lens(node, "Run File", LENS_COMMANDS.runFile, { uri })),
    ...[...new Set(actions.map(({ node }) => node))].flatMap((node) => {
      const target = { uri, action: siteOf(node) };
      const { stages } = jobs.get(siteKey(target.action))!;
      const showDag = lens(node, `Show DAG (${describeStages(stages)})`, LENS_COMMANDS.showDag, target);
      // Running the file would never get to an action that nothing calls.
      if (!reached.has(node)) return [showDag];
      return [
        lens(node, "Run Job", LENS_COMMANDS.runJob, target),
        lens(node, "Debug", LENS_COMMANDS.debugJob, target),
        showDag,
      ];
    }),
  ];
}

export function describeStages(stages: number | null): string {
  return stages === null ? "stages vary" : `${stages} ${stages === 1 ? "stage" : "stages"}`;
}
