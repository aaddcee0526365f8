// The user's line that called into the engine.
import { sep } from "node:path";
import type { Site } from "../../plan/graph";
import type { LazySite } from "../contract";
import { originalSite, pathOf } from "./source-maps";

/** More frames than ever lie between a public method and the capture. */
const MOST_FRAMES = 24;

export interface Caller {
  readonly url: string;
  readonly line: number;
  readonly column: number;
}

export function captureSite(): LazySite {
  const caller = findCaller();
  let site: Site | undefined;
  return () => (site ??= caller && originalSite(caller.url, caller.line, caller.column));
}

/** The first frame outside the engine and Node, as it stands in the code that runs. */
export function findCaller(): Caller | undefined {
  for (const frame of callSites()) {
    const url = frame.getFileName();
    if (url && !url.startsWith("node:") && !isEngineFile(url)) {
      return { url, line: frame.getLineNumber() ?? 1, column: frame.getColumnNumber() ?? 1 };
    }
  }
  return undefined;
}

/** The engine's bundles lie side by side. */
export function isEngineFile(url: string): boolean {
  return pathOf(url).startsWith(__dirname + sep);
}

function callSites(): NodeJS.CallSite[] {
  // eslint-disable-next-line @typescript-eslint/unbound-method -- only put back
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Error.prepareStackTrace = (_, frames) => frames;
    Error.stackTraceLimit = MOST_FRAMES;
    const holder: { stack?: NodeJS.CallSite[] } = {};
    Error.captureStackTrace(holder, findCaller);
    return holder.stack ?? [];
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
    Error.stackTraceLimit = stackTraceLimit;
  }
}
