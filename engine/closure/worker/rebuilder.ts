// Turns shipped snapshots back into values.
import type { Library, LocateFile, Rebuilder, Rebuilt, ReviveHandle, Shipped } from "../contract";
import { decode, type Graph } from "../graph";
import { Builder, type Workshop } from "./build";
import { ClassState } from "./class-state";
import { WorkerClasses } from "./classes";
import { Markers } from "./markers";
import { Modules } from "./modules";
import { AppliedPatches, nameOf, type BuiltPatch } from "./patches";
import { Ledger, Watch } from "./watch";

/** `locate` is for a worker whose machine has the driver's packages somewhere else. */
export function createRebuilder(
  library: Library,
  reviveHandle: ReviveHandle,
  locate: LocateFile = (file) => file,
): Rebuilder {
  const ledger = new Ledger();
  const modules = new Modules(library, locate);
  const classes = new WorkerClasses(({ head }) => new Builder(workshop, head).build());
  const state = new ClassState(classes);
  const applied = new AppliedPatches();
  const patchesOf = new WeakMap<Rebuilt, readonly BuiltPatch[]>();
  const workshop: Workshop = { modules, classes, state, ledger, markers: new Markers(), reviveHandle };

  async function open({ bytes }: Shipped): Promise<Builder> {
    const content = decode(bytes);
    const graph = "late" in content ? (decode(content.original) as Graph) : content;
    const late = new Map(
      "late" in content ? [...content.late].map(([index, part]) => [index, decode(part) as Graph]) : [],
    );
    for (const part of [graph, ...late.values()]) await modules.prepare(part);
    return new Builder(workshop, graph, late);
  }

  async function defineClasses(shipped: readonly Shipped[]): Promise<void> {
    const builders = await Promise.all(shipped.map(open));
    classes.declare(builders.map(({ graph }) => graph.definition!));
    for (const builder of builders) {
      builder.build();
      state.setFallback(builder.cells);
    }
  }

  async function rebuild(shipped: Shipped): Promise<Rebuilt> {
    const builder = await open(shipped);
    const [value] = builder.build();
    const { cells, patches } = builder;
    state.activate(cells, true);
    const fixed = cells.filter(({ cell }) => !cell.memo && !ledger.memoFields.has(cell.name));
    const added = patches.map((built) => ({ name: nameOf(built), read: (): unknown => built.descriptor }));
    const watch = new Watch([{ name: "", read: () => value }, ...state.watch(fixed), ...added], ledger);
    const rebuilt: Rebuilt = {
      value,
      activate: () => state.activate(cells, false),
      assertAgreed: () => state.assertAgreed(cells),
      get isCheckDue() {
        return watch.isDue;
      },
      assertUnchanged() {
        const change = watch.findChange();
        if (!change) return;
        state.discard();
        throw change;
      },
    };
    patchesOf.set(rebuilt, patches);
    return rebuilt;
  }

  function patchFor(used: readonly Rebuilt[]): void {
    applied.apply(used.flatMap((rebuilt) => patchesOf.get(rebuilt)!));
  }

  return { classes, defineClasses, rebuild, patchFor };
}
