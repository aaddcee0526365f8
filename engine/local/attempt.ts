import type { TaskSpec } from "../task/program";
import { sliceOf, type Block } from "./block";
import type { Eviction } from "./eviction";
import { partitionKey, type LocalTask, type TaskSuccess } from "./messages";
import type { Output, Slot, Stamp } from "./outputs";
import type { BlockStore } from "./store";
import type { Trace } from "./trace";

type TaskData = Omit<LocalTask, keyof TaskSpec | "id">;

/** One task's dealings with the store: what it was given to read, and the slots that it is to fill. */
export class Attempt {
  readonly data: TaskData;
  /** The versions of all that it read, and, once committed, of what it cached. */
  readonly stamps: Stamp[];
  private readonly read: Set<Output>;
  private readonly cacheSlots = new Map<string, Slot>();

  constructor(
    private readonly store: BlockStore,
    eviction: Eviction,
    { sources, shuffles, cached }: Trace,
    private readonly shuffleSlot: Slot | undefined,
  ) {
    const scratch = store.scratch.path;
    const hits = cached.filter(({ slot }) => slot.block);
    const misses = cached.filter(({ slot }) => !slot.block);
    const inputs = [...shuffles.map(({ output }) => output), ...hits.map(({ slot }) => slot)];
    this.stamps = [...new Set(inputs.map(({ stamp }) => stamp))];
    this.read = new Set([...shuffles.map(({ output }) => output), ...hits.map(({ slot }) => slot.output)]);
    // This comes before any room is made, so that nothing it reads is evicted for what it writes.
    for (const output of this.read) output.readers++;

    const toStore = new Map<string, number>();
    for (const { rdd, partition, slot } of misses) {
      const memory = eviction.admit(slot);
      if (memory === undefined) continue;
      toStore.set(partitionKey(rdd.id, partition), memory);
      this.cacheSlots.set(partitionKey(rdd.id, partition), slot);
    }
    this.data = {
      scratch,
      toStore,
      stored: new Map(
        hits.map(({ rdd, partition, slot }) => [partitionKey(rdd.id, partition), sliceOf(slot.block!)]),
      ),
      sources: new Map(
        sources.map(({ rdd, partition }) => [partitionKey(rdd.id, partition), rdd.sourceData(partition)]),
      ),
      shuffles: new Map(
        shuffles.map(({ rdd, partition, input, output }) => [
          partitionKey(rdd.id, partition, input),
          output.slots
            .map((slot) => sliceOf(slot.block!, partition))
            .filter(({ batches }) => batches.length > 0),
        ]),
      ),
      shuffleMemory: shuffleSlot && eviction.admit(shuffleSlot),
    };
    for (const slot of this.written) slot.isBusy = true;
    for (const output of [...this.read, ...this.written.map((slot) => slot.output)]) store.touch(output);
  }

  /** The slot whose block is in `file`, if the task read it and it has not been replaced since. */
  slotOf(file: string): Slot | undefined {
    return [...this.read].flatMap((output) => output.slots).find((slot) => slot.block?.file === file);
  }

  /** Stores the task's blocks, unless what it read has been withdrawn. */
  commit({ stored, output }: TaskSuccess): { isCurrent: boolean; withdrewOthers: boolean } {
    const cached = Array.from(stored, ([key, block]): [Slot, Block] => [this.cacheSlots.get(key)!, block]);
    const blocks = Array.isArray(output) ? cached : [...cached, [this.shuffleSlot!, output] as [Slot, Block]];
    const isCurrent = (): boolean => this.stamps.every((stamp) => stamp.isCurrent);
    const withdrewOthers = isCurrent() && this.store.withdrawChanged(blocks);
    if (!isCurrent()) {
      for (const [, block] of blocks) this.store.free(block);
      return { isCurrent: false, withdrewOthers };
    }
    // Blocks are listed as they were finished, so each may have been made from those before it.
    for (const [slot, block] of blocks) {
      this.store.put(slot, block, [...this.stamps]);
      this.stamps.push(slot.stamp);
    }
    return { isCurrent: true, withdrewOthers };
  }

  release(): void {
    for (const slot of this.written) slot.isBusy = false;
    for (const output of this.read) {
      output.readers--;
      this.store.freeDropped(output);
    }
  }

  private get written(): Slot[] {
    return [...this.cacheSlots.values(), ...(this.shuffleSlot ? [this.shuffleSlot] : [])];
  }
}
