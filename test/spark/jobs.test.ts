// Whole programs, unchanged, on threads and then on the cluster.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { CLI, ROOT } from "../client/cli/project";
import { observe, sharedContext } from "../engine/rdd/support";
import { connect } from "./support/spark";

const PROGRAMS = ["examples", "test/spark/conformance"].flatMap((folder) =>
  fs
    .readdirSync(path.join(ROOT, folder))
    .filter((name) => name.endsWith(".ts") && name !== "pairs.ts")
    .map((name) => `${folder}/${name}`),
);

const predicted = JSON.parse(
  execFileSync(process.execPath, [CLI, "explain", "--json", ...PROGRAMS], { cwd: ROOT, encoding: "utf8" }),
);
const threads = sharedContext();
const spark = await connect();
afterAll(() => spark.sc.stop());

/** Runs a program whose `new Context()` gives `sc`. */
async function run(program: string, sc) {
  vi.resetModules();
  vi.doMock("stagelight", async (original) => ({
    ...(await original()),
    Context: function () {
      return sc;
    },
  }));
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  try {
    const { events } = await observe(() => import(path.join(ROOT, program)));
    const count = (type: string) => events.filter((event) => event.type === type).length;
    return { printed: [...log.mock.calls], ran: count("stage-started"), skipped: count("stage-skipped") };
  } finally {
    log.mockRestore();
  }
}

test.each(PROGRAMS)(
  "%s gives the local results, in the stages that the analyser predicts",
  async (program) => {
    const local = await run(program, threads);
    const { result, jobs } = await spark.withJobs(() => run(program, spark.sc));
    expect(local.printed).not.toEqual([]);
    expect(result).toEqual(local);

    const reported = jobs
      .filter(({ name }) => !/^\w+ for /.test(name))
      .map(({ name, stageIds }) => `${name}: ${stageIds.length} stages`);
    const expected = predicted.jobs
      .filter(({ file }) => file === program)
      .map(({ action, line, stages }) => `${action} at ${path.basename(program)}:${line}: ${stages} stages`);
    expect(expected).not.toEqual([]);
    expect(new Set(reported)).toEqual(new Set(expected));
  },
);
