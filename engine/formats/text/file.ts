// This file gives the readers a file as blocks of whole lines, and deals with their malformed records.
import { copyBytes } from "../../support/copy-bytes";
import { PermanentError } from "../../support/errors";
import type { ReadMetrics, Split, TextShare } from "../contract";
import { assertNotCompressed, compressionOfName, decompress, type unpack } from "../decompress";
import type { InputFile } from "../input";
import { KB, MAX_RECORD_SIZE, tooLong } from "../limits";
import type { ReadOptions } from "../options";
import { decodedBlock, lazyBlock, type TextBlock } from "./block";
import { declaredEncoding, Encoding } from "./encoding";

export type { TextBlock };

/** Small enough for the text to stay in the processor's cache and in the young generation of the heap. */
const BLOCK_SIZE = 64 * KB;

/** A stretch of a file's content, in bytes after unpacking. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

export const WHOLE_FILE: Range = { start: 0, end: Infinity };

/** A record that cannot be read. */
export interface MalformedRecord {
  readonly line: number;
  readonly text: string;
  readonly problem: string;
  readonly cause?: unknown;
}

interface LineBytes {
  readonly bytes: Buffer;
  readonly offset: number;
}

/** A file as text: unpacked, decoded, and cut at line ends. */
export class TextFile {
  readonly path: string;
  readonly size: number;
  readonly encoding: Encoding;
  /** If this is set, it is told of each malformed record, which is then neither an error nor counted. */
  onMalformed: ((record: MalformedRecord) => void) | undefined;
  /** Takes the place of `unpack` where the file is read, and not only looked at. */
  unpacker: typeof unpack | undefined;
  /** If this is set, `read` leaves out the blocks of other threads. */
  share: TextShare | undefined;
  /** How far `lineAt` has counted: `line` is the number of the first line of `group`. */
  private counted: { groups: Generator<LineBytes>; group: LineBytes; line: number } | undefined;

  constructor(
    private readonly input: InputFile,
    private readonly options: ReadOptions,
    private readonly tally: ReadMetrics,
    readonly isPacked = compressionOfName(input.path) !== undefined,
  ) {
    this.path = input.path;
    this.size = input.size;
    this.encoding = new Encoding(options.encoding);
  }

  /** The lines that start within a split. A packed file is always one split. */
  linesOf({ start, end }: Split): Range {
    if (this.isPacked) return WHOLE_FILE;
    return { start: this.lineStartFrom(start), end: this.lineStartFrom(end) };
  }

  /** The first offset at or after `position` where a line starts, in a file that is not packed. */
  lineStartFrom(position: number): number {
    const { width } = this.encoding;
    if (position <= 0) return 0;
    if (position > this.input.size - width) return this.input.size;
    const start = (Math.ceil(position / width) - 1) * width;
    for (const { bytes } of this.lineBytes({ start, end: Infinity })) {
      for (const end of this.encoding.lineEnds(bytes)) return start + end;
    }
    return this.input.size;
  }

  /**
   * The text of a range that is the reader's own, and so counts as read. Use each block before asking for the next.
   * `bearsOnLater` picks the blocks that the reader must see even if they are another thread's.
   */
  *read(range: Range, bearsOnLater?: (block: TextBlock) => boolean): Generator<TextBlock> {
    const { share } = this;
    for (const block of this.blocks(range, lazyBlock, this.tally)) {
      const isRepeated = share !== undefined && bearsOnLater?.(block) === true;
      const isOwn = share?.owns((block.utf8 ?? block.text).length, isRepeated) ?? true;
      if (isOwn || isRepeated) yield block;
    }
  }

  /** The text of a range that the reader only looks at, such as the header. */
  peek(range: Range): Generator<TextBlock> {
    return this.blocks(range, decodedBlock);
  }

  /** The same, line by line and without the ends. It is slower, but tells where each line starts. */
  *peekLines(range: Range): Generator<{ text: string; offset: number }> {
    for (const { bytes, offset } of this.lineBytes(range)) {
      let start = 0;
      for (const end of this.encoding.lineEnds(bytes)) {
        const { text } = lazyBlock(bytes.subarray(start, end), offset + start, this.encoding);
        yield { text: text.replace(/\r?\n$|\r$/, ""), offset: offset + start };
        start = end;
      }
    }
  }

  /** The start of the text, to tell what kind of file this is. It may end within a character. */
  head(): string {
    const pieces = Array.from(this.pieces({ start: 0, end: BLOCK_SIZE }), (piece) => Buffer.from(piece));
    return new TextDecoder(this.encoding.name).decode(Buffer.concat(pieces));
  }

  /** All of the text in pieces that end anywhere, for a format whose lines may be of any length. */
  *stream(): Generator<string> {
    const decoder = new TextDecoder(this.encoding.name, { fatal: true });
    try {
      for (const piece of this.pieces(WHOLE_FILE, this.tally)) yield decoder.decode(piece, { stream: true });
      yield decoder.decode();
    } catch (error) {
      if (error instanceof PermanentError) throw error;
      for (const { isValid, offset } of this.peek(WHOLE_FILE)) {
        if (!isValid) throw this.error(this.lineAt(offset), this.encodingProblem);
      }
      throw error;
    }
  }

  /** Fails on a malformed record, or counts it as skipped. Describing one is slow, so it is done only if needed. */
  reject(describe: () => MalformedRecord): void {
    if (this.share?.isOwn === false) return;
    if (this.onMalformed) return this.onMalformed(describe());
    if ((this.options.onMalformed ?? "fail") !== "fail") return void this.tally.skippedRecords++;
    const { line, problem, cause } = describe();
    throw this.error(line, problem, cause === undefined ? undefined : { cause });
  }

  /** Rejects a line that is not in the file's encoding. */
  rejectInvalid({ text, offset }: TextBlock): void {
    this.reject(() => ({ line: this.lineAt(offset), text: text.trimEnd(), problem: this.encodingProblem }));
  }

  error(line: number, problem: string, options?: ErrorOptions): PermanentError {
    return new PermanentError(`${this.path}, line ${line}: ${problem}`, options);
  }

  get encodingProblem(): string {
    const advice = 'Name its encoding, as in { encoding: "windows-1252" } or { encoding: "utf-16le" }.';
    return `the text is not valid ${this.encoding.name.toUpperCase()}. ${advice}`;
  }

  /** The number of the line that starts at `offset`. It reads on from the last offset that was asked for. */
  lineAt(offset: number): number {
    if (!this.counted || offset < this.counted.group.offset) {
      this.counted = {
        groups: this.lineBytes(WHOLE_FILE),
        group: { bytes: Buffer.alloc(0), offset: 0 },
        line: 1,
      };
    }
    const { counted } = this;
    while (counted.group.offset < offset) {
      if (counted.group.bytes.length === 0) {
        const next = counted.groups.next();
        if (next.done) break;
        counted.group = next.value;
      }
      const { bytes, offset: start } = counted.group;
      const passed = bytes.subarray(0, offset - start);
      counted.line += this.encoding.countLines(passed);
      counted.group = { bytes: bytes.subarray(passed.length), offset: start + passed.length };
    }
    return counted.line;
  }

  /** The offset after the first `count` lines. */
  offsetAfterLines(count: number): number {
    if (count === 0) return 0;
    let lines = 0;
    let reached = 0;
    for (const { bytes, offset } of this.lineBytes(WHOLE_FILE)) {
      for (const end of this.encoding.lineEnds(bytes)) {
        reached = offset + end;
        if (++lines === count) return reached;
      }
    }
    return reached;
  }

  /** Unlike `lineAt`, this reads nothing past `offset`, so it can name a line that is too long to read. */
  private lineContaining(offset: number): number {
    let line = 0;
    for (const { bytes } of this.lineBytes({ start: 0, end: offset + this.encoding.width }))
      line += this.encoding.countLines(bytes);
    return line;
  }

  /** Read in another encoding than its mark says, every line could be garbled and yet valid. */
  private assertMarkAgrees(firstBytes: Uint8Array): void {
    const declared = declaredEncoding(firstBytes);
    if (declared === undefined || declared === this.encoding.name) return;
    throw this.error(
      1,
      `its byte-order mark says that the text is ${declared.toUpperCase()}, not ${this.encoding.name.toUpperCase()}. ` +
        `Read it with { encoding: "${declared}" }.`,
    );
  }

  private *blocks(range: Range, blockOf: typeof lazyBlock, tally?: ReadMetrics): Generator<TextBlock> {
    for (const { bytes, offset } of this.lineBytes(range, tally)) {
      const block = blockOf(bytes, offset, this.encoding);
      if (block.isValid) {
        yield block;
        continue;
      }
      let start = 0;
      for (const end of this.encoding.lineEnds(bytes)) {
        yield blockOf(bytes.subarray(start, end), offset + start, this.encoding);
        start = end;
      }
    }
  }

  /** The bytes of a range, regrouped into whole lines. Each group is good only until the next is asked for. */
  private *lineBytes(range: Range, tally?: ReadMetrics): Generator<LineBytes> {
    const { width } = this.encoding;
    let buffer = Buffer.alloc(0);
    let filled = 0;
    let offset = range.start;
    for (const piece of this.pieces(range, tally)) {
      if (filled + piece.length > buffer.length) buffer = grown(buffer, filled, 2 * (filled + piece.length));
      // Of the bytes that were left over, only the last unit can be a line end.
      const searchFrom = Math.max(0, filled - (filled % width) - width);
      copyBytes(piece, buffer, filled);
      filled += piece.length;

      const found = this.encoding.lastLineEnd(buffer.subarray(searchFrom, filled));
      if (found > 0) {
        const end = searchFrom + found;
        yield { bytes: buffer.subarray(0, end), offset };
        buffer.copyWithin(0, end, filled);
        filled -= end;
        offset += end;
      } else if (filled > MAX_RECORD_SIZE) {
        throw this.error(this.lineContaining(offset), `${tooLong("the line", MAX_RECORD_SIZE)}.`);
      }
    }
    if (filled > 0) yield { bytes: buffer.subarray(0, filled), offset };
  }

  /** The content in pieces that end anywhere. Each is good only until the next is asked for. */
  private *pieces({ start, end }: Range, tally?: ReadMetrics): Generator<Uint8Array> {
    if (start >= end) return;
    if (this.isPacked) {
      let offset = 0;
      const compression = compressionOfName(this.path) ?? "gzip";
      for (const bytes of decompress(
        this.input,
        compression,
        (count) => tally && (tally.bytesRead += count),
        tally && this.unpacker,
      )) {
        if (offset === 0) this.assertMarkAgrees(bytes);
        for (let at = Math.max(0, start - offset); at < bytes.length; at += BLOCK_SIZE) {
          if (offset + at >= end) return;
          yield bytes.subarray(at, Math.min(at + BLOCK_SIZE, end - offset));
        }
        offset += bytes.length;
        if (offset >= end) return;
      }
      return;
    }
    const stop = Math.min(end, this.input.size);
    // A range without an end is mostly left after a line or two.
    if (end < Infinity) this.input.expect([{ start, end }]);
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(BLOCK_SIZE, stop - start)));
    for (let position = start; position < stop; position += BLOCK_SIZE) {
      const piece = this.input.fillOrView(buffer.subarray(0, stop - position), position);
      if (position === 0) {
        assertNotCompressed(this.path, piece);
        this.assertMarkAgrees(piece);
      }
      if (tally) tally.bytesRead += piece.length;
      yield piece;
    }
  }
}

function grown(buffer: Buffer, filled: number, size: number): Buffer<ArrayBuffer> {
  const larger = Buffer.allocUnsafe(size);
  buffer.copy(larger, 0, 0, filled);
  return larger;
}
