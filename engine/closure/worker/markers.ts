// A marker is a small object that matters for its identity, as in `filter((x) => x !== MISSING)`. Each snapshot
// has its own copy, so the snapshots of one task agree on one of them.
import { isDeepStrictEqual } from "node:util";
import type { Builder } from "./build";

export class Markers {
  readonly #copies = new Map<number, { readonly value: object; readonly compared: boolean }>();

  share(builder: Builder): void {
    for (const { link, id, compared } of builder.graph.markers) {
      const node = builder.graph.nodes[link.at]!;
      if (node.kind !== "data") continue;
      const earlier = this.#copies.get(id);
      if (!earlier) this.#copies.set(id, { value: node.value, compared });
      else if ((compared || earlier.compared) && isDeepStrictEqual({ ...earlier.value }, { ...node.value })) {
        builder.alias(link, earlier.value);
      }
    }
  }

  /** Called after each task. */
  forget(): void {
    this.#copies.clear();
  }
}
