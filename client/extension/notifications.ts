import * as vscode from "vscode";
import { withoutLinks } from "./plain-text";

/** An error's message may quote a file's name or a setting, so it is never left to the editor to show. */
export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(withoutLinks(error instanceof Error ? error.message : String(error)));
}
