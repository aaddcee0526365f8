// Puts the latest run's facts into the language server's hints and hovers.
import * as vscode from "vscode";
import { siteKey } from "../../../engine/plan/graph";
import { textOf, type ServerHint } from "../hints";
import type { LanguageServer } from "../language-server";
import type { RunChange, Runner } from "../running/runner";
import type { Session } from "../running/session";
import { positionOf } from "../sites";
import { hintWithFacts, hoverWithFacts } from "./fact-text";

export function addFactsToHints(hints: ServerHint[], { uri }: vscode.TextDocument, session: Session): void {
  const bySite = new Map(session.factsIn(uri.fsPath).map((facts) => [siteKey(facts.site), facts]));
  for (const hint of hints) {
    const facts = bySite.get(siteKey(hint.data.site));
    if (facts) hint.label = hintWithFacts(textOf(hint), facts, session.stale);
  }
}

/** Nothing if the run has no facts about the name at `position`. */
export function addFactsToHover(
  contents: vscode.Hover["contents"] | undefined,
  document: vscode.TextDocument,
  position: vscode.Position,
  session: Session,
): vscode.Hover | undefined {
  const name = document.getWordRangeAtPosition(position);
  const facts = session
    .factsIn(document.uri.fsPath)
    .find(({ site }) => name?.start.isEqual(positionOf(site)));
  if (!facts) return undefined;
  const lastRun = new vscode.MarkdownString(hoverWithFacts(facts, session.stale));
  // A hover shows only its first lines until it is scrolled.
  return new vscode.Hover([lastRun, ...(contents ?? [])], name);
}

/** Has the hints drawn again whenever the facts change, during a run too. */
export function refreshFacts(runner: Runner, server: LanguageServer): vscode.Disposable {
  return runner.onDidChange((change) => changesFacts(change) && server.refreshHints());
}

function changesFacts(change: RunChange): boolean {
  if (change.type === "events") return change.events.some(({ type }) => type === "stage-ended");
  return change.type !== "printed";
}
