// This file loads the engine's bundles with the bytecode that an earlier run compiled, which halves a job's start-up.
import { readFileSync } from "node:fs";
import { createRequire, Module } from "node:module";
import { basename, join } from "node:path";
import { Script } from "node:vm";
import { isMainThread } from "node:worker_threads";
import { crc32 } from "node:zlib";
import { cacheFolder, readEntry, writeEntry } from "../process/user-cache";

/** So many installations and versions of Node can have entries side by side, and the cache needs no sweeping. */
const ENTRIES_PER_BUNDLE = 8;
const CHECKSUM_BYTES = 4;

const folder = cacheFolder("engine");
const nodeRequire = createRequire(__filename);
/** The driver and the workers run different functions of a bundle, so each keeps its own bytecode. */
const role = isMainThread ? "driver" : "worker";
/** They share one `exit` listener, since Node warns of more than ten. */
const pendingWrites: (() => void)[] = [];
const bodies = new Map<string, ModuleBody>();

type ModuleBody = (...variables: unknown[]) => void;

/** `require`, for the engine's own use. A bundle beside this file is the same module either way. */
export function load(specifier: string): unknown {
  if (!specifier.startsWith("./")) return nodeRequire(specifier);
  const file = join(__dirname, specifier);
  const known = nodeRequire.cache[file];
  return (known ?? (nodeRequire.cache[file] = evaluate(file))).exports;
}

/** A bundle's exports once more. The copy shares the bundle's compiled code, and none of its variables. */
export function loadCopy(specifier: string): unknown {
  return evaluate(join(__dirname, specifier)).exports;
}

function evaluate(file: string): Module {
  if (!bodies.has(file)) bodies.set(file, compile(file).runInThisContext() as ModuleBody);
  const loaded = Object.assign(new Module(file), { filename: file, loaded: true });
  bodies.get(file)!(loaded.exports, load, loaded, file, __dirname);
  return loaded;
}

/**
 * Saves the bytecode that the cache lacked. By the end of some work, V8 has also compiled the functions that it first
 * passed over. A worker calls this after a task, since it is ended without notice.
 */
export function saveBytecode(): void {
  for (const write of pendingWrites.splice(0)) write();
}

function compile(filename: string): Script {
  const bytes = readFileSync(filename);
  const source = Module.wrap(bytes.toString());
  if (!folder) return new Script(source, { filename });

  // V8 checks only the length of the source. Bytecode also holds its file's path, which stack traces show.
  const build = crc32(bytes, crc32(process.version + filename));
  const entry = join(folder, `${basename(filename)}-${role}-${build % ENTRIES_PER_BUNDLE}`);
  const cachedData = checked(readEntry(entry), build);
  const script = new Script(source, { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) {
    if (isMainThread && pendingWrites.length === 0) process.once("exit", saveBytecode);
    pendingWrites.push(() => writeEntry(entry, withChecksum(script.createCachedData(), build)));
  }
  return script;
}

function withChecksum(bytecode: Buffer, build: number): Buffer {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(crc32(bytecode, build));
  return Buffer.concat([checksum, bytecode]);
}

function checked(entry: Buffer | undefined, build: number): Buffer | undefined {
  if (!entry || entry.length <= CHECKSUM_BYTES) return undefined;
  const bytecode = entry.subarray(CHECKSUM_BYTES);
  return entry.readUInt32LE() === crc32(bytecode, build) ? bytecode : undefined;
}
