import { PermanentError } from "../../errors";
import { KeyTable } from "../../records/key-table";
import { preview } from "../../records/preview";
import { Gauge } from "../gauge";
import type { Place } from "../place";
import { Buckets, FAN_OUT, SpillSpace } from "../spill";
import { inChunks, type Feed, type Stream } from "../stream";
import type { Task } from "../task";
import { DEEPEST_SPLIT } from "./combine";

/** A key's slot in the table, and the room that V8 gives an array that has been pushed to. */
const BYTES_PER_GROUP = 240;

/** `[key, values]` for one input, and `[key, [left values, right values]]` for two. */
export function* group(inputs: readonly Stream[], place: Place, level = 0): Feed {
  const { task } = inputs[0]!;
  const table = new GroupTable(task, inputs.length, level);
  for (const [side, input] of inputs.entries()) {
    yield* input.drain({ kind: "pairs", place, f: (key, value) => table.add(side, key, task.keep(value)) });
  }

  const { buckets, groups, keys } = table;
  if (buckets) {
    for (const side of buckets) side.flush();
    for (let bucket = 0; bucket < FAN_OUT; bucket++) {
      yield* group(
        buckets.map((side) => side.spools[bucket]!.stream()),
        place,
        level + 1,
      );
    }
    table.space.release();
  } else if (inputs.length === 1) {
    yield* inChunks(keys.size, (id) => [keys.keys[id], groups[0]![id]]);
  } else {
    yield* inChunks(keys.size, (id) => [keys.keys[id], groups.map((side) => side[id])]);
  }
}

class GroupTable {
  readonly keys: KeyTable;
  /** The values of each side, by key id. */
  groups: unknown[][][];
  readonly space: SpillSpace;
  /** Set once the table has spilled; from then on pairs go straight there. */
  buckets: Buckets[] | undefined;
  private readonly gauge: Gauge;
  private rows = 0;

  constructor(
    private readonly task: Task,
    sides: number,
    private readonly level: number,
  ) {
    this.keys = new KeyTable(task.codec.classes);
    this.groups = Array.from({ length: sides }, () => []);
    this.space = new SpillSpace(task);
    this.gauge = new Gauge(task.memory.allowance, 0);
  }

  add(side: number, key: unknown, value: unknown): void {
    if (this.buckets) return this.buckets[side]!.append(key, value);
    const id = this.keys.idOf(key, true);
    const isNew = id === this.groups[0]!.length;
    if (isNew) {
      for (const groups of this.groups) groups.push([]);
      this.gauge.bytes += BYTES_PER_GROUP * this.groups.length;
    }
    this.groups[side]![id]!.push(value);
    this.rows++;
    if (this.gauge.add(value, isNew ? key : undefined)) this.relieve();
  }

  private relieve(): void {
    const { allowance, largestGroup } = this.task.memory;
    const sizes = this.keys.keys.map((_, id) =>
      this.groups.reduce((size, side) => size + side[id]!.length, 0),
    );
    const largest = sizes.reduce((best, size, id) => (size > sizes[best]! ? id : best), 0);
    const largestBytes = (this.gauge.bytes * sizes[largest]!) / this.rows;
    if (largestBytes > largestGroup) throw groupTooLarge(this.keys.keys[largest], sizes[largest]!);

    // Spilling cannot split a group, so it does not help while one group takes nearly all of the room.
    const isFutile = this.gauge.bytes - largestBytes < allowance / 2 || this.level >= DEEPEST_SPLIT;
    if (isFutile) this.gauge.limit = 1.25 * this.gauge.bytes;
    else this.spill();
  }

  private spill(): void {
    this.buckets = this.groups.map((groups) => {
      const buckets = new Buckets(this.space, this.level);
      groups.forEach((values, id) => values.forEach((value) => buckets.append(this.keys.keys[id], value)));
      return buckets;
    });
    this.groups = [];
    this.keys.clear();
  }
}

function groupTooLarge(key: unknown, values: number): Error {
  return new PermanentError(
    `The group of the key ${preview(key)} does not fit in memory: it has ${values.toLocaleString("en")} values so far. ` +
      `A group is one array; reduceByKey and aggregateByKey combine a key's values without holding them all. ` +
      `If you need the whole group, raise the memory option.`,
  );
}
