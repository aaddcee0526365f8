import fs from "node:fs";
import { expect, test } from "vitest";
import { eventually, project } from "./project";

/** Starts `run --watch`. `next` gives what the next run that comes to its end has printed. */
function watching(files, ...flags: string[]) {
  const home = project(files);
  const { child, ended } = home.start(["run", "--watch", "job.ts", ...flags]);
  let [stdout, stderr] = ["", ""];
  child.stdout.on("data", (text) => (stdout += text));
  child.stderr.on("data", (text) => (stderr += text));
  async function next() {
    await eventually(() => stderr.includes("Watching for changes."));
    const printed = { stdout, stderr };
    [stdout, stderr] = ["", ""];
    return printed;
  }
  return { ...home, child, ended, next, printed: (text: string) => eventually(() => stdout.includes(text)) };
}

const EDITS = [
  "callback",
  "helper",
  "constant",
  "input",
  "package",
  "environment",
  "comment",
  "last",
] as const;
type Versions = Record<(typeof EDITS)[number], number>;

/** The steps that each use one of the things that may be edited. */
const STEPS = [
  (versions) => `.mapValues((n) => (seen.add(n), n + ${versions.callback}))`,
  () => ".mapValues((n) => helper(n))",
  () => ".filter(([, n]) => n % 11 !== SETTINGS.constant % 11)",
  () => ".mapValues((n) => shift(n))",
  () => ".mapValues((n) => n + FROM_ENVIRONMENT)",
];
const BARRIERS = [
  ".reduceByKey((a, b) => a + b, 2)",
  ".cache()",
  ".sortBy(([, n]) => n, true, 2)",
  ".repartition(3)",
];

function generatedJob(below: (limit: number) => number) {
  const steps = STEPS.map((step) => ({
    step,
    order: below(1000),
    barrier: BARRIERS[below(BARRIERS.length)],
  }));
  steps.sort((a, b) => a.order - b.order);
  return (versions: Versions) => ({
    "job.ts": `${"// A comment.\n".repeat(versions.comment)}
      import { readFileSync } from "node:fs";
      import { Context } from "stagelight";
      import { shift } from "shift";
      import { helper } from "./helper";
      process.env.OFFSET = readFileSync("offset.env", "utf8");
      const FROM_ENVIRONMENT = Number(process.env.OFFSET);
      const SETTINGS = { constant: ${versions.constant} };
      const sc = new Context({ master: "local[1]" });
      const seen = sc.accumulator(0);
      const pairs = sc.jsonFile("input.jsonl", { onMalformed: "skip" }).map(({ n }) => [n % 13, n])
        ${steps.map(({ step, barrier }) => `${step(versions)}${barrier}`).join("\n")};
      const last = pairs.map(([key, n]) => key * n + ${versions.last});
      const outside = pairs.mapValues((n) => n + Number(process.env.OFFSET)).repartition(2);
      console.log(JSON.stringify([await last.collect(), await outside.collect(), seen.value, sc.skippedRecords]));`,
    "helper.ts": `import crypto from "node:crypto";
      export const helper = (n: number) => n * ${versions.helper + 1} + crypto.createHash("md5").digest()[0];`,
    "input.jsonl": `${Array.from({ length: 50 }, (_, n) => `{"n":${n + versions.input}}\n`).join("")}{oops\n`,
    "node_modules/shift/package.json": '{ "name": "shift", "version": "1.0.0" }',
    "node_modules/shift/index.js": `exports.shift = (n) => n + ${versions.package};`,
    "offset.env": String(versions.environment),
  });
}

test.for([1, 2])(
  "after every edit of generated job %i, the watched result is a fresh run's",
  async (seed) => {
    let state = seed;
    const below = (limit: number) => (state = (state * 48271) % 2147483647) % limit;
    const filesAt = generatedJob(below);
    const versions = Object.fromEntries(EDITS.map((edit) => [edit, 0])) as Versions;
    const { next, read, write, stagelight } = watching(filesAt(versions));
    let before = (await next()).stdout;

    const edits = EDITS.map((edit) => ({ edit, order: below(1000) })).sort((a, b) => a.order - b.order);
    for (const { edit } of edits) {
      versions[edit] += 1 + below(3);
      for (const [file, text] of Object.entries(filesAt(versions)))
        // Only the job's own code knows that it reads its settings, so it is saved too.
        if (read(file) !== text || (edit === "environment" && file === "job.ts")) write(file, text);
      const [watched, fresh] = await Promise.all([next(), stagelight("run", "job.ts")]);
      expect(fresh.code, fresh.stderr).toBe(0);
      expect(watched.stdout, edit).toBe(fresh.stdout);
      expect(watched.stdout === before, edit).toBe(edit === "comment");
      expect(watched.stderr).toContain("reads the environment");
      if (edit === "comment" || edit === "last")
        expect(watched.stderr.match(/Computed again/g), watched.stderr).toHaveLength(1);
      before = watched.stdout;
    }
  },
);

test("a save cancels the run in progress, and a failure does not end the watch", async () => {
  const { next, printed, write } = watching({ "job.ts": 'console.log("first"); for (;;);' });
  await printed("first");
  write("job.ts", 'import "./helper";');
  expect((await next()).stderr).toMatch(/Cancelled[^]*helper[^]*Failed/);
  write("helper.ts", "const = ;");
  expect((await next()).stderr).toContain("Failed");
  write("helper.ts", 'console.log("mended");');
  expect((await next()).stdout).toBe("mended\n");
});

test("a rerun finds the process as a first run does, with the same ids and listeners", async () => {
  const job = `import { Context } from "stagelight";
    const listeners = ["beforeExit", "SIGINT"].map((event) => process.listenerCount(event));
    const sc = new Context({ master: "local[1]" });
    const numbers = sc.range(0, 100);
    console.log(numbers.id, listeners, await numbers.map((n) => n).sum());`;
  const { next, write } = watching({ "job.ts": job });
  expect((await next()).stdout).toBe("0 [ 0, 0 ] 4950\n");
  write("job.ts", `${job}\n`);
  expect((await next()).stdout).toBe("0 [ 0, 0 ] 4950\n");
});

const SHUFFLING = `import { Context } from "stagelight";
  console.log(await new Context({ master: "local[1]" }).range(0, 9).distinct().count());`;

test.for(["SIGINT", "SIGKILL"])("the store is private, and is gone after %s", async (signal) => {
  const { next, write, read, child, ended, temp } = watching(
    { "job.ts": SHUFFLING },
    "--report",
    "report.json",
  );
  await next();
  write("job.ts", `// Moved.\n${SHUFFLING}`);
  expect((await next()).stderr).toContain("1 stage reused");
  expect(JSON.parse(read("report.json")).executions[0].stages.map(({ status }) => status)).toEqual([
    "reused",
    "done",
  ]);
  const [store] = fs.readdirSync(temp);
  expect(fs.statSync(`${temp}/${store}`).mode & 0o777).toBe(0o700);

  child.kill(signal);
  expect((await ended).code).toBe(signal === "SIGINT" ? 130 : null);
  await eventually(() => fs.readdirSync(temp).length === 0);
});
