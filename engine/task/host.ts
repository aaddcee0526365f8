// This file declares what a back end must provide to a running task.
import type { FileSystem } from "../formats/contract";
import type { Cut, SourceData } from "./program";

/** What a task needs from whoever schedules it. A batch that is passed either way is valid only until the next. */
export interface TaskHost {
  readonly fileSystem: FileSystem;
  /** Set if the partition is to be computed in pieces. */
  readonly pieces?: PieceHost;
  sourceData(node: number, partition: number): SourceData;
  /** What the map tasks wrote for one partition of `node`, in the order of the map partitions. */
  readShuffle(node: number, input: number, partition: number): ShuffleInput;
  /** Whether a partition needs no computing. */
  hasStored(node: number, partition: number): boolean;
  readStored(node: number, partition: number): Iterable<Uint8Array>;
  /** Where to keep a partition, if it is to be kept. Once it is closed, `readStored` gives it. */
  store(node: number, partition: number): BatchStore | undefined;
  /** The task's output. `target` is the partition of the shuffle's reader, or 0 for an action's result. */
  emit(target: number, batch: Uint8Array): void;
  /** A new path in a private folder, for a file that the task will remove again. */
  spillPath(): string;
}

/** Shares the pieces of one task among its own thread, which has the first, and any assistants. */
export interface PieceHost {
  readonly cut: Cut;
  readonly isAssistant: boolean;
  /** Whether this thread should stop once it is out of its own piece. */
  readonly isOver: boolean;
  /** Returns whether this thread was the first to ask. */
  claim(piece: number): boolean;
  isClaimed(piece: number): boolean;
  noteAllClaimed(): void;
  /** Says which piece all that was emitted since the last call belongs to. Without one, that is dropped. */
  endPiece(piece: number | undefined): void;
  askForAssistants(count: number): void;
}

export interface ShuffleInput {
  /** How many rows the batches have. */
  readonly weight: number;
  readonly batches: Iterable<Uint8Array>;
}

export interface BatchStore {
  write(batch: Uint8Array): void;
  close(): void;
}
