// This file turns the paths that a user gives into the files to read.
import { PermanentError } from "../../support/errors";
import type { FileStatus, FileSystem } from "../contract";
import type { WriteSpec } from "../write-spec";
import { childOf, isFieldFolder, isWithin, parentOf, SUCCESS_FILE } from "../paths";
import { extensionOf } from "../write";
import { expandBraces, fixedStartOf, matchGlob, wouldRead } from "./glob";
import { realPathToBe, walk, withoutRepeats } from "./walk";

/** The files that a file name, folder or glob stands for, each once, in the order of their names. */
export function listFiles(fs: FileSystem, path: string, enters: (folder: string) => boolean): FileStatus[] {
  let table = fixedStartOf(fs, path);
  while (isFieldFolder(table)) table = parentOf(table);
  // On S3 the caller's snapshot keeps commits out, and each question takes a request.
  if (fs.isOnS3?.(path)) return listOnce(fs, path, enters);
  const committedAt = (): number | undefined =>
    fs.stat(table)?.isFolder ? fs.stat(childOf(table, SUCCESS_FILE))?.modified : undefined;
  // A listing that a commit overtook may have missed a folder while it was moved aside, so it is made again.
  for (;;) {
    const before = committedAt();
    const files = listOnce(fs, path, enters);
    if (committedAt() === before) return files;
  }
}

function listOnce(fs: FileSystem, path: string, enters: (folder: string) => boolean): FileStatus[] {
  let isAllListed = true;
  const entersNoting = (folder: string): boolean => enters(folder) || (isAllListed = false);
  const matches = expandBraces(fs, path).flatMap((pattern) => {
    const found = matchGlob(fs, pattern);
    if (found.length === 0) throw new PermanentError(`No file or folder matches ${pattern}.`);
    return found;
  });
  const files = matches.flatMap((match) => walk(fs, match, entersNoting)).filter((entry) => !entry.isFolder);
  const isSaved = (folder: FileStatus): boolean => fs.stat(childOf(folder.path, SUCCESS_FILE)) !== undefined;
  if (files.length === 0 && isAllListed && !matches.some(isSaved)) {
    throw new PermanentError(`${path} holds no files to read. Names that start with _ or . are passed over.`);
  }
  return withoutRepeats(fs, files, fixedStartOf(fs, path));
}

/**
 * Spark takes `a.txt,b.txt` for two paths, but a comma may also be part of a name. The result tells which once
 * the files are needed, whatever the working directory is by then.
 */
export function resolvePathList(fs: FileSystem, list: string): () => string[] {
  const whole = fs.resolve(list);
  const parts = list.split(/,(?![^{]*\})/).flatMap((part) => (part ? [fs.resolve(part)] : []));
  const exists = (path: string): boolean =>
    expandBraces(fs, path).some((pattern) => matchGlob(fs, pattern).length > 0);
  const isList = (): boolean => parts.length > 1 && !exists(whole) && parts.some(exists);
  return () => (isList() ? parts : [whole]);
}

/**
 * Refuses an output that the next run would read along with its input. Saving to the very folder that is read is
 * allowed: that replaces the input.
 */
export function assertOutsideInput(fs: FileSystem, output: string, spec: WriteSpec, input: string): void {
  if (!overlapsOf(fs, output, spec, input).includes("encloses")) return;
  throw new PermanentError(
    `Cannot save to ${output}: it is inside the input ${input}, so the next run would read it too. ` +
      "Save to a folder outside the input.",
  );
}

/** Whether an input would read what a save writes. Neither has to exist yet. */
export function readsOutput(fs: FileSystem, output: string, spec: WriteSpec, input: string): boolean {
  return overlapsOf(fs, output, spec, input).length > 0;
}

/** For each pattern of an input that would read an output: whether it starts within that folder, or above it. */
function overlapsOf(
  fs: FileSystem,
  output: string,
  spec: WriteSpec,
  input: string,
): ("within" | "encloses")[] {
  const folder = realPathToBe(fs, output);
  const fieldFolders = (spec.options.partitionBy ?? []).map((field) => `${field}=0/`);
  const part = childOf(folder, `${fieldFolders.join("")}part-00000${extensionOf(spec)}`);
  return expandBraces(fs, input).flatMap((pattern) => {
    const start = fixedStartOf(fs, pattern);
    const root = realPathToBe(fs, start);
    if (isWithin(root, folder)) return "within";
    const encloses = isWithin(folder, root) && wouldRead(namesBelow(start, pattern), namesBelow(root, part));
    return encloses ? "encloses" : [];
  });
}

function namesBelow(folder: string, path: string): string[] {
  return path.slice(folder.length).split("/").filter(Boolean);
}
