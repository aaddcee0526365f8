// This file is the launcher's side of a peek, in the job's process: it halts the program for the engine, prints the
// records, and ends the process.
import { subscribe } from "node:diagnostics_channel";
import { EVENT_CHANNEL, type RunEvent } from "../../../engine/plan/events";
import type { Site } from "../../../engine/plan/graph";
import {
  PEEK_HOST,
  PEEK_VARIABLE,
  type LeftOutAction,
  type PeekHost,
  type PeekRequest,
} from "../../../engine/plan/peek";
import { tableText } from "../../../engine/plan/table-text";
import { describeLeftOut } from "../../run/peek";
import { EXIT } from "../exit";
import { relativePath } from "../files";
import { printable, readLines } from "../text";
import { comparableSite } from "./until";

/** `report` tells the user of an error. Without `printsTable`, someone else shows the records. */
export function hostPeek(request: PeekRequest, printsTable: boolean, report: (error: unknown) => void): void {
  const { site } = request;
  const leftOut: LeftOutAction[] = [];
  // The program may replace these.
  const [exit, write] = [process.exit.bind(process), process.stdout.write.bind(process.stdout)];
  let hasEnded = false;

  const end = (code: number): never => {
    hasEnded = true;
    const note = printsTable && describeLeftOut(leftOut);
    if (note) process.stderr.write(`note: ${printable(note)}\n`);
    return exit(code);
  };
  const fail = (error: unknown): never => {
    report(error);
    return end(EXIT.failed);
  };
  const host: PeekHost = {
    request,
    isRequested: (made) =>
      comparableSite({ ...made, column: site.column && made.column }) === comparableSite(site),
    onlyPrints: ({ file, line }: Site) =>
      /^\s*console\.\w+\(.*\);?\s*$/.test(readLines(file)[line - 1] ?? ""),
    halt,
    fail,
  };
  Object.defineProperty(globalThis, PEEK_HOST, { value: host });
  process.env[PEEK_VARIABLE] = "1";

  subscribe(EVENT_CHANNEL, (message) => {
    const event = message as RunEvent;
    if (event.type === "action-left-out") leftOut.push(event);
    if (event.type === "context-started" && !event.isPeek) {
      fail(peekError("The project's own stagelight package is too old for a peek. Update it."));
    }
    if (event.type !== "peeked") return;
    if (printsTable) write(`${tableText(event.table, process.stdout.columns)}\n`);
    end(EXIT.done);
  });

  process.on("exit", (code) => {
    if (hasEnded || code !== EXIT.done) return;
    const place = `${relativePath(site.file)}:${site.line}`;
    const which = request.evaluation > 0 ? `RDD number ${request.evaluation + 1}` : "an RDD";
    const advice =
      site.column === 0 ? " To see an RDD that the line only uses, add show() and run the job." : "";
    fail(peekError(`The program ended without making ${which} at ${place}.${advice}`));
  });
}

/**
 * An exception would run the program's `catch` and `finally` blocks, and returning would run its next lines, which
 * may delete an output or stop the context. V8 can end the running code without either.
 */
function halt(): never {
  const session = new (process.getBuiltinModule("node:inspector").Session)();
  session.connect();
  session.post("Runtime.terminateExecution");
  // V8 looks for the request at each turn of a loop.
  for (;;);
}

function peekError(message: string): Error {
  return Object.assign(new Error(message), { stack: "" });
}
