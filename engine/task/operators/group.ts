// This file gathers the values of each key into an array, for `groupByKey`, `groupBy` and `cogroup`.
import { PermanentError } from "../../support/errors";
import { KeyTable } from "../../records/key-table";
import { preview } from "../../records/preview";
import { Gauge } from "../gauge";
import type { Pieces } from "../pieces";
import type { Place } from "../place";
import { Buckets, FAN_OUT, SpillSpace } from "../spill";
import { inChunks, type Feed, type Stream, type Work } from "../stream";
import type { Task } from "../task";
import { DEEPEST_SPLIT } from "./combine";
import { BYTES_PER_ROW, GroupedValues } from "./grouped-values";

/** The groups that are made together take about this much, so that they stay in the processor's cache and die young. */
const WINDOW_BYTES = 4 * 2 ** 20;

/** `[key, values]` for one input, and `[key, [the values of each input]]` for more. */
export function* group(inputs: readonly Stream[], place: Place, level = 0): Feed {
  const table = new GroupTable(inputs[0]!.task, inputs.length, level);
  for (const input of inputs) yield* table.addSide(input, place);

  const { buckets } = table;
  if (!buckets) return yield* table.groups(inputs[0]!.task.piecesAt(place));
  for (const side of buckets) side.flush();
  for (let bucket = 0; bucket < FAN_OUT; bucket++) {
    const parts = buckets.map((side) => side.spools[bucket]!.stream());
    yield* group(parts, place, level + 1);
  }
  table.space.release();
}

class GroupTable {
  readonly space: SpillSpace;
  /** Set once the table has spilled; from then on pairs go straight there. */
  buckets: Buckets[] | undefined;
  private readonly keys = new KeyTable();
  private readonly sides: GroupedValues[] = [];
  private readonly gauge: Gauge;

  constructor(
    private readonly task: Task,
    private readonly sideCount: number,
    private readonly level: number,
  ) {
    this.space = new SpillSpace(task);
    this.gauge = new Gauge(task.memory.allowance, BYTES_PER_ROW);
  }

  addSide(input: Stream, place: Place): Work {
    const values = new GroupedValues(this.task, this.keys, this.gauge);
    const side = this.sides.push(values) - 1;
    return values.fill(input, place, () => {
      if (!this.buckets && this.gauge.isPastLimit) this.relieve();
      return this.buckets?.[side];
    });
  }

  *groups(pieces: Pieces | undefined): Feed {
    const { keys } = this.keys;
    if (this.level === 0) pieces?.expect(keys.length);
    if (this.decodedBytes > this.task.memory.largestGroup) this.checkLargestGroup();
    const windowStarts = this.windowStarts();
    const windows = this.sides.map((side) => side.groupsByWindow(windowStarts));
    for (const [window, first] of windowStarts.slice(0, -1).entries()) {
      const gatherers = windows.map((side) => side.next().value!);
      if (pieces?.skips(windowStarts[window + 1]! - first)) continue;
      const sides = gatherers.map((gather) => gather());
      yield* inChunks(sides[0]!.length, (at) => [
        keys[first + at],
        sides.length === 1 ? sides[0]![at] : sides.map((groups) => groups[at]),
      ]);
    }
  }

  /** The first id of each window, and then the number of ids. */
  private windowStarts(): number[] {
    const sizes = this.groupSizes();
    const allRows = this.sides.reduce((rows, side) => rows + side.rows, 0);
    const windowBytes = Math.min(WINDOW_BYTES, this.task.memory.allowance / 4);
    const windowRows = (allRows * windowBytes) / Math.max(this.decodedBytes, 1);
    const starts: number[] = [];
    for (let id = 0, rows = Infinity; id < sizes.length; rows += sizes[id++]!) {
      if (rows < windowRows) continue;
      starts.push(id);
      rows = 0;
    }
    return [...starts, sizes.length];
  }

  private groupSizes(): Int32Array {
    const sizes = new Int32Array(this.keys.size);
    for (const side of this.sides) side.countInto(sizes);
    return sizes;
  }

  private get decodedBytes(): number {
    return this.sides.reduce((bytes, side) => bytes + side.growthOnDecoding, this.gauge.bytes);
  }

  private relieve(): void {
    const { gauge, task } = this;
    const restBytes = gauge.bytes * (1 - this.checkLargestGroup());
    // Spilling cannot split a group, so it does not help while one group takes nearly all of the room.
    const isFutile = restBytes < task.memory.allowance / 2 || this.level >= DEEPEST_SPLIT;
    if (isFutile) gauge.limit = 1.25 * gauge.bytes;
    else this.spill();
  }

  /** Throws if the largest group cannot fit in memory, and otherwise returns its share of all values. */
  private checkLargestGroup(): number {
    const sizes = this.groupSizes();
    const largest = sizes.reduce((best, size, id) => (size > sizes[best]! ? id : best), 0);
    const share = sizes[largest]! / sizes.reduce((sum, size) => sum + size, 0);
    const bytes = share * this.decodedBytes;
    if (bytes > this.task.memory.largestGroup) throw groupTooLarge(this.keys.keys[largest], sizes[largest]!);
    return share;
  }

  private spill(): void {
    this.buckets = Array.from({ length: this.sideCount }, (_, side) => {
      const buckets = new Buckets(this.space, this.level);
      this.sides[side]?.moveTo(buckets);
      return buckets;
    });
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
