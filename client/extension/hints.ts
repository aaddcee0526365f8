import type * as vscode from "vscode";
import type { HintData } from "../../server/lsp/messages";

/** The language client hands on the protocol's `data`. */
export type ServerHint = vscode.InlayHint & { readonly data: HintData };

export function textOf({ label }: vscode.InlayHint): string {
  return typeof label === "string" ? label : label.map((part) => part.value).join("");
}
