// This file is the engine's side of a peek: it waits for the program to make one RDD, stops the program there, and
// publishes that RDD's first records.
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Snapshot } from "../../closure/contract";
import { PEEK_ACTION, PEEK_HOST, PEEK_VARIABLE, type PeekHost } from "../../plan/peek";
import { publish } from "../../process/publish";
import { StagelightError } from "../../support/errors";
import { takeTable } from "../actions/show";
import { Job } from "../job/job";
import { lineageOf, type RddNode } from "../lineage/node";
import { stagesOf } from "../job/trace";
import { LeftOutActions, type SkippedSave } from "./left-out";

export class Peek {
  private readonly leftOut: LeftOutActions;
  private evaluations = 0;
  private isReached = false;
  /** The RDDs that the program's own actions have used, and so may have cached. */
  private readonly used = new WeakSet<RddNode>();

  constructor(private readonly host: PeekHost) {
    this.leftOut = new LeftOutActions(host);
  }

  /** Hears of each new RDD, and does not return from the one that is wanted. */
  noteRdd(node: RddNode): void {
    if (node.kind === "internal") return;
    this.haltIfReached();
    const site = node.site();
    if (node.malformed) {
      const output: SkippedSave = { folder: node.malformed.folder, spec: { format: "json", options: {} } };
      this.leftOut.add({ action: "saveTo", site }, output);
    }
    const isAtCall = site !== undefined && this.host.isRequested(site);
    if (!isAtCall || this.evaluations++ < this.host.request.evaluation) return;
    this.isReached = true;
    this.fetch(node);
    // A source of the user's own has yet to set its fields. The program is halted at its next call of the engine.
    if (node.op !== "custom") this.host.halt();
  }

  haltIfReached(): void {
    if (this.isReached) this.host.halt();
  }

  /** Stands in for the work of a save, which has an `output`, or of a `foreach`, which has its function's `snapshot`. */
  leaveOut(job: Job, { output, snapshot }: { output?: SkippedSave; snapshot?: Snapshot }): Promise<void> {
    this.haltIfReached();
    job.isLeftOut = true;
    const call = { action: job.action, site: job.site() };
    this.leftOut.add(call, output);
    return this.leftOut.guardAccumulators(call, job.target, snapshot);
  }

  /** Hears of each job before its lineage is planned, which lists files. */
  noteJob(job: Job): void {
    if (job.action !== PEEK_ACTION) this.haltIfReached();
    this.leftOut.assertNotReadBy(job.target);
  }

  /**
   * Holds back the work of one of the program's actions until the program waits for it. If the RDD has been made by
   * then, the work is not needed, and the promise never settles.
   */
  async admit(job: Job): Promise<void> {
    if (job.action === PEEK_ACTION) return;
    await nextTurn();
    if (this.isReached) await new Promise(() => {});
    for (const node of lineageOf(job.target)) this.used.add(node);
  }

  /** It starts from the event loop, since halting drops every promise job that is waiting. */
  private fetch(node: RddNode): void {
    const run = async (): Promise<void> => {
      const job = new Job(node, PEEK_ACTION, node.site);
      try {
        job.start();
        this.avoidStoring(node);
        const table = await takeTable(job, this.host.request.rows);
        job.succeed(undefined);
        publish(() => ({ type: "peeked", node: node.id, table }));
      } catch (error) {
        this.host.fail(job.fail(error));
      }
    };
    setImmediate(() => void run());
  }

  /** A cache or a checkpoint after the last shuffle would have whole partitions computed for a few records. */
  private avoidStoring(target: RddNode): void {
    const lineage = lineageOf(target);
    const stages = stagesOf(lineage);
    const shuffled = new Set(stages.flatMap(({ feeds, nodes }) => (feeds ? nodes : [])));
    for (const node of lineage) {
      if (this.used.has(node) || shuffled.has(node.id)) continue;
      node.level = undefined;
      if (node.checkpoint === "wanted") node.checkpoint = undefined;
    }
  }
}

let current: Peek | undefined;

/** The peek that this process was started for, if it was. All its contexts share it. */
export function peekOfProcess(): Peek | undefined {
  const host = Reflect.get(globalThis, PEEK_HOST) as PeekHost | undefined;
  return host && (current ??= new Peek(host));
}

/** A process or thread that a peek's program has started cannot leave an action out, since nobody would hear of it. */
export function assertNotUnderPeek(what: string): void {
  if (!process.env[PEEK_VARIABLE]) return;
  throw new StagelightError(
    `A peek needs ${what} first, in a process or thread that its program has started. ` +
      "A peek carries out no save or foreach. Peek at a line before it, or add show() and run the job.",
  );
}
