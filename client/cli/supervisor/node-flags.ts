// Every flag that Node and V8 get in the job's process.
import Module from "node:module";
import path from "node:path";

const LOADER = [
  `--require=${path.join(__dirname, "preload.cjs")}`,
  // Any `--import` makes Node start the job through its loader of ES modules, whatever package.json says.
  "--import=node:module",
  // See `hookInternalLoader`.
  ...("registerHooks" in Module ? [] : ["--expose-internals"]),
];

const DEBUGGER = ["--inspect-brk=127.0.0.1:0", "--inspect-publish-uid=stderr"];

export function nodeFlags(inspect: boolean): string[] {
  return inspect ? [...LOADER, ...DEBUGGER] : LOADER;
}
