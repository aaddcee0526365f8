// Compiled modules on disk. An entry holds its whole request, and counts only if that is equal in every
// byte, so it is never stale. Whatever goes wrong here costs a compilation and nothing more.
import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import type { CompiledModule, CompileRequest } from "./compiled";

/** A digest of the compiler's bundle, filled in by the build. */
declare const COMPILER_DIGEST: string;

/** A file's path picks one of this many entries, so the cache stays small without ever being swept. */
const SLOTS = 4096;

export function throughCache(
  request: CompileRequest,
  compile: (request: CompileRequest) => CompiledModule,
): CompiledModule {
  const folder = quietly(privateFolder);
  if (!folder) return compile(request);
  const entry = path.join(folder, `${slotOf(request.loadedBy + request.file)}.jsonl`);
  const heading = `${JSON.stringify([COMPILER_DIGEST, request])}\n`;

  const cached = quietly(() => readEntry(entry, heading));
  if (cached) return cached;
  const compiled = compile(request);
  quietly(() => writeEntry(entry, heading + JSON.stringify(compiled)));
  return compiled;
}

/** The cache holds code that will run, so a folder that others can write to, or read, is not used. */
function privateFolder(): string | undefined {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const caches = XDG_CACHE_HOME || LOCALAPPDATA || path.join(homedir(), ".cache");
  const folder = path.join(caches, "stagelight", "compiled");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!process.getuid) return folder;
  const { uid, mode } = statSync(folder);
  return uid === process.getuid() && (mode & 0o077) === 0 ? folder : undefined;
}

function readEntry(entry: string, heading: string): CompiledModule | undefined {
  const text = readFileSync(entry, "utf8");
  return text.startsWith(heading) ? (JSON.parse(text.slice(heading.length)) as CompiledModule) : undefined;
}

/** Written aside first, so that a run beside this one never reads half of it. */
function writeEntry(entry: string, text: string): void {
  const aside = `${entry}.${Math.random().toString(36).slice(2)}`;
  try {
    writeFileSync(aside, text, { mode: 0o600 });
    renameSync(aside, entry);
  } finally {
    rmSync(aside, { force: true });
  }
}

/** FNV-1a. A collision only evicts, and `node:crypto` would add milliseconds to every start. */
function slotOf(name: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
  return (hash >>> 8) % SLOTS;
}

function quietly<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
