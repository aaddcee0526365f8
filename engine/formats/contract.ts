// This file declares what the rest of the engine knows about files.
import type { SchemaElement } from "hyparquet";
import type { PassedOverLine } from "../plan/events";

/** All that formats see of files, on this machine or on a cluster. Paths use `/`. */
export interface FileSystem {
  /** The absolute form of a path that the user gave. */
  resolve(path: string): string;
  /** Whether the engine's own S3 client serves a path, and with it the commit that works without renames. */
  isOnS3?(path: string): boolean;
  /** Where a path leads, on a file system that has links. One that leads nowhere is returned as it is. */
  followLinks?(path: string): string;
  stat(path: string): FileStatus | undefined;
  list(folder: string): FileStatus[];
  /** Says that these folders, which share a parent, are listed next. A slow store can list them side by side. */
  expectListing?(folders: readonly string[]): void;
  open(path: string, listed?: FileStatus): ReadableFile;
  /** Fails if the file exists. */
  create(path: string): WritableFile;
  makeFolder(path: string): void;
  /** It need not be atomic: on an object store, a failure can leave some files moved and some not. */
  rename(from: string, to: string): void;
  /** Removes a file or a whole folder, if it exists. */
  remove(path: string): void;
  /** Waits until a file, or a folder's list of names, is on the disk. */
  sync(path: string): void;
  /** Gives `to` the owner, group and mode of `from`, as far as the user is allowed to. */
  copyPermissions(from: string, to: string): void;
  /** The hosts that hold a range of a file. */
  locations(path: string, start: number, end: number): string[];
}

export interface FileStatus {
  readonly path: string;
  readonly isFolder: boolean;
  readonly size: number;
  readonly modified: number;
  /** On a store that can pin reads to a version. The file then reads short once it has another. */
  readonly version?: string;
}

export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

export interface ReadableFile {
  /** For a store that holds what it has fetched: the first bytes of a range, which are good until the next read. */
  view?(start: number, end: number): Uint8Array;
  /** Says that these ranges are read next, in this order. A slow store can fetch them ahead. */
  expect?(ranges: readonly ByteRange[]): void;
  /** Fills `target` from `position`, and returns how many bytes it read: fewer only at the end. */
  read(target: Uint8Array, position: number): number;
  close(): void;
}

export interface WritableFile {
  /** Keeps no reference to `bytes`, which the caller may use again. */
  write(bytes: Uint8Array): void;
  close(): void;
}

/** A range of a file, as the file was when the driver listed it. Plain JSON. */
export interface Split {
  readonly file: FileStatus;
  /** The path or glob that led to the file. */
  readonly inputPath: string;
  readonly start: number;
  readonly end: number;
  /** What folders such as `year=2024` add to each record. */
  readonly folderFields?: FolderFields;
  /** The columns of all the files together, if the files differ. */
  readonly tableColumns?: readonly TableColumn[];
}

export interface TableColumn {
  readonly name: string;
  /** The type that holds the values of every file, if they differ in that too. */
  readonly type?: "number" | "bigint";
  /** The fields that its structs have in any of the files, if they differ in those. */
  readonly shape?: Shape;
}

/** The name of a simple type, a struct, or a list. A map is a list with the type of its keys. */
export type Shape =
  | string
  | { readonly fields: readonly (readonly [name: string, Shape])[] }
  | { readonly key?: string; readonly item: Shape };

export type FolderFields = Readonly<Record<string, string | number | null>>;

/** What a reader notes as it goes, for the run's report. */
export interface ReadMetrics {
  bytesRead: number;
  skippedRecords: number;
  /** The reader makes the list when it passes over its first line. */
  passedOverLines?: PassedOverLine[];
}

/** One thread's share of a text that several threads go through. */
export interface TextShare {
  /** Whether the latest block is this thread's. If not, its records are dropped. */
  readonly isOwn: boolean;
  /** Goes on to the next block. `isRepeated` says that every thread has to parse it. */
  owns(bytes: number, isRepeated: boolean): boolean;
  /** Tells of work on another thread, which each one that took a share would repeat. */
  addRepeatedWork(milliseconds: number): void;
}

/** Writes one part of a saved RDD. */
export interface PartWriter {
  /** The bytes of the records that are not yet in the file. */
  readonly heldBytes: number;
  /** Writes the records that are held. */
  flush(): void;
  /** Keeps no reference to `record`, which the caller may change afterwards. */
  write(record: unknown): void;
  finish(): WrittenPart;
  /** Closes the file after a failure. */
  abandon(): void;
}

/** What a task tells the driver about the part that it wrote. */
export interface WrittenPart {
  readonly path: string;
  /** In bytes. */
  readonly size: number;
  /** Its folder within a partitioned table, such as `year=2024/month=3`. */
  readonly folder?: string;
  /** On S3, the open upload that the driver completes, with the ETags of its pieces. */
  readonly upload?: { readonly id: string; readonly tags: readonly string[] };
  /** A CSV part's column names, as its header spells them. */
  readonly header?: readonly string[];
  /** How many CSV cells got an apostrophe, so that no spreadsheet runs them. */
  readonly escapedCells?: number;
  /** The names in CSV's `columns` that no record of the part has. It is left out if there was no record. */
  readonly absentColumns?: readonly string[];
  /** A Parquet part's schema, and the fields that its records had. */
  readonly parquet?: { readonly schema: readonly SchemaElement[]; readonly usedFields: readonly string[] };
}

/** What a save does with a folder that exists. With `"create"`, it refuses it. */
export type SaveMode = "create" | "overwrite" | "overwrite partitions" | "append";

/** One save's way to make its parts appear, all of them or none. It runs on the driver. */
export interface CommitProtocol {
  /** The folder below which tasks write their parts. Files there that `commit` is not given are of failed attempts. */
  readonly staging: string;
  /** Publishes the parts, which come in the order of their tasks. A failure loses no output. */
  commit(parts: readonly WrittenPart[], format: FormatSteps): Promise<void>;
  /** Discards the work of a save that has not begun to publish. It never throws. */
  abort(): void;
}

/** The steps of a commit that depend on the format. */
export interface FormatSteps {
  /** Gives all the parts the same columns. A part that needs it is written again under a new path, with `fs`. */
  align(fs: FileSystem, parts: readonly WrittenPart[]): Promise<WrittenPart[]>;
  /** Refuses aligned parts that do not fit what other saves have added since. It comes right before publishing. */
  assertFits(parts: readonly WrittenPart[]): void;
}
