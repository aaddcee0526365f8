// This file lists every flag that Node and V8 get in the job's process.
import path from "node:path";
import { pathToFileURL } from "node:url";
import type { JobSettings } from "../job/settings";
import { hasWorkingHooks } from "../loader/node-version";

const LOADER = [
  `--require=${path.join(__dirname, "preload.cjs")}`,
  // Any `--import` makes Node start the job through its loader of ES modules, whatever package.json says.
  "--import=node:module",
  // See `hookInternalLoader`.
  ...(hasWorkingHooks() ? [] : ["--expose-internals"]),
];

const STANDBY = [`--import=${pathToFileURL(path.join(__dirname, "standby.mjs")).href}`];

const DEBUGGER = ["--inspect-brk=127.0.0.1:0", "--inspect-publish-uid=stderr"];

/** A peek abandons the program in the middle of a callback, which Node's check would take for a corrupt stack. */
const PEEK = ["--no-force-async-hooks-checks"];

export function nodeFlags({ inspect, peek, standsBy }: JobSettings): string[] {
  return [
    ...LOADER,
    ...(standsBy ? STANDBY : []),
    ...(inspect ? DEBUGGER : []),
    ...(peek || standsBy ? PEEK : []),
  ];
}
