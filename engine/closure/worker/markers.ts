// A marker is a small object that matters for its identity, as in `filter((x) => x !== MISSING)`. Each snapshot
// brings its own copy, so where code compares one, they agree on a single copy.
import { isDeepStrictEqual } from "node:util";
import type { Builder } from "./build";

export class Markers {
  readonly #copies = new Map<number, WeakRef<object>>();
  readonly #compared = new Set<number>();

  share(builder: Builder): void {
    for (const { link, id, compared } of builder.graph.markers) {
      const node = builder.graph.nodes[link.at]!;
      if (node.kind !== "data") continue;
      if (compared) this.#compared.add(id);
      const earlier = this.#compared.has(id) ? this.#copies.get(id)?.deref() : undefined;
      if (earlier && isDeepStrictEqual({ ...earlier }, { ...node.value })) builder.alias(link, earlier);
      else this.#copies.set(id, new WeakRef(node.value));
    }
  }
}
