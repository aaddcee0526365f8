// This file computes a large partition as a row of pieces, which several threads can share. Each thread goes through
// all that one RDD gives, and passes on only the pieces that it is the first to reach. Where a piece ends follows from
// the data alone, so nothing in the output shows which thread computed it.
import type { TextShare } from "../formats/contract";
import { operatorNamed } from "../plan/operators";
import { LazyRecords, type RecordChunk } from "../records/lazy-records";
import type { PieceHost } from "./host";
import { CHUNK_RECORDS, type Feed } from "./stream";
import type { Task } from "./task";
import { WorkClock } from "./work-clock";

/** Each piece writes its own partial results. That costs little if they are this few, or this share of its records. */
const FEW_PARTIALS = { count: 512, share: 1 / 32 };

/** Thrown to end a thread's walk, once no piece can be left for it. */
const NOTHING_LEFT = new Error("No piece is left for this thread.");

/** One thread's way through the pieces of a partition. A unit is a record, or a byte of text. */
export class Pieces implements TextShare {
  /** Whether the piece that the thread has reached is its own. */
  isOwn: boolean;
  private piece = 0;
  private position = 0;
  private end: number;
  private expected: number;
  /** The piece whose records are going to the task's output. */
  private openPiece: number | undefined;
  private isFinished = false;
  private readonly clock = new WorkClock();

  constructor(
    private readonly task: Task,
    private readonly host: PieceHost,
  ) {
    this.isOwn = !host.isAssistant;
    this.openPiece = this.isOwn ? 0 : undefined;
    this.expected = host.cut.size;
    this.end = this.endOfPieceFrom(0);
  }

  /** Lets an operator say how many records it will give, if it knows that before the first. */
  expect(records: number): void {
    this.expected = records;
    this.end = this.endOfPieceFrom(0);
  }

  /** Whether other threads have all of the next records. If so, the operator must leave them out. */
  skips(records: number): boolean {
    this.clock.endRepeatedWork();
    if (this.isOwn) return false;
    this.assertWanted();
    const target = this.position + records;
    for (; this.end < target && this.host.isClaimed(this.piece + 1); this.piece++)
      this.end = this.endOfPieceFrom(this.end);
    if (this.end < target) return false;
    this.position = target;
    return true;
  }

  /** Passes some units, and returns whether they are this thread's. They all belong to the piece of the first. */
  owns(units: number, isRepeated = false): boolean {
    if (!isRepeated) this.clock.endRepeatedWork();
    this.enterPiece();
    this.position += units;
    return this.isOwn;
  }

  addRepeatedWork(milliseconds: number): void {
    this.clock.addRepeatedElsewhere(milliseconds);
  }

  /** Ends the walk of a thread that has nothing more to do. */
  assertWanted(): void {
    if (this.isOwn) return;
    // A spill changes the order of an operator's records, and each thread would write a copy of it.
    const mayDisagree = this.host.isAssistant && this.task.metrics.spilledBytes > 0;
    if (mayDisagree || this.host.isOver) throw NOTHING_LEFT;
  }

  /** The thread's own part of what the cut RDD gives. Each iteration of the result goes through one piece. */
  cut(feed: Feed): Feed {
    const chunks = this.ownChunks(this.host.cut.unit === "bytes" ? feed : this.sliced(feed));
    return {
      *[Symbol.iterator]() {
        for (let chunk; (chunk = chunks.next().value);) yield chunk;
      },
    };
  }

  /** To be called once a piece's output is written. Returns whether another may follow. */
  next(): boolean {
    const { host } = this;
    host.endPiece(this.openPiece);
    // Until this moment the task has had one thread, so the rest can still become one piece.
    if (this.openPiece === 0 && this.hasManyPartials()) this.end = Infinity;
    this.openPiece = undefined;
    if (this.isFinished) return false;

    const mayShare = !host.isAssistant && this.end < Infinity && this.task.metrics.spilledBytes === 0;
    const assistants = host.cut.isEager ? Infinity : this.clock.usefulAssistants(this.position, this.total);
    if (mayShare && assistants > 0) host.askForAssistants(assistants);
    return true;
  }

  /** Whether the output combines records by key, and has found too many keys for each piece to repeat them. */
  private hasManyPartials(): boolean {
    const { program, places, metrics } = this.task;
    const { output } = program;
    if (output.kind !== "shuffle" || operatorNamed(output.reader.op)?.shuffle !== "combined") return false;
    const inPieces = places.filter(({ node }) => this.host.cut.nodes.includes(node!));
    const records = Math.max(...inPieces.map((place) => place.records));
    return metrics.recordsOut > Math.max(FEW_PARTIALS.count, FEW_PARTIALS.share * records);
  }

  /** Gives `undefined` between two pieces. */
  private *ownChunks(feed: Feed): Generator<Iterable<unknown> | undefined, void> {
    try {
      for (const chunk of feed as Iterable<RecordChunk>) {
        this.clock.endRepeatedWork();
        if (!this.isOwn) continue;
        if (this.openPiece !== undefined && this.openPiece !== this.piece) yield undefined;
        this.openPiece = this.piece;
        yield chunk;
        this.clock.startRepeatedWork();
      }
      this.host.noteAllClaimed();
    } catch (error) {
      if (error !== NOTHING_LEFT) throw error;
    }
    this.isFinished = true;
  }

  /** Cuts chunks where pieces end. */
  private *sliced(feed: Feed): Generator<RecordChunk, void> {
    for (const chunk of feed as Iterable<Iterable<unknown>>) {
      for (const records of withLengths(chunk)) {
        for (let at = 0, count; at < records.length; at += count) {
          this.enterPiece();
          count = Math.min(records.length - at, this.end - this.position);
          if (this.owns(count)) yield sliceOf(records, at, at + count);
        }
      }
    }
  }

  /** Goes on to the next piece, if this one is at its end. */
  private enterPiece(): void {
    if (this.position >= this.end) {
      this.end = this.endOfPieceFrom(this.position);
      this.isOwn = false;
      this.assertWanted();
      this.isOwn = this.host.claim(++this.piece);
    }
    this.assertWanted();
  }

  /** Past the expected size pieces grow, which keeps them few. */
  private endOfPieceFrom(start: number): number {
    return start + Math.max(1, Math.ceil(Math.max(this.expected, start) / this.host.cut.pieces));
  }

  /** A guess at all the units. */
  private get total(): number {
    return this.position <= this.expected ? this.expected : 2 * this.position;
  }
}

/** A chunk that makes its records one by one becomes several, which are of any length. */
function* withLengths(chunk: Iterable<unknown>): Generator<RecordChunk, void> {
  if (Array.isArray(chunk) || chunk instanceof LazyRecords) {
    yield chunk as RecordChunk;
    return;
  }
  const records: unknown[] = [];
  for (const record of chunk) if (records.push(record) === CHUNK_RECORDS) yield records.splice(0);
  yield records;
}

function sliceOf(records: RecordChunk, from: number, to: number): RecordChunk {
  if (to - from === records.length) return records;
  if (Array.isArray(records)) return records.slice(from, to);
  return new LazyRecords(records.table, records.start + from, records.start + to, records.recordAt);
}
