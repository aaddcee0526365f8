// Turns shipped snapshots back into values.
import type { Library, LocateFile, Rebuilder, Rebuilt, ReviveHandle, Shipped } from "../contract";
import { decode, type Graph } from "../graph";
import { Builder, type Purpose, type Workshop } from "./build";
import { WorkerClasses } from "./classes";
import { Markers } from "./markers";
import { Modules } from "./modules";
import { Ledger, watch } from "./watch";

/** `locate` is for a worker whose machine has the driver's packages somewhere else. */
export function createRebuilder(
  library: Library,
  reviveHandle: ReviveHandle,
  locate: LocateFile = (file) => file,
): Rebuilder {
  const ledger = new Ledger();
  const modules = new Modules(library, locate);
  const classes = new WorkerClasses(ledger, ({ head }) => new Builder(workshop, head, "fallback").build());
  const markers = new Markers();
  const workshop: Workshop = { modules, classes, ledger, markers, reviveHandle };

  async function open({ bytes }: Shipped, purpose: Purpose): Promise<Builder> {
    const content = decode(bytes);
    const graph = "late" in content ? (decode(content.original) as Graph) : content;
    const late = new Map(
      "late" in content ? [...content.late].map(([index, part]) => [index, decode(part) as Graph]) : [],
    );
    for (const part of [graph, ...late.values()]) await modules.prepare(part);
    return new Builder(workshop, graph, purpose, late);
  }

  async function defineClasses(shipped: readonly Shipped[]): Promise<void> {
    const builders = await Promise.all(shipped.map((snapshot) => open(snapshot, "fallback")));
    classes.declare(builders.map(({ graph }) => graph.definition!));
    for (const builder of builders) builder.build();
  }

  async function rebuild(shipped: Shipped): Promise<Rebuilt> {
    const builder = await open(shipped, "task");
    const [value] = builder.build();
    const { cells } = builder.graph;
    const needed = cells.filter(
      (cell) => cell.needed && !cell.memo && !builder.wasReadLate(cell.property.value),
    );
    const assertNotWritten = watch([{ name: "", read: () => value }, ...classes.watch(cells)], ledger);
    return {
      value,
      assertUnchanged() {
        markers.forget();
        classes.assertAgreed(needed);
        assertNotWritten();
      },
    };
  }

  return { classes, defineClasses, rebuild };
}
