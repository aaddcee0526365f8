import path from "node:path";
import * as vscode from "vscode";
import type { LineageGraph, Site } from "../../engine/plan/graph";
import { LENS_COMMANDS, type LensTarget } from "../../server/lsp/messages";
import type { FromPanel, ToPanel } from "../webview/protocol";
import { openSparkUi, revealSite, saveExport } from "./dag-actions";
import { looksHalfTyped } from "./half-typed";
import { isScript } from "./job-files";
import type { LanguageServer } from "./language-server";
import { showError } from "./notifications";
import type { RunChange, Runner } from "./running/runner";
import type { Session } from "./running/session";
import { siteAt } from "./sites";

/** What a job prints reaches the panel at most this often. */
const PRINT_MILLISECONDS = 200;
/** How long after the last key the diagram follows an edit: soon, unless the edit looks half-typed. */
const EDIT_MILLISECONDS = { finished: 120, halfTyped: 2000 };

/** One open DAG panel. It follows the job in the active editor: its text, its cursor and its run. */
export class DagView {
  /** The editor drops a hidden panel's page; the new one says `ready`, and is told everything again. */
  private ready = false;
  /** The graph that the page has, and the run that it has been told of. */
  private drawn: { readonly uri: string; readonly graph: LineageGraph } | undefined;
  private told: Session | undefined;
  /** The action to select with the next graph. */
  private action: Site | undefined;
  /** Whether the panel, not the user, is opening an editor. */
  private revealing = false;
  private drawTimer: NodeJS.Timeout | undefined;
  private printTimer: NodeJS.Timeout | undefined;

  constructor(
    readonly panel: vscode.WebviewPanel,
    private uri: vscode.Uri,
    private readonly server: LanguageServer,
    private readonly runner: Runner,
  ) {
    const subscriptions = vscode.Disposable.from(
      panel.webview.onDidReceiveMessage((message: FromPanel) => this.receive(message).catch(showError)),
      panel.onDidChangeViewState(() => (this.ready &&= panel.visible)),
      server.onDidChangeGraph((uris) => uris.includes(this.uri.toString()) && this.drawAfter("finished")),
      runner.onDidChange((change) => this.followRun(change)),
      vscode.window.onDidChangeActiveTextEditor((editor) => this.followEditor(editor).catch(showError)),
      vscode.window.onDidChangeTextEditorSelection((event) => this.followCursor(event)),
    );
    panel.onDidDispose(() => {
      this.ready = false;
      clearTimeout(this.drawTimer);
      subscriptions.dispose();
    });
  }

  show(uri: vscode.Uri, action?: Site): Promise<void> {
    [this.uri, this.action] = [uri, action];
    return this.draw();
  }

  shows(file: string): boolean {
    return this.panel.visible && this.uri.fsPath === file;
  }

  private drawAfter(edit: keyof typeof EDIT_MILLISECONDS): void {
    clearTimeout(this.drawTimer);
    this.drawTimer = setTimeout(() => {
      this.drawTimer = undefined;
      this.draw({ typing: edit === "finished" }).catch(showError);
    }, EDIT_MILLISECONDS[edit]);
  }

  private async draw({ typing } = { typing: false }): Promise<void> {
    const { uri } = this;
    const graph = await vscode.workspace.openTextDocument(uri).then(
      (document) => this.server.graphOf(document),
      // The file was deleted or renamed.
      (): LineageGraph => ({ nodes: [], jobs: [] }),
    );
    if (!this.ready || uri !== this.uri) return;
    const before = this.drawn?.uri === uri.toString() ? this.drawn.graph : undefined;
    if (typing && before && looksHalfTyped(before, graph)) {
      if (!this.drawTimer) this.drawAfter("halfTyped");
      return;
    }
    this.panel.title = `DAG: ${path.basename(uri.fsPath)}`;
    this.post({ type: "graph", uri: uri.toString(), file: uri.fsPath, graph, action: this.action });
    if (!before) this.told = undefined;
    [this.drawn, this.action] = [{ uri: uri.toString(), graph }, undefined];
    this.catchUp();
  }

  /** Tells the page of the latest run, if that was a run of the file that it shows. */
  private catchUp(): void {
    const { session: latest } = this.runner;
    const session = latest?.options.file === this.uri.fsPath ? latest : undefined;
    if (session !== this.told) {
      this.told = session;
      this.post({ type: session ? "run-started" : "run-cleared" });
      for (const events of session?.batches ?? []) this.post({ type: "events", events });
      this.postPrinted();
      if (session?.ended) this.post({ type: "run-ended", outcome: session.ended.outcome });
    }
    if (session?.stale) this.post({ type: "run-stale", moved: session.moves() });
  }

  private followRun(change: RunChange): void {
    if (this.drawn?.uri !== this.uri.toString()) return;
    if (change.type === "started" || change.type === "cleared") this.catchUp();
    if (change.session !== this.told) return;
    if (change.type === "events") this.post({ type: "events", events: change.events });
    if (change.type === "printed")
      this.printTimer ??= setTimeout(() => this.postPrinted(), PRINT_MILLISECONDS);
    if (change.type === "ended") this.post({ type: "run-ended", outcome: change.outcome });
  }

  private postPrinted(): void {
    this.printTimer = undefined;
    if (this.told) this.post({ type: "printed", printed: this.told.printed });
  }

  /** A file without a job, such as a module of helpers, leaves the panel as it is. */
  private async followEditor(editor: vscode.TextEditor | undefined): Promise<void> {
    if (!editor || this.revealing || !isScript(editor.document)) return;
    if (editor.document.uri.toString() === this.uri.toString()) return;
    const { jobs } = await this.server.graphOf(editor.document);
    if (jobs.length > 0 && editor === vscode.window.activeTextEditor) await this.show(editor.document.uri);
  }

  private followCursor({ textEditor: { document, selection } }: vscode.TextEditorSelectionChangeEvent): void {
    if (this.revealing || !isScript(document)) return;
    this.post({ type: "cursor", site: siteAt(document, selection.active) });
  }

  private async receive(message: FromPanel): Promise<void> {
    switch (message.type) {
      case "ready":
        [this.ready, this.drawn] = [true, undefined];
        return this.draw();
      case "reveal":
        this.revealing = true;
        return revealSite(message.site, message.focus, this.panel).finally(() => (this.revealing = false));
      case "run": {
        const target: LensTarget = { uri: this.uri.toString(), action: message.action };
        return vscode.commands.executeCommand(
          target.action ? LENS_COMMANDS.runJob : LENS_COMMANDS.runFile,
          target,
        );
      }
      case "cancel":
        return this.runner.cancel();
      case "show-output":
        return vscode.commands.executeCommand("stagelight.showOutput");
      case "open-spark-ui":
        return openSparkUi(this.told?.run.sparkUi);
      case "export":
        return saveExport(this.uri, message.format, message.text);
    }
  }

  private post(message: ToPanel): void {
    if (this.ready) void this.panel.webview.postMessage(JSON.stringify(message));
  }
}
