import type { Backend, BackendOptions, PlannedRdd, Run } from "../backend";
import { localFileSystem } from "../formats";
import { atExit } from "../lifetime";
import type { CacheUse } from "../plan/events";
import type { TaskMemory } from "../task/program";
import { shareOut } from "./budget";
import { Eviction } from "./eviction";
import { PagePool } from "./page-pool";
import { Scheduler } from "./scheduler";
import { Scratch } from "./scratch";
import { BlockStore } from "./store";
import { ThreadPool } from "./thread-pool";

/** Runs tasks on this machine's threads. */
export class LocalBackend implements Backend {
  readonly fileSystem = localFileSystem;
  readonly taskMemory: TaskMemory;
  private readonly scratch: Scratch;
  private readonly store: BlockStore;
  private readonly threads: ThreadPool;
  private readonly scheduler: Scheduler;
  private readonly cancelAtExit: () => void;

  constructor(
    readonly parallelism: number,
    { memory, maxResultSize, tempDir, classes }: BackendOptions,
  ) {
    const { poolBytes, heapBytes, task } = shareOut(memory, parallelism);
    const pool = PagePool.create(poolBytes);
    this.taskMemory = { ...task, largestResult: maxResultSize };
    this.scratch = new Scratch(tempDir);
    this.store = new BlockStore(pool, this.scratch);
    this.threads = new ThreadPool(
      parallelism,
      { pages: pool.shared, heapBytes, classes },
      this.scratch,
      (id, end) => this.scheduler.taskEnded(id, end),
    );
    this.scheduler = new Scheduler(this.store, new Eviction(this.store, parallelism), this.threads);
    this.cancelAtExit = atExit(() => {
      this.threads.killProcesses();
      this.scratch.remove();
    });
  }

  run(run: Run): Promise<void> {
    // A folder that cannot be made fails the run here, before anything is scheduled.
    void this.scratch.path;
    return this.scheduler.submit(run);
  }

  secureCheckpoint(rdd: PlannedRdd): void {
    const output = this.store.cacheOf(rdd)!;
    output.kind = "checkpoint";
    for (const slot of output.slots) this.store.moveToDisk(slot);
  }

  unpersist(rdd: PlannedRdd): void {
    this.store.unpersist(rdd);
    this.scheduler.blocksDropped();
  }

  releaseBroadcast(id: number): void {
    this.threads.releaseBroadcast(id);
  }

  cacheUse(): CacheUse[] {
    return this.store.cacheUse();
  }

  closeWorkerValues(): Promise<void> {
    return this.threads.closeValues();
  }

  async stop(): Promise<void> {
    await this.threads.kill();
    this.scratch.remove();
    this.cancelAtExit();
  }
}
