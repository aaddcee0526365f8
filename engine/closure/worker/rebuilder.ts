// This file turns shipped snapshots back into values.
import type { Library, LocateFile, Rebuilder, Rebuilt, ReviveHandle, Shipped, TaskTraits } from "../contract";
import { decode, graphsIn, type Graph } from "../graph";
import { Monitor, type Watch } from "../monitor/monitor";
import { Builder, type BuildContext } from "./build";
import { ClassState } from "./class-state";
import { WorkerClasses } from "./classes";
import { Modules } from "./modules";
import { EffectGuard } from "./remake/effects";
import { PackageSetUp, type AppliedSetUp } from "./remake/packages";
import { Remaker } from "./remake/remaker";
import { AppliedPatches, nameOf, type BuiltPatch } from "./patches";

/** `locate` is for a worker whose machine has the driver's packages somewhere else. */
export function createRebuilder(
  library: Library,
  reviveHandle: ReviveHandle,
  locate: LocateFile = (file) => file,
): Rebuilder {
  const monitor = new Monitor();
  const modules = new Modules(library, locate);
  const classes = new WorkerClasses(({ head }) => new Builder(context, head).build(), monitor);
  const state = new ClassState(classes);
  const applied = new AppliedPatches();
  const partsOf = new WeakMap<Rebuilt, { patches: readonly BuiltPatch[]; watch: Watch }>();
  const guard = new EffectGuard();
  const remaker = new Remaker(guard, monitor);
  const packages = new PackageSetUp(modules, guard, remaker);
  const context: BuildContext = { modules, classes, state, monitor, remaker, reviveHandle };

  async function open({ bytes }: Shipped): Promise<Builder> {
    const content = decode(bytes);
    const graph = "late" in content ? (decode(content.original) as Graph) : content;
    const late = new Map(
      "late" in content ? [...content.late].map(([index, part]) => [index, decode(part) as Graph]) : [],
    );
    for (const part of [graph, ...late.values()].flatMap((each) => [...graphsIn(each)])) {
      await modules.prepare(part);
      for (const node of part.nodes) if (node.kind === "remade") remaker.prepare(node);
    }
    return new Builder(context, graph, late);
  }

  /** Sets the packages up first. */
  async function build(builder: Builder): Promise<{ value: unknown; setUps: AppliedSetUp[] }> {
    remaker.forgetMemos();
    try {
      const setUps = [];
      for (const { setUp } of [builder.graph, ...builder.late.values()]) {
        if (setUp) setUps.push(await packages.apply(setUp, (graph) => builder.buildInner(graph)));
      }
      return { value: builder.build()[0], setUps };
    } finally {
      await guard.release();
    }
  }

  async function defineClasses(shipped: readonly Shipped[]): Promise<void> {
    const builders = await Promise.all(shipped.map(open));
    classes.declare(builders.map(({ graph }) => graph.definition!));
    for (const builder of builders) {
      await build(builder);
      state.setFallback(builder.bindings);
    }
  }

  async function rebuild(shipped: Shipped): Promise<Rebuilt> {
    const builder = await open(shipped);
    const { value, setUps } = await build(builder);
    const { bindings, patches } = builder;
    state.activate(bindings, true);
    const fixed = bindings.filter(({ binding }) => !binding.memo);
    const added = patches.map((built) => ({ name: nameOf(built), read: (): unknown => built.descriptor }));
    const watch = monitor.watch(shipped.digest, [
      { name: "", read: () => value },
      ...state.watch(fixed),
      ...added,
      ...builder.recipes,
      ...setUps.flatMap(({ watched }) => watched),
    ]);
    const fillsBefore = monitor.fillCount;
    const rebuilt: Rebuilt = {
      value,
      activate() {
        for (const { assertCurrent } of setUps) assertCurrent();
        state.activate(bindings, false);
      },
      assertAgreed: () => state.assertAgreed(bindings),
      discardIfFilled() {
        // Snapshots share the state of classes, so a memo that any of them filled may be in this one's.
        const isFilled = watch.hasFilledMemos || (bindings.length > 0 && monitor.fillCount > fillsBefore);
        if (isFilled) state.discard();
        return isFilled;
      },
      get dependsOnOrder() {
        return watch.computed.hasDoubts;
      },
      takeMemoEntries: () => watch.computed.take(),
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
    partsOf.set(rebuilt, { patches, watch });
    return rebuilt;
  }

  function beginTask(used: readonly Rebuilt[], traits: TaskTraits = {}): void {
    const parts = used.map((rebuilt) => partsOf.get(rebuilt)!);
    applied.apply(parts.flatMap(({ patches }) => patches));
    const copies = used.map((rebuilt, at) => [parts[at]!.watch, traits.copies?.get(rebuilt)] as const);
    monitor.beginTask(new Map(copies), traits);
  }

  return { classes, defineClasses, rebuild, beginTask };
}
