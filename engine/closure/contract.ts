// This file holds all that the rest of the engine knows about closures.
import type { Site } from "../plan/graph";
import type { ClassTable } from "../records/classes";
import type { SourceFunction } from "../usage/source-function";
import type { Census, Copies } from "./census";

/** The engine's own exports by name. They travel by identity, wherever the engine is installed. */
export type Library = Readonly<Record<string, unknown>>;

/** The method by which one of the engine's objects says how it travels. */
export const TRAVEL = Symbol.for("stagelight.travel");

export interface Travelling {
  /** `undefined` means that it travels like any other object. */
  [TRAVEL](): Handle | Refusal | undefined;
}

/** Travels as a reference that the worker revives. Its `payload` is captured along with it. */
export interface Handle {
  readonly kind: "broadcast" | "accumulator" | "perWorker";
  readonly id: number;
  readonly payload?: unknown;
}

export interface Refusal {
  /** What the object is, as in "`b` is an RDD". */
  readonly is: string;
  readonly wayOut: string;
}

/** A deep copy of a value, functions and all, as it was when captured. */
export interface Snapshot {
  /** The same for two captures of a value that has not changed in between. It is known at once. */
  readonly digest: string;
  /** The objects in it that travel as handles. The list is complete once it has been shipped. */
  readonly handles: readonly Travelling[];
  /** The files of the npm packages that a worker loads for it. The list is complete once it has been shipped. */
  readonly modules: readonly string[];
  /** If the value is an array of arguments: each that is a function whose source travels. */
  readonly functions: readonly (SourceFunction | undefined)[];
  /** The driver's objects that it has copies of. The list is complete once it has been shipped. */
  readonly objects: Census;
  /** Keeps alive what the driver knows about its memos. */
  readonly memos: ReadonlySet<object>;
  /** False if none of its code compares two values that could be objects. */
  readonly mayCompare: boolean;
  /** Finishes what cannot be done synchronously. Every call gives the same result. */
  ship(): Promise<Shipped>;
}

/** A snapshot as bytes that any process can rebuild. Equal snapshots have one `digest` and share their bytes. */
export interface Shipped {
  readonly digest: string;
  readonly bytes: Uint8Array;
}

/** The driver's side; a context has one. */
export interface Capturer {
  /** Throws a `StagelightError` if something cannot travel or a write would be lost. */
  capture(value: unknown): Snapshot;
  /** Numbers a class when it is first captured, or first asked for. */
  readonly classes: ClassTable;
  /** A snapshot of each class numbered so far, indexed by its number. The list only grows. */
  readonly classSnapshots: readonly Snapshot[];
}

/** A worker's side. */
export interface Rebuilder {
  /** Defines the classes that follow those already defined. It comes before any `rebuild` that needs them. */
  defineClasses(classes: readonly Shipped[]): Promise<void>;
  /** Gives a fresh copy each time, with freshly compiled functions. */
  rebuild(shipped: Shipped): Promise<Rebuilt>;
  /** Says which values the coming task uses, and gives the built-in objects what the program had added for them. */
  beginTask(used: readonly Rebuilt[], traits?: TaskTraits): void;
  readonly classes: ClassTable;
}

/** What a task does with its callbacks that their code does not show. */
export interface TaskTraits {
  /** The function whose result it ignores, if it is a `foreach`. */
  readonly visitor?: unknown;
  /** What the callbacks of each value may meet copies of. */
  readonly copies?: ReadonlyMap<Rebuilt, Copies>;
}

/** What a task has computed for one of the driver's memos. */
export interface MemoEntries {
  readonly memo: number;
  readonly name: string;
  /** For each entry: two words for its key, one for its value, and one for all else that the value may follow from. */
  readonly words: Int32Array;
  /** The first entries' keys, for messages. */
  readonly keys: string[];
}

export const ENTRY_WORDS = 4;

/** The most entries of one memo that are compared. Their table takes 256 MB. */
export const MAX_MEMO_ENTRIES = 12_000_000;

/** The last word of an entry that may depend on more of its record than the key. */
export const IN_DOUBT = 2;

/** That of an entry from code which the engine cannot read, such as a package's. All other last words are odd. */
export const FROM_UNREAD_CODE = 4;

export type ReviveHandle = (handle: Handle) => unknown;

/** Where a file that the driver named lies on a worker's machine. */
export type LocateFile = (file: string) => string;

export interface Rebuilt {
  readonly value: unknown;
  /** Called before each task. Gives the user's classes the state that they had at the capture. */
  activate(): void;
  /** Called after each task. Throws a `PermanentError` if another snapshot gave the classes another state. */
  assertAgreed(): void;
  /** Called before each stage. True if tasks have filled a memo in it, so that it must be rebuilt. */
  discardIfFilled(): boolean;
  /** Whether a memo in it may hold values that depend on which record came first. */
  readonly dependsOnOrder: boolean;
  /** The entries that its memos have got since the last call. */
  takeMemoEntries(): MemoEntries[];
  /** False if the value is so large that `assertUnchanged` had better wait for some more tasks. */
  readonly isCheckDue: boolean;
  /** Throws a `PermanentError` if any task so far has changed what was captured. */
  assertUnchanged(): void;
}

/** The user's line that called into the engine. Capturing it is cheap; mapping it waits until it is read. */
export type LazySite = () => Site | undefined;
