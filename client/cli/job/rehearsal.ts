// This file runs a small job of our own while a process stands by. Most of a short run goes to code that V8 meets
// for the first time, and after this it has met most of it.
import { createRequire } from "node:module";
import { runInThisContext } from "node:vm";
import type * as stagelight from "../../../engine";
import type * as loader from "../../../engine/entry/load";
import { localThreads, settleOptions } from "../../../engine/rdd/options";
import type { UserProgram } from "../loader/program";

/** It is text, since the engine would take this file's functions for a package's. */
const JOB = `(sc, file) => {
  const describe = (line) => ({ line, size: line.length });
  const rows = sc.textFile(file).map((line) => describe(line)).filter(({ size }) => size > 0);
  const byLine = rows.keyBy((row) => row.line);
  const sizes = byLine.join(byLine).map(([line, [a, b]]) => [line, a.size * b.size]);
  return sizes.reduceByKey((a, b) => a + b).values().sum();
}`;

type Job = (sc: stagelight.Context, file: string) => Promise<number>;

/** A copy of the engine runs it, so that the user's job finds no id used up and nothing remembered. */
export async function rehearse({ library }: UserProgram): Promise<void> {
  if (localThreads(settleOptions({}).master) === undefined) return;
  const { loadCopy } = createRequire(library.require)("./load.cjs") as typeof loader;
  const { Context } = (loadCopy("./core.cjs") as { publicNames: typeof stagelight }).publicNames;
  const sc = new Context();
  await (runInThisContext(JOB) as Job)(sc, library.import).finally(() => sc.stop());
}
