// This file writes and reads blocks. A block is what one task wrote for one shuffle or one cached partition: batches in
// shared pages, in a file, or both.
import { crc32 } from "node:zlib";
import { contentOf } from "../records/columns";
import { stir } from "../records/keys";
import { copyBytes } from "../support/copy-bytes";
import { BatchFile } from "../task/batch-file";
import { PAGE_BYTES, type Extent, type PagePool } from "./page-pool";
import { discard } from "../worker/scratch";

export interface Block {
  /** A row of `INDEX_COLUMNS` for each batch, by target and then in the order of writing. */
  readonly index: Float64Array;
  readonly extents: readonly Extent[];
  readonly file: string | undefined;
  readonly memoryBytes: number;
  readonly diskBytes: number;
  /** Equal for blocks of equal records. */
  readonly fingerprint: number;
  /** Set if its file is one that an earlier run has kept, and that later runs may need too. */
  readonly isKept?: boolean;
}

/** What a later run needs to know of a block, apart from its file. */
export type KeptBlock = Pick<Block, "index" | "diskBytes" | "fingerprint">;

export interface BatchLocation {
  readonly target: number;
  readonly offset: number;
  readonly length: number;
  /** Its rows, by which a join picks the side to hold. */
  readonly weight: number;
  /** Only a batch on disk has one; the others have `IN_MEMORY`. */
  readonly checksum: number;
}

/** The batches of a block that one task reads. */
export interface BlockSlice {
  readonly file: string | undefined;
  readonly batches: readonly BatchLocation[];
}

const IN_MEMORY = -1;
/** A shuffle may have millions of batches, too many to keep an object for each. */
const INDEX_COLUMNS = ["target", "offset", "length", "weight", "checksum"] as const;
const LARGEST_CLAIM_PAGES = 256;

export function sliceOf({ index, file }: Block, target?: number): BlockSlice {
  const width = INDEX_COLUMNS.length;
  let row = 0;
  for (let high = index.length / width; target !== undefined && row < high;) {
    const middle = (row + high) >> 1;
    if (index[middle * width]! < target) row = middle + 1;
    else high = middle;
  }
  const batches: BatchLocation[] = [];
  for (
    let at = row * width;
    at < index.length && (target === undefined || index[at] === target);
    at += width
  ) {
    batches.push({
      target: index[at]!,
      offset: index[at + 1]!,
      length: index[at + 2]!,
      weight: index[at + 3]!,
      checksum: index[at + 4]!,
    });
  }
  return { file, batches };
}

const rowsOfBlocks = new WeakMap<Block, number>();

/** The rows that a block has for one target, or for all. */
export function rowsIn(block: Block, target?: number): number {
  const known = target === undefined ? rowsOfBlocks.get(block) : undefined;
  const rows = known ?? sliceOf(block, target).batches.reduce((sum, { weight }) => sum + weight, 0);
  if (target === undefined) rowsOfBlocks.set(block, rows);
  return rows;
}

/** One block that has each target's batches in the order of `blocks`. Those that have a file must share it. */
export function joinBlocks(blocks: readonly Block[]): Block {
  const batches = blocks.flatMap((block) => sliceOf(block).batches);
  return {
    index: indexOf(batches.sort((a, b) => a.target - b.target)),
    extents: blocks.flatMap(({ extents }) => extents),
    file: blocks.find(({ file }) => file)?.file,
    memoryBytes: blocks.reduce((sum, { memoryBytes }) => sum + memoryBytes, 0),
    diskBytes: blocks.reduce((sum, { diskBytes }) => sum + diskBytes, 0),
    fingerprint: blocks.reduce((all, { fingerprint }) => stir(all, fingerprint), 0),
  };
}

/** Batches in memory are read in place. */
export function* readSlice({ file, batches }: BlockSlice, pool: PagePool): Generator<Uint8Array> {
  const onDisk = file === undefined ? undefined : new BatchFile(file);
  try {
    for (const { offset, length, checksum } of batches) {
      yield checksum === IN_MEMORY ? pool.view(offset, length) : onDisk!.read(offset, length, checksum);
    }
  } finally {
    onDisk?.close();
  }
}

/** Appends a block's batches to a file that outlasts the run. */
export function copyToFile(block: Block, pool: PagePool, file: BatchFile): KeptBlock {
  const slice = sliceOf(block);
  const copies: BatchLocation[] = [];
  for (const batch of readSlice(slice, pool))
    copies.push({ ...slice.batches[copies.length]!, offset: file.append(batch), checksum: crc32(batch) });
  const diskBytes = copies.reduce((bytes, { length }) => bytes + length, 0);
  return { index: indexOf(copies), diskBytes, fingerprint: block.fingerprint };
}

export function keptBlock(kept: KeptBlock, file: string): Block {
  return { ...kept, file, extents: [], memoryBytes: 0, isKept: true };
}

function indexOf(batches: readonly BatchLocation[]): Float64Array {
  return Float64Array.from(batches.flatMap((batch) => INDEX_COLUMNS.map((column) => batch[column])));
}

/** Writes to pages for as long as it gets them, and then to its file. */
export class BlockWriter {
  private readonly batches: BatchLocation[] = [];
  private readonly extents: Extent[] = [];
  private readonly file: BatchFile;
  /** The part of the last extent that is still free, as offsets into the pool. */
  private free = 0;
  private end = 0;
  private diskBytes = 0;
  private fingerprint = 0;

  constructor(
    private readonly pool: PagePool,
    private readonly owner: number,
    path: string,
    private memoryLeft: number,
    sharedFileLength?: BigInt64Array,
  ) {
    this.file = new BatchFile(path, sharedFileLength);
  }

  write(target: number, batch: Uint8Array): void {
    const { length } = batch;
    const { fingerprint, weight } = contentOf(batch);
    this.fingerprint = stir(stir(this.fingerprint, target), fingerprint);
    if (this.free + length <= this.end || this.claimRoom(length)) {
      copyBytes(batch, this.pool.view(this.free, length));
      this.batches.push({ target, offset: this.free, length, weight, checksum: IN_MEMORY });
      this.free += length;
    } else {
      this.batches.push({ target, offset: this.file.append(batch), length, weight, checksum: crc32(batch) });
      this.diskBytes += length;
    }
  }

  close(): Block {
    this.file.close();
    this.trimLastExtent();
    const byTarget = this.batches.sort((a, b) => a.target - b.target);
    return {
      index: indexOf(byTarget),
      extents: this.extents,
      file: this.diskBytes > 0 ? this.file.path : undefined,
      memoryBytes: PAGE_BYTES * this.extents.reduce((pages, extent) => pages + extent.pages, 0),
      diskBytes: this.diskBytes,
      fingerprint: this.fingerprint,
    };
  }

  /** Gives up what it has written, in place of `close`. */
  abandon(): void {
    this.file.close();
    discard(this.file.path);
    for (const extent of this.extents.splice(0)) this.pool.release(extent);
  }

  private claimRoom(length: number): boolean {
    this.trimLastExtent();
    const least = Math.ceil(length / PAGE_BYTES);
    // Claims grow with the block, so that a small one stays small and a large one has few extents.
    const wanted = Math.max(least, Math.min(LARGEST_CLAIM_PAGES, least * 2 ** this.extents.length));
    const most = Math.min(wanted, Math.floor(this.memoryLeft / PAGE_BYTES));
    const extent = most >= least ? this.pool.claim(least, most, this.owner) : undefined;
    this.memoryLeft = extent ? this.memoryLeft - extent.pages * PAGE_BYTES : 0;
    if (!extent) return false;
    this.extents.push(extent);
    this.free = extent.start * PAGE_BYTES;
    this.end = this.free + extent.pages * PAGE_BYTES;
    return true;
  }

  private trimLastExtent(): void {
    const unused = Math.floor((this.end - this.free) / PAGE_BYTES);
    this.end = this.free;
    if (unused === 0) return;
    const { start, pages } = this.extents.pop()!;
    this.extents.push({ start, pages: pages - unused });
    this.pool.release({ start: start + pages - unused, pages: unused });
  }
}
