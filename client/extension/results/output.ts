import type * as vscode from "vscode";
import type { Runner } from "../running/runner";
import { Transcript } from "./transcript";

/** Shows each run in the output channel: what the job prints, between the lines of its transcript. */
export function writeRunsTo(channel: vscode.OutputChannel, runner: Runner): vscode.Disposable {
  let transcript: Transcript;
  const write = (lines: string[]): void => lines.forEach((line) => channel.appendLine(line));

  return runner.onDidChange((change) => {
    switch (change.type) {
      case "started":
        transcript = new Transcript(change.session);
        channel.clear();
        channel.show(true);
        return write(transcript.opening());
      case "events":
        return write(change.events.flatMap((event) => transcript.linesFor(event)));
      case "printed":
        return write([change.line]);
      case "ended":
        return write(transcript.closing());
      default:
        return;
    }
  });
}
