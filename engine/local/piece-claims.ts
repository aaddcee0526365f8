// This file keeps, in shared memory, which pieces of a task its threads have claimed. Pieces are claimed in order, so
// one number says it. There are no locks, so a thread can be killed at any point.

const NEXT_PIECE = 0;
const STATE = 1;
const LAST_DISMISSED = 2;
const [OPEN, ALL_CLAIMED, FAILED] = [0, 1, 2];

export class PieceClaims {
  constructor(readonly shared: Int32Array) {}

  /** The first piece is that of the task's own thread. */
  static create(): PieceClaims {
    const claims = new PieceClaims(new Int32Array(new SharedArrayBuffer(12)));
    claims.claim(0);
    return claims;
  }

  get isOpen(): boolean {
    return Atomics.load(this.shared, STATE) === OPEN;
  }

  get hasFailed(): boolean {
    return Atomics.load(this.shared, STATE) === FAILED;
  }

  /** The assistants up to this number are to leave once they are out of their pieces. */
  get lastDismissed(): number {
    return Atomics.load(this.shared, LAST_DISMISSED);
  }

  set lastDismissed(assistant: number) {
    Atomics.store(this.shared, LAST_DISMISSED, assistant);
  }

  /** All the pieces before it must be claimed. */
  claim(piece: number): boolean {
    return Atomics.compareExchange(this.shared, NEXT_PIECE, piece, piece + 1) === piece;
  }

  isClaimed(piece: number): boolean {
    return Atomics.load(this.shared, NEXT_PIECE) > piece;
  }

  noteAllClaimed(): void {
    Atomics.compareExchange(this.shared, STATE, OPEN, ALL_CLAIMED);
  }

  noteFailure(): void {
    Atomics.store(this.shared, STATE, FAILED);
  }
}
