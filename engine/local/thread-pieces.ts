// This file implements `PieceHost` for a worker thread.
import type { PieceHost } from "../task/host";
import type { Cut } from "../task/program";
import type { PieceWork, TaskOutput } from "./messages";
import { PieceClaims } from "./piece-claims";

/** One thread's claims on the pieces of a task, and its output for each. */
export class ThreadPieces implements PieceHost {
  readonly outputs = new Map<number, TaskOutput>();
  readonly isAssistant: boolean;
  /** The piece that the thread is in, if it is its own. */
  ownPiece: number | undefined;
  private readonly claims: PieceClaims;
  private hasAsked = false;

  /** `takeOutput` gives what the task has emitted since it was last called. */
  constructor(
    readonly cut: Cut,
    private readonly work: PieceWork,
    private readonly takeOutput: () => TaskOutput,
    private readonly sendRequest: (assistants: number) => void,
  ) {
    this.claims = new PieceClaims(work.claims);
    this.isAssistant = work.assistant > 0;
    this.ownPiece = this.isAssistant ? undefined : 0;
  }

  /** Unless the task has failed, its own thread goes to the end, so that it counts all the input. */
  get isOver(): boolean {
    const { claims, work } = this;
    return this.isAssistant ? !claims.isOpen || work.assistant <= claims.lastDismissed : claims.hasFailed;
  }

  claim(piece: number): boolean {
    this.ownPiece = this.claims.claim(piece) ? piece : undefined;
    return this.ownPiece !== undefined;
  }

  isClaimed(piece: number): boolean {
    return this.claims.isClaimed(piece);
  }

  noteAllClaimed(): void {
    this.claims.noteAllClaimed();
  }

  endPiece(piece: number | undefined): void {
    const output = this.takeOutput();
    if (piece !== undefined) this.outputs.set(piece, output);
  }

  /** Only the first request counts, since times that are taken among assistants are not those of the work. */
  askForAssistants(count: number): void {
    if (!this.hasAsked) this.sendRequest(count);
    this.hasAsked = true;
  }
}
