// This file is the back end for `local` masters. It connects the scheduler, the thread pool and the block store.
import type { Backend, BackendOptions, PlannedRdd, BackendJob } from "../backend/contract";
import { localAndS3FileSystem } from "../formats";
import type { Split } from "../formats/contract";
import { atExit } from "../process/lifetime";
import { STORE_VARIABLE, type CacheUse } from "../plan/events";
import type { TaskMemory } from "../task/program";
import { shareOut } from "../worker/budget";
import { DEFAULT_ATTEMPTS } from "../worker/limits";
import { Codec } from "../records/codec";
import { Assistants } from "./assistants";
import { Eviction } from "./eviction";
import { KeptOutputs } from "./kept-outputs";
import { PostponedChecks } from "./postponed-check";
import { PagePool } from "./page-pool";
import { Scheduler } from "./scheduler";
import { Scratch } from "../worker/scratch";
import { BlockStore } from "./store";
import { ThreadPool } from "./thread-pool";

/** Runs tasks on this machine's threads. */
export class LocalBackend implements Backend {
  readonly fileSystem = localAndS3FileSystem;
  readonly taskMemory: TaskMemory;
  private readonly scratch: Scratch;
  private readonly store: BlockStore;
  private readonly threads: ThreadPool;
  private readonly scheduler: Scheduler;
  private readonly postponedChecks = new PostponedChecks();
  /** Only under watch, and for a peek. */
  private readonly kept: KeptOutputs | undefined;
  private readonly cancelAtExit: () => void;

  constructor(
    readonly parallelism: number,
    { memory, maxResultSize, maxAttempts = DEFAULT_ATTEMPTS, tempDir, classes }: BackendOptions,
  ) {
    const { poolBytes, heapBytes, task } = shareOut(memory, parallelism);
    const pool = PagePool.create(poolBytes);
    this.taskMemory = { ...task, largestResult: maxResultSize };
    this.threads = new ThreadPool(
      parallelism,
      { pages: pool.shared, heapBytes, classes },
      {
        workerStarted: () => this.scheduler.workersChanged(),
        taskEnded: (id, threadsEnd) => {
          const end = assistants.threadEnded(id, threadsEnd);
          if (end) this.scheduler.taskEnded(id, end);
          else this.scheduler.workersChanged();
        },
        wantsAssistants: (id, count) => {
          assistants.noteWanted(id, count);
          this.scheduler.workersChanged();
        },
        checkPostponed: (check) => this.postponedChecks.add(check),
        redo: (tasks) => this.scheduler.redo(tasks),
      },
    );
    const assistants = new Assistants(this.threads, new Codec(classes));
    this.scratch = new Scratch(tempDir);
    this.store = new BlockStore(pool, this.scratch);
    this.scheduler = new Scheduler(
      this.store,
      new Eviction(this.store, parallelism),
      assistants,
      maxAttempts,
    );
    const storeFolder = process.env[STORE_VARIABLE];
    this.kept = storeFolder ? KeptOutputs.open(storeFolder, this.store, this.taskMemory) : undefined;
    this.cancelAtExit = atExit(() => {
      // Kill the threads first: one that went on running would make the scratch folder again.
      this.threads.killAll();
      this.scratch.remove();
    });
  }

  async run(job: BackendJob): Promise<readonly Split[]> {
    const rest = this.kept?.restore(job);
    // Running jobs plan again, since they may have meant to compute what has just been restored.
    if (rest) this.scheduler.storeChanged();
    const tracked = this.postponedChecks.track(rest?.job ?? job);
    let splits: readonly Split[] | undefined;
    try {
      splits = await this.scheduler.submit(tracked);
    } finally {
      // Keep the finished shuffles even if a later step failed, unless a thread was killed before it had checked
      // its tasks for lost writes.
      const isChecked = splits !== undefined || !this.postponedChecks.hasAny(tracked);
      await this.assertNoLostWrite(tracked);
      if (isChecked) rest?.keep();
    }
    return splits;
  }

  secureCheckpoint(rdd: PlannedRdd): void {
    this.store.secureCheckpoint(rdd);
    this.scheduler.storeChanged();
  }

  unpersist(rdd: PlannedRdd): void {
    this.store.unpersist(rdd);
    this.scheduler.storeChanged();
  }

  dropShuffle(reader: PlannedRdd, input: number): void {
    this.store.dropShuffle(reader, input);
    this.scheduler.storeChanged();
  }

  releaseBroadcast(id: number): void {
    this.threads.releaseBroadcast(id);
  }

  expectS3(): void {
    this.threads.expectS3();
  }

  cacheUse(): CacheUse[] {
    return this.store.cacheUse();
  }

  endWorkers(): Promise<void> {
    return this.threads.endIdle();
  }

  async stop(): Promise<void> {
    await this.threads.stopAll();
    this.scratch.remove();
    this.cancelAtExit();
  }

  private async assertNoLostWrite(job: BackendJob): Promise<void> {
    const error = await this.postponedChecks.errorOf(job);
    if (!error) return;
    // Drop the job's blocks. Otherwise a second try would skip the tasks that lost a write, and pass.
    this.store.dropLineage(job.target);
    this.scheduler.storeChanged();
    throw error;
  }
}
