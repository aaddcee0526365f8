// This file opens input files, and notices when one changes under a job.
import { PermanentError } from "../support/errors";
import type { ByteRange, FileStatus, FileSystem, ReadableFile, Split } from "./contract";

/** Throws if a file is no longer as the driver listed it. */
export function assertUnchanged(fs: FileSystem, splits: readonly Split[]): void {
  for (const { file } of splits) assertAsListed(fs, file);
}

/** An open file, which is checked against its listing when it is opened and again when it is closed. */
export class InputFile {
  readonly path: string;
  readonly size: number;
  private readonly handle: ReadableFile;

  constructor(
    private readonly fs: FileSystem,
    private readonly listed: FileStatus,
  ) {
    assertAsListed(fs, listed);
    this.path = listed.path;
    this.size = listed.size;
    this.handle = fs.open(listed.path, listed);
  }

  /** Opens a file that no job has listed. */
  static asItIs(fs: FileSystem, path: string): InputFile {
    const status = fs.stat(path);
    if (!status) throw new PermanentError(`${path} went missing.`);
    return new InputFile(fs, status);
  }

  /** Says what is read next, so that a slow store can fetch it ahead. */
  expect(ranges: readonly ByteRange[]): void {
    this.handle.expect?.(ranges);
  }

  /** Fills all of `target`, which must lie within the file. */
  fill<Bytes extends Uint8Array>(target: Bytes, position: number): Bytes {
    if (this.handle.read(target, position) < target.length)
      throw changed(this.path, this.listed.version ? "changed or went missing" : "was cut short");
    return target;
  }

  /** As `fill`, but bytes that are in memory already are given where they lie. They are good until the next read. */
  fillOrView(target: Uint8Array, position: number): Uint8Array {
    const bytes = this.handle.view?.(position, position + target.length);
    return bytes?.length === target.length ? bytes : this.fill(target, position);
  }

  /** Called in a `finally`, its error replaces any that the change itself caused, such as a torn line. */
  close(): void {
    this.handle.close();
    assertAsListed(this.fs, this.listed);
  }
}

function assertAsListed(fs: FileSystem, listed: FileStatus): void {
  // Each read of a version checks this for itself.
  if (listed.version) return;
  const now = fs.stat(listed.path);
  if (!now) throw changed(listed.path, "went missing");
  if (now.size !== listed.size || now.modified !== listed.modified) throw changed(listed.path, "changed");
}

function changed(path: string, how: string): PermanentError {
  return new PermanentError(
    `The input file ${path} ${how} after the job listed it. Run the job when nothing writes to it, or on a copy.`,
  );
}
