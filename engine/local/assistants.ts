// This file lends idle threads to the tasks that are cut into pieces. The scheduler sees one task, with one end.
import type { Codec } from "../records/codec";
import type { Bundle } from "../task/delivery";
import { joinEnds } from "./join-ends";
import type { LocalTask, PieceWork, TaskEnd } from "./messages";
import { PieceClaims } from "./piece-claims";
import type { Workers } from "./scheduler";
import { isStateless } from "./stateless";

interface SharedTask {
  readonly task: LocalTask;
  readonly bundle: Bundle;
  readonly work: PieceWork;
  readonly claims: PieceClaims;
  readonly ends: TaskEnd[];
  /** How many assistants it can use, and how many it has been given. */
  wanted: number;
  assistants: number;
}

/** Stands between the scheduler and its workers. */
export class Assistants implements Workers {
  private readonly tasks = new Map<number, SharedTask>();
  private busyThreads = 0;

  constructor(
    private readonly threads: Workers,
    private readonly codec: Codec,
  ) {}

  get size(): number {
    return this.threads.size;
  }

  get hasFreeWorker(): boolean {
    return this.threads.hasFreeWorker;
  }

  start(task: LocalTask, bundle: Bundle): number {
    if (!task.cut) return this.startThread(task, bundle);
    const claims = PieceClaims.create();
    const fileLength = new BigInt64Array(new SharedArrayBuffer(8));
    const work = { assistant: 0, claims: claims.shared, fileLength };
    const worker = this.startThread({ ...task, work }, bundle);
    this.tasks.set(task.id, { task, bundle, work, claims, ends: [], wanted: 0, assistants: 0 });
    return worker;
  }

  stop(task: number): void {
    this.tasks.get(task)?.claims.noteFailure();
    this.threads.stop(task);
  }

  /** Tasks come first: assistants make way for those that wait, and get only the threads that no task wants. */
  noteWaiting(tasks: number): void {
    if (tasks > 0 && this.busyThreads >= this.size)
      for (const { claims, assistants } of this.tasks.values()) claims.lastDismissed = assistants;
    const needy = (): SharedTask[] => [...this.tasks.values()].filter((each) => lackingAssistants(each) > 0);
    while (this.threads.hasFreeWorker && needy().length > 0) {
      const shared = needy().sort((a, b) => a.assistants - b.assistants)[0]!;
      this.startAssistant(shared);
    }
    this.threads.noteWaiting(needy().reduce((sum, each) => sum + lackingAssistants(each), tasks));
  }

  /** The callbacks are read only now, since that takes time and few tasks get this far. */
  noteWanted(task: number, assistants: number): void {
    const shared = this.tasks.get(task);
    if (!shared || this.size === 1) return;
    if (shared.task.cut!.isForced || isStateless(shared.bundle))
      shared.wanted = Math.min(assistants, this.size - 1);
  }

  /** Takes the end of one thread's work. Returns the end of the task, if that was its last thread. */
  threadEnded(task: number, end: TaskEnd): TaskEnd | undefined {
    this.busyThreads--;
    const shared = this.tasks.get(task);
    if (!shared) return end;
    // The others finish the pieces that they are in, since one of those may have an earlier error.
    if (end.type !== "succeeded") shared.claims.noteFailure();
    if (shared.ends.push(end) <= shared.assistants) return undefined;
    this.tasks.delete(task);
    return joinEnds(shared.ends, shared.task.cut!, this.codec);
  }

  private startThread(task: LocalTask, bundle: Bundle): number {
    const worker = this.threads.start(task, bundle);
    this.busyThreads++;
    return worker;
  }

  private startAssistant(shared: SharedTask): void {
    const { task, bundle, work } = shared;
    try {
      this.startThread({ ...task, work: { ...work, assistant: shared.assistants + 1 } }, bundle);
      shared.assistants++;
    } catch {
      // The system allows no more threads for now, and the task can do without.
      shared.wanted = 0;
    }
  }
}

function lackingAssistants({ claims, wanted, assistants }: SharedTask): number {
  return claims.isOpen ? Math.max(0, wanted - (assistants - claims.lastDismissed)) : 0;
}
