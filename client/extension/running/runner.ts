import { statSync } from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import type { RunEvent } from "../../../engine/plan/events";
import type { NamedCall } from "../../../server/lsp/messages";
import { toEditorNames } from "./editor-names";
import { JobDebugger } from "./job-debugger";
import { JobProcess, type JobOptions, type Outcome } from "./job-process";
import { Session } from "./session";

export type RunChange = { readonly session: Session } & RunChangeBody;

type RunChangeBody =
  | { readonly type: "started" | "edited" | "cleared" }
  | { readonly type: "events"; readonly events: RunEvent[] }
  | { readonly type: "printed"; readonly line: string }
  | { readonly type: "ended"; readonly outcome: Outcome };

/** Runs one job at a time, and keeps the latest run for the views that show it. */
export class Runner implements vscode.Disposable {
  session: Session | undefined;
  private process: JobProcess | undefined;
  private readonly changed = new vscode.EventEmitter<RunChange>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.workspace.onDidChangeTextDocument((change) => this.noteEdit(change)),
    vscode.workspace.onDidOpenTextDocument((document) => this.noteOpening(document)),
  );

  constructor(private readonly distFolder: string) {}

  get running(): boolean {
    return this.process !== undefined;
  }

  async run(options: JobOptions, accumulators: readonly NamedCall[]): Promise<Outcome> {
    if (this.running) throw new Error("A job is already running.");
    const session = new Session(options);
    const job = { name: path.basename(options.file), cwd: options.cwd };
    let jobDebugger: JobDebugger | undefined;
    const rename = toEditorNames(options, accumulators);
    const observe = (events: RunEvent[]): void => {
      session.apply(events);
      this.changed.fire({ session, type: "events", events });
    };
    this.process = new JobProcess(path.join(this.distFolder, "cli", "main.cjs"), options, {
      events: (events) => observe(events.map(rename)),
      printed: (line) => {
        if (jobDebugger?.consume(line)) return;
        session.print(line);
        this.changed.fire({ session, type: "printed", line });
      },
    });
    if (options.debug) jobDebugger = new JobDebugger(job, this.distFolder, () => void this.cancel());
    this.session = session;
    this.changed.fire({ session, type: "started" });

    const outcome = await this.process.ended;
    jobDebugger?.dispose();
    this.process = undefined;
    if (outcome === "failed" && !session.run.failure) observe([unexplainedFailure(session)]);
    session.end(outcome);
    this.changed.fire({ session, type: "ended", outcome });
    return outcome;
  }

  /** Resolves when the job's processes are gone. */
  async cancel(): Promise<void> {
    this.process?.cancel();
    await this.process?.ended;
  }

  /** Forgets the latest run, once it has ended. */
  clear(): void {
    const { session } = this;
    if (!session?.ended) return;
    this.session = undefined;
    this.changed.fire({ session, type: "cleared" });
  }

  dispose(): void {
    this.process?.cancel();
    this.subscriptions.dispose();
  }

  private noteEdit({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const { session } = this;
    if (!session || document.uri.scheme !== "file" || contentChanges.length === 0) return;
    session.edits.record(document.uri.fsPath, contentChanges);
    this.changed.fire({ session, type: "edited" });
  }

  /** While a file was closed, it may have been rewritten, or its unsaved edits dropped. */
  private noteOpening({ uri }: vscode.TextDocument): void {
    const { session } = this;
    if (!session || uri.scheme !== "file") return;
    const modified = statSync(uri.fsPath, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (modified <= session.started && !session.edits.files.includes(uri.fsPath)) return;
    session.edits.recordUnknown(uri.fsPath);
    this.changed.fire({ session, type: "edited" });
  }
}

/** For a supervisor that could not start or was killed, whose last words are all that there is. */
function unexplainedFailure({ printed }: Session): RunEvent {
  const lastLine = printed.tail.findLast((line) => line.trim() !== "");
  const message = `The run ended without giving a reason.${lastLine ? ` It last printed: ${lastLine}` : ""}`;
  return { type: "run-failed", time: Date.now(), failure: { name: "Error", message } };
}
