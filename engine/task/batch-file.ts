// This file writes batches to a scratch file, and checks them when they are read back.
import { closeSync, constants, mkdirSync, openSync, readSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { PermanentError, StagelightError } from "../support/errors";
import { crc32 } from "node:zlib";

/** Scratch data that is gone or fails its checksum. It can be computed again. */
export class DamagedDataError extends StagelightError {}

/** A scratch file of batches, one after another. Where each lies is kept in memory, by its owner. */
export class BatchFile {
  private descriptor: number | undefined;
  private buffer = new Uint8Array(0);

  /** Threads that append to one file share its `length`. */
  constructor(
    readonly path: string,
    private readonly length: BigInt64Array = new BigInt64Array(1),
  ) {}

  /** Returns the batch's offset. */
  append(batch: Uint8Array): number {
    const offset = Number(Atomics.add(this.length, 0, BigInt(batch.length)));
    try {
      if (this.descriptor === undefined) {
        // A cleaner of temporary files may have taken the whole folder.
        mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
        const isShared = this.length.buffer instanceof SharedArrayBuffer;
        this.descriptor = openSync(this.path, isShared ? constants.O_RDWR | constants.O_CREAT : "wx+", 0o600);
      }
      for (let at = 0; at < batch.length;)
        at += writeSync(this.descriptor, batch, at, batch.length - at, offset + at);
    } catch (cause) {
      throw new PermanentError(
        `Cannot write scratch data to ${dirname(this.path)}: ${(cause as Error).message}. ` +
          `Make room there, or give the Context another tempDir.`,
        { cause },
      );
    }
    return offset;
  }

  /** The result is valid only until the next read. */
  read(offset: number, length: number, checksum: number): Uint8Array {
    if (this.buffer.length < length) this.buffer = new Uint8Array(2 * length);
    const batch = this.buffer.subarray(0, length);
    try {
      this.descriptor ??= openSync(this.path, "r");
      if (readSync(this.descriptor, batch, 0, length, offset) === length && crc32(batch) === checksum)
        return batch;
    } catch (cause) {
      throw new DamagedDataError(`The scratch file ${this.path} cannot be read.`, { cause });
    }
    throw new DamagedDataError(`The scratch file ${this.path} is damaged.`);
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }
}
