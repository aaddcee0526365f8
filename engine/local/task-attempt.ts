// This file works out which blocks a task reads and writes, and stores what it wrote when it succeeds.
import type { TaskSpec } from "../task/program";
import { sliceOf, type Block } from "./block";
import type { Eviction } from "./eviction";
import { partitionKey, type LocalTask, type TaskSuccess } from "./messages";
import type { StoredOutput, BlockEntry, DataVersion } from "./stored-output";
import type { BlockStore } from "./store";
import type { TaskDependencies } from "./task-dependencies";

type TaskData = Omit<LocalTask, keyof TaskSpec | "id">;

/** One task's dealings with the store: what it was given to read, and the entries that it is to fill. */
export class TaskAttempt {
  readonly data: TaskData;
  /** The versions of the blocks that the task reads and, after `commit`, of those that it wrote. */
  readonly versions: DataVersion[];
  private readonly read: Set<StoredOutput>;
  private readonly cacheEntries = new Map<string, BlockEntry>();

  constructor(
    private readonly store: BlockStore,
    eviction: Eviction,
    { sources, shuffles, cached }: TaskDependencies,
    private readonly shuffleEntry: BlockEntry | undefined,
  ) {
    const scratch = store.scratch.path;
    const hits = cached.filter(({ entry }) => entry.block);
    const misses = cached.filter(({ entry }) => !entry.block);
    const inputs = [...shuffles.map(({ output }) => output), ...hits.map(({ entry }) => entry)];
    this.versions = [...new Set(inputs.map(({ version }) => version))];
    this.read = new Set([...shuffles.map(({ output }) => output), ...hits.map(({ entry }) => entry.output)]);
    // Mark the inputs as in use before making room for the outputs, so that they are not evicted for them.
    for (const output of this.read) output.readers++;

    const toStore = new Map<string, number>();
    for (const { rdd, partition, entry } of misses) {
      const memory = eviction.admit(entry);
      if (memory === undefined) continue;
      toStore.set(partitionKey(rdd.id, partition), memory);
      this.cacheEntries.set(partitionKey(rdd.id, partition), entry);
    }
    this.data = {
      scratch,
      toStore,
      stored: new Map(
        hits.map(({ rdd, partition, entry }) => [partitionKey(rdd.id, partition), sliceOf(entry.block!)]),
      ),
      sources: new Map(
        sources.map(({ rdd, partition }) => [partitionKey(rdd.id, partition), rdd.sourceData(partition)]),
      ),
      shuffles: new Map(
        shuffles.map(({ rdd, partition, input, output }) => [
          partitionKey(rdd.id, partition, input),
          output.entries
            .map((entry) => sliceOf(entry.block!, partition))
            .filter(({ batches }) => batches.length > 0),
        ]),
      ),
      shuffleMemory: shuffleEntry && eviction.admit(shuffleEntry),
    };
    for (const entry of this.written) entry.isBusy = true;
    for (const output of [...this.read, ...this.written.map((entry) => entry.output)]) store.touch(output);
  }

  /** The entry whose block is in `file`, if the task read it and it has not been replaced since. */
  entryOfFile(file: string): BlockEntry | undefined {
    return [...this.read].flatMap((output) => output.entries).find((entry) => entry.block?.file === file);
  }

  /** Stores the task's blocks, unless what it read has been invalidated. */
  commit({ stored, output, report }: TaskSuccess): { isCurrent: boolean; invalidatedOthers: boolean } {
    const cached = Array.from(stored, ([key, block]): [BlockEntry, Block] => [
      this.cacheEntries.get(key)!,
      block,
    ]);
    const blocks = Array.isArray(output)
      ? cached
      : [...cached, [this.shuffleEntry!, output] as [BlockEntry, Block]];
    const isCurrent = (): boolean => this.versions.every((version) => version.isCurrent);
    const invalidatedOthers = isCurrent() && this.store.invalidateChanged(blocks);
    if (!isCurrent()) {
      for (const [, block] of blocks) this.store.free(block);
      return { isCurrent: false, invalidatedOthers };
    }
    // Blocks are listed as they were finished, so each may have been made from those before it.
    for (const [entry, block] of blocks) {
      this.store.put(entry, block, [...this.versions]);
      entry.tallies = report.tallies;
      this.versions.push(entry.version);
    }
    return { isCurrent: true, invalidatedOthers };
  }

  release(): void {
    for (const entry of this.written) entry.isBusy = false;
    for (const output of this.read) {
      output.readers--;
      this.store.freeDropped(output);
    }
  }

  get written(): BlockEntry[] {
    return [...this.cacheEntries.values(), ...(this.shuffleEntry ? [this.shuffleEntry] : [])];
  }
}
