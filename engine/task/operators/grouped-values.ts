import { doubled } from "../../records/doubled";

/**
 * The values of one input, each with its key's id. They lie in one list until all have come, and only then
 * are the groups made, each at its final size: an array for each key, grown value by value, is far slower.
 */
export class GroupedValues {
  private readonly values: unknown[] = Array.of();
  private ids = new Int32Array(64);

  add(id: number, value: unknown): void {
    const row = this.values.push(value) - 1;
    if (row === this.ids.length) this.ids = doubled(this.ids);
    this.ids[row] = id;
  }

  forEach(visit: (id: number, value: unknown) => void): void {
    this.values.forEach((value, row) => visit(this.ids[row]!, value));
  }

  /** Adds the size of each group to `sizes`, by id. */
  countInto(sizes: Int32Array): void {
    for (let row = 0; row < this.values.length; row++) sizes[this.ids[row]!]!++;
  }

  /** Sorts the rows by their ids, which are below `size`, and gives the function that makes a group. */
  groups(size: number): (id: number) => unknown[] {
    const { values, ids } = this;
    const starts = new Int32Array(size + 1);
    this.countInto(starts);
    for (let id = 1; id <= size; id++) starts[id]! += starts[id - 1]!;
    // Filling each group from its end keeps the order, and leaves `starts` true to its name.
    const rows = new Int32Array(values.length);
    for (let row = values.length - 1; row >= 0; row--) rows[--starts[ids[row]!]!] = row;

    return (id) => {
      const start = starts[id]!;
      const group = new Array<unknown>(starts[id + 1]! - start);
      for (let at = 0; at < group.length; at++) group[at] = values[rows[start + at]!];
      return group;
    };
  }
}
