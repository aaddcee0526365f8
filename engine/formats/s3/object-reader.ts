// This file reads one version of an object. It fetches the ranges that the reader expects ahead of it, in parallel.
import { copyBytes } from "../../support/copy-bytes";
import { succeeds } from "../../support/errors";
import type { ByteRange, FileStatus, ReadableFile } from "../contract";
import { KB, MB } from "../limits";
import { startRequest, type Pending } from "./requests";

const MAX_PIECE_BYTES = 8 * MB;
const READ_AHEAD = { pieces: 16, bytes: 24 * MB };
/** Fetching this much that nobody needs takes less time than another request. */
const MAX_GAP_BYTES = 128 * KB;
const MIN_UNEXPECTED_BYTES = 256 * KB;
/** Readers go back a little, to a header or to the start of a line. */
const KEPT_BEHIND = { pieces: 3, bytes: 12 * MB };
const MIN_BUFFER_BYTES = 16 * KB;

interface Piece {
  readonly start: number;
  end: number;
  fetch?: Fetch;
}

interface Fetch {
  readonly target: Uint8Array;
  readonly filled: Pending<number>;
}

/** Buffers are shared with the thread that fills them, and used again: collecting them costs more than the reading. */
const spareFetches: Fetch[] = [];

export class ObjectReader implements ReadableFile {
  /** What the reader has not come to yet, in its order. The first few are being fetched. */
  private ahead: Piece[] = [];
  /** What it has read from, the latest first. */
  private behind: Piece[] = [];

  constructor(private readonly file: FileStatus) {}

  expect(ranges: readonly ByteRange[]): void {
    const known = [...this.behind, ...this.ahead];
    const planned: Piece[] = [];
    for (const range of ranges) {
      const end = Math.min(range.end, this.file.size);
      for (let start = Math.max(range.start, 0); start < end;)
        start = (known.find((piece) => holds(piece, start)) ?? plan(planned, start, end)).end;
    }
    this.ahead = [...planned, ...this.ahead];
    this.fetchAhead();
  }

  /** It reads short if the object has been replaced or removed. */
  read(target: Uint8Array, position: number): number {
    const end = Math.min(position + target.length, this.file.size);
    let reached = position;
    while (reached < end) {
      const bytes = this.view(reached, end);
      if (bytes.length === 0) break;
      copyBytes(bytes, target, reached - position);
      reached += bytes.length;
    }
    return reached - position;
  }

  view(start: number, end: number): Uint8Array {
    const piece = this.advanceTo(start, end);
    const { target, filled } = this.fetch(piece);
    return target.subarray(start - piece.start, Math.min(end - piece.start, filled()));
  }

  close(): void {
    [...this.behind.splice(0), ...this.ahead.splice(0)].forEach(recycle);
  }

  private advanceTo(position: number, end: number): Piece {
    let piece = this.behind.find((kept) => holds(kept, position));
    if (piece) return piece;
    const index = this.ahead.findIndex((planned) => holds(planned, position));
    piece = index >= 0 ? this.ahead.splice(index, 1)[0]! : this.unexpected(position, end);
    this.behind.unshift(piece);
    this.behind.splice(countWithin(this.behind, KEPT_BEHIND)).forEach(recycle);
    this.fetch(piece);
    this.fetchAhead();
    return piece;
  }

  /** A reader that goes on from its last piece gets twice as much each time. */
  private unexpected(start: number, end: number): Piece {
    const previous = this.behind.find((kept) => kept.end === start);
    const length = Math.max(end - start, MIN_UNEXPECTED_BYTES, previous ? 2 * lengthOf(previous) : 0);
    return { start, end: Math.min(start + Math.min(length, MAX_PIECE_BYTES), this.file.size) };
  }

  private fetchAhead(): void {
    for (const piece of this.ahead.slice(0, countWithin(this.ahead, READ_AHEAD))) this.fetch(piece);
  }

  private fetch(piece: Piece): Fetch {
    if (piece.fetch) return piece.fetch;
    const { path, version } = this.file;
    const target = newTarget(lengthOf(piece));
    return (piece.fetch = { target, filled: startRequest("readRange", path, version!, piece.start, target) });
  }
}

/**
 * Plans the start of a range: as more of the last piece if that ends just before it, or else as a new one. Pieces end
 * at round offsets, since a store such as MinIO reads and checks whole blocks.
 */
function plan(pieces: Piece[], start: number, end: number): Piece {
  const lastRoundOffset = start - (start % MAX_PIECE_BYTES);
  const last = pieces.at(-1);
  const isJustAfter = last && start >= last.end && start - last.end <= MAX_GAP_BYTES;
  const canGrow = isJustAfter && last.start >= lastRoundOffset;
  const piece = canGrow ? last : { start, end };
  piece.end = Math.min(end, lastRoundOffset + MAX_PIECE_BYTES);
  if (!canGrow) pieces.push(piece);
  return piece;
}

/** How many of the first pieces stay within both limits. */
function countWithin(pieces: readonly Piece[], most: { pieces: number; bytes: number }): number {
  let bytes = 0;
  const firstOver = pieces.findIndex(
    (piece, at) => at === most.pieces || (bytes += lengthOf(piece)) > most.bytes,
  );
  return firstOver < 0 ? pieces.length : firstOver;
}

function newTarget(length: number): Uint8Array {
  const size = bufferSizeFor(length);
  const index = spareFetches.findIndex(({ target }) => target.buffer.byteLength === size);
  const [spare] = index < 0 ? [] : spareFetches.splice(index, 1);
  // A file that was closed early may still be writing to it.
  if (spare) succeeds(spare.filled);
  return new Uint8Array(spare?.target.buffer ?? new SharedArrayBuffer(size), 0, length);
}

function bufferSizeFor(length: number): number {
  return 2 ** Math.ceil(Math.log2(Math.max(length, MIN_BUFFER_BYTES)));
}

function recycle({ fetch }: Piece): void {
  if (fetch) spareFetches.push(fetch);
}

function holds({ start, end }: Piece, position: number): boolean {
  return start <= position && position < end;
}

function lengthOf({ start, end }: Piece): number {
  return end - start;
}
