// This file implements `TaskHost` for a worker thread.
import { join } from "node:path";
import { localAndS3FileSystem } from "../formats";
import { DamagedDataError } from "../task/batch-file";
import type { BatchStore, ShuffleInput, TaskHost } from "../task/host";
import type { SourceData } from "../task/program";
import type { TaskOutcome } from "../task/runner";
import { BlockWriter, readSlice, sliceOf, type Block, type BlockSlice } from "./block";
import { partitionKey, type LocalTask, type TaskEnd, type TaskOutput } from "./messages";
import type { PagePool } from "./page-pool";
import { ThreadPieces } from "./thread-pieces";

/** Serves one task on a worker thread, from shared pages and scratch files. */
export class ThreadHost implements TaskHost {
  readonly fileSystem = localAndS3FileSystem;
  readonly pieces: ThreadPieces | undefined;
  private readonly stored = new Map<string, Block>();
  private readonly openWriters = new Set<BlockWriter>();
  private readonly readers: Generator<Uint8Array>[] = [];
  private shuffleWriter: BlockWriter | undefined;
  private shuffleMemory: number | undefined;
  private readonly result: Uint8Array[] = [];
  private damagedFile: string | undefined;
  private files = 0;

  constructor(
    private readonly task: LocalTask,
    private readonly pool: PagePool,
    askForAssistants: (count: number) => void,
  ) {
    this.shuffleMemory = task.shuffleMemory;
    this.pieces =
      task.cut && new ThreadPieces(task.cut, task.work!, () => this.takeOutput(), askForAssistants);
  }

  sourceData(node: number, partition: number): SourceData {
    return this.task.sources.get(partitionKey(node, partition));
  }

  readShuffle(node: number, input: number, partition: number): ShuffleInput {
    const slices = this.task.shuffles.get(partitionKey(node, partition, input))!;
    const weight = slices.flatMap((slice) => slice.batches).reduce((sum, batch) => sum + batch.weight, 0);
    return { weight, batches: this.reader(slices) };
  }

  readStored(node: number, partition: number): Iterable<Uint8Array> {
    const key = partitionKey(node, partition);
    const given = this.task.stored.get(key);
    return given ? this.reader([given]) : this.reader([sliceOf(this.stored.get(key)!)], "own");
  }

  hasStored(node: number, partition: number): boolean {
    const key = partitionKey(node, partition);
    return this.task.stored.has(key) || this.stored.has(key);
  }

  store(node: number, partition: number): BatchStore | undefined {
    const key = partitionKey(node, partition);
    const memory = this.task.toStore.get(key);
    if (memory === undefined) return undefined;
    const writer = this.newWriter(this.spillPath(), memory);
    return {
      write: (batch) => writer.write(0, batch),
      close: () => this.stored.set(key, this.close(writer)),
    };
  }

  emit(target: number, batch: Uint8Array): void {
    if (this.shuffleMemory === undefined) this.result.push(new Uint8Array(batch));
    else this.openShuffleWriter().write(target, batch);
  }

  spillPath(): string {
    return join(this.task.scratch, `${this.task.id}-${this.task.work?.assistant ?? 0}-${this.files++}`);
  }

  /** Closes every file, and says how the task ended. */
  end(outcome: TaskOutcome): TaskEnd {
    for (const reader of this.readers) reader.return(undefined);
    const end = this.describe(outcome);
    // Even a task that succeeds may leave a partition half cached, if it stops early as `take` does.
    for (const writer of this.openWriters) writer.abandon();
    return end;
  }

  private describe(outcome: TaskOutcome): TaskEnd {
    const { pieces, stored, damagedFile } = this;
    if ("failure" in outcome) return { type: "failed", ...outcome, damagedFile, piece: pieces?.ownPiece };
    const output = this.takeOutput();
    return { type: "succeeded", ...outcome, stored, output, pieces: pieces?.outputs ?? new Map() };
  }

  /** What has been emitted since the last call. */
  private takeOutput(): TaskOutput {
    if (this.shuffleMemory === undefined) return this.result.splice(0);
    const block = this.close(this.openShuffleWriter());
    this.shuffleWriter = undefined;
    this.shuffleMemory -= block.memoryBytes;
    return block;
  }

  private openShuffleWriter(): BlockWriter {
    const { scratch, id, work } = this.task;
    return (this.shuffleWriter ??= this.newWriter(
      join(scratch, `${id}-output`),
      this.shuffleMemory!,
      work?.fileLength,
    ));
  }

  private newWriter(path: string, memory: number, sharedFileLength?: BigInt64Array): BlockWriter {
    const writer = new BlockWriter(this.pool, this.task.id, path, memory, sharedFileLength);
    this.openWriters.add(writer);
    return writer;
  }

  private close(writer: BlockWriter): Block {
    this.openWriters.delete(writer);
    return writer.close();
  }

  private reader(slices: readonly BlockSlice[], source: "given" | "own" = "given"): Generator<Uint8Array> {
    const reader = this.read(slices, source);
    this.readers.push(reader);
    return reader;
  }

  private *read(slices: readonly BlockSlice[], source: "given" | "own"): Generator<Uint8Array> {
    for (const slice of slices) {
      try {
        yield* readSlice(slice, this.pool);
      } catch (error) {
        if (error instanceof DamagedDataError && source === "given") this.damagedFile = slice.file;
        throw error;
      }
    }
  }
}
