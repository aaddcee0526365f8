import Module from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { isFile } from "../files";
import { ImportHooks, type SynchronousHooks } from "./import-hooks";
import { findProgram, type Program } from "./program";
import { hookRequire } from "./require-hooks";

/** Lets this thread import and require TypeScript. */
export function installLoader(): Program {
  const program = findProgram();
  // Loaded while source maps are still off, the engine spares Node the parsing of its large one.
  if (isFile(program.library.require)) Module.createRequire(program.entry)(program.library.require);
  process.setSourceMapsEnabled(true);

  hookRequire(program);
  const { registerHooks } = Module as { registerHooks?: (hooks: SynchronousHooks) => void };
  if (registerHooks) registerHooks(new ImportHooks(program).synchronous());
  else Module.register(pathToFileURL(path.join(__dirname, "hooks-thread.mjs")), { data: program });
  return program;
}
