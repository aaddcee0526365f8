// This file times a task that is cut into pieces, to tell whether more threads would speed it up. That decides only
// who computes a piece, and never what it holds.

/** Times are compared over stretches of at least this long. */
const MEASURED_MS = 150;
/** About what a thread takes to start and warm up. */
const START_MS = 100;
/** The work that is left must be this many times what an assistant would repeat. */
const WORTH_SHARING = 2;

/** Tells the time of work that threads could share from that of work which each would repeat. */
export class WorkClock {
  private readonly start = performance.now();
  /** The time before the first record. */
  private setUpMs: number | undefined;
  private latestRatio = 0;
  private repeatingSince: number | undefined;
  private measured = { since: 0, cpuMs: 0, position: 0, repeatedMs: 0, elsewhereMs: 0 };

  startRepeatedWork(): void {
    this.repeatingSince = performance.now();
  }

  endRepeatedWork(): void {
    if (this.setUpMs === undefined) {
      this.measured = { ...this.measured, since: performance.now(), cpuMs: cpuMs() };
      this.setUpMs = this.measured.since - this.start;
    }
    if (this.repeatingSince !== undefined)
      this.measured.repeatedMs += performance.now() - this.repeatingSince;
    this.repeatingSince = undefined;
  }

  addRepeatedElsewhere(milliseconds: number): void {
    this.measured.elsewhereMs += milliseconds;
  }

  /** As many as leave each thread a share of at least half the work that it repeats. */
  usefulAssistants(position: number, total: number): number {
    const { measured, setUpMs = 0 } = this;
    const now = performance.now();
    if (now - measured.since < MEASURED_MS) return 0;
    this.measured = { since: now, cpuMs: cpuMs(), position, repeatedMs: 0, elsewhereMs: 0 };
    const units = position - measured.position;
    // On a busy machine, time passes without any work.
    const busyMs = Math.min(now - measured.since, this.measured.cpuMs - measured.cpuMs);
    const sharedMs = ((busyMs - measured.repeatedMs) * (total - position)) / units;
    const walkingMs = ((measured.repeatedMs + measured.elsewhereMs) * total) / units;
    // Setting up counts twice, since it takes memory as well.
    const ratio = sharedMs / (2 * (START_MS + setUpMs) + walkingMs);
    // One slow stretch proves nothing, since new code runs slowly at first.
    const lasting = Math.min(ratio, this.latestRatio);
    this.latestRatio = ratio;
    return lasting >= WORTH_SHARING ? Math.floor(2 * lasting) - 1 : 0;
  }
}

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}
