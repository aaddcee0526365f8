// Puts the latest run's facts into the language server's hints and hovers.
import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { siteKey } from "../../../engine/plan/graph";
import type { HintData } from "../../../server/lsp/messages";
import type { LanguageServer } from "../language-server";
import type { RunChange, Runner } from "../running/runner";
import { positionOf } from "../sites";
import { hintWithFacts, hoverWithFacts } from "./fact-text";

/** The language client hands on the protocol's `data`. */
type ServerHint = vscode.InlayHint & { readonly data?: HintData };

export function annotateWithFacts(runner: Runner): Middleware {
  return {
    async provideInlayHints(document, range, token, next) {
      const hints: ServerHint[] | null | undefined = await next(document, range, token);
      const { session } = runner;
      if (!session || !hints) return hints;
      const bySite = new Map(
        session.factsIn(document.uri.fsPath).map((facts) => [siteKey(facts.site), facts]),
      );
      for (const hint of hints) {
        const facts = hint.data && bySite.get(siteKey(hint.data.site));
        if (facts) hint.label = hintWithFacts(textOf(hint), facts, session.stale);
      }
      return hints;
    },

    async provideHover(document, position, token, next) {
      const hover = await next(document, position, token);
      const { session } = runner;
      const name = document.getWordRangeAtPosition(position);
      if (!session || !name) return hover;
      const facts = session
        .factsIn(document.uri.fsPath)
        .find(({ site }) => positionOf(site).isEqual(name.start));
      if (!facts) return hover;
      const lastRun = new vscode.MarkdownString(hoverWithFacts(facts, session.stale));
      return new vscode.Hover([...(hover?.contents ?? []), lastRun], hover?.range ?? name);
    },
  };
}

/** Has the hints drawn again whenever the facts change, during a run too. */
export function refreshFacts(runner: Runner, server: LanguageServer): vscode.Disposable {
  return runner.onDidChange((change) => changesFacts(change) && server.refreshHints());
}

function changesFacts(change: RunChange): boolean {
  if (change.type === "events") return change.events.some(({ type }) => type === "stage-ended");
  return change.type !== "printed";
}

function textOf({ label }: vscode.InlayHint): string {
  return typeof label === "string" ? label : label.map((part) => part.value).join("");
}
