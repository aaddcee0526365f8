import assert from "node:assert/strict";
import path from "node:path";
import * as vscode from "vscode";
import { eventually } from "../support/suite.mjs";

const { executeCommand } = vscode.commands;

export const workspace = vscode.workspace.workspaceFolders[0].uri.fsPath;

/** A file of the workspace in an editor, and what the editor's providers say of it. */
export class Job {
  static async open(name) {
    const editor = await vscode.window.showTextDocument(vscode.Uri.file(path.join(workspace, name)));
    return new Job(editor.document);
  }

  constructor(document) {
    this.document = document;
    this.uri = document.uri;
  }

  /** Of the first occurrence of `text`. */
  rangeOf(text) {
    const offset = this.document.getText().indexOf(text);
    assert.ok(offset >= 0, `The job has no "${text}".`);
    return new vscode.Range(this.document.positionAt(offset), this.document.positionAt(offset + text.length));
  }

  async replace(text, replacement) {
    const edit = new vscode.WorkspaceEdit();
    edit.replace(this.uri, this.rangeOf(text), replacement);
    assert.ok(await vscode.workspace.applyEdit(edit));
  }

  /** Waits until the hints, in order, match the patterns one for one. */
  expectHints(...patterns) {
    return eventually(async () => {
      const all = new vscode.Range(0, 0, this.document.lineCount, 0);
      const hints = await executeCommand("vscode.executeInlayHintProvider", this.uri, all);
      const labels = hints
        .sort((a, b) => a.position.compareTo(b.position))
        .map(({ label }) => (typeof label === "string" ? label : label.map(({ value }) => value).join("")));
      assert.equal(labels.length, patterns.length, `The hints are ${JSON.stringify(labels)}.`);
      labels.forEach((label, index) => assert.match(label, patterns[index]));
    });
  }

  async hoverOn(text) {
    const hovers = await executeCommand("vscode.executeHoverProvider", this.uri, this.rangeOf(text).start);
    return hovers.flatMap(({ contents }) => contents.map(({ value }) => value)).join("\n");
  }

  async lenses() {
    const lenses = await executeCommand("vscode.executeCodeLensProvider", this.uri, 100);
    return lenses.map(({ command }) => command);
  }

  /** Runs the command of the first lens with this title, to its end. */
  async useLens(title) {
    const lens = await eventually(async () => {
      const found = (await this.lenses()).find((each) => each.title.includes(title));
      return found ?? assert.fail(`There is no lens "${title}".`);
    });
    return executeCommand(lens.command, ...lens.arguments);
  }

  problems(source) {
    return vscode.languages.getDiagnostics(this.uri).filter((problem) => problem.source === source);
  }
}

/** Runs `work` under these `stagelight` settings. */
export async function withSettings(settings, work) {
  const configuration = vscode.workspace.getConfiguration("stagelight");
  for (const [name, value] of Object.entries(settings)) await configuration.update(name, value);
  try {
    await work();
  } finally {
    for (const name of Object.keys(settings)) await configuration.update(name, undefined);
  }
}
