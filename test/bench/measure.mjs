// Timing whole processes, and printing what came of it.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const CLI = fileURLToPath(new URL("../../dist/cli/main.cjs", import.meta.url));
const MEMORY_SAMPLE_MS = 250;

/** The command that runs a file of this folder through the CLI. */
export function stagelight(file, flags, ...args) {
  return [
    process.execPath,
    CLI,
    "run",
    fileURLToPath(new URL(file, import.meta.url)),
    ...flags,
    "--",
    ...args,
  ];
}

/** Runs a command, and gives its output, its seconds and, if asked, the peak megabytes of all its processes. */
export async function measure([command, ...args], { watchMemory = false, env } = {}) {
  const started = performance.now();
  const child = spawn(command, args, { env: { ...process.env, ...env } });
  let megabytes = 0;
  const sample = () => (megabytes = Math.max(megabytes, residentMegabytes(child.pid)));
  const sampler = watchMemory ? setInterval(sample, MEMORY_SAMPLE_MS) : undefined;
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  clearInterval(sampler);
  if (code !== 0) throw new Error(`${command} ${args.join(" ")} failed:\n${stderr.slice(-2000)}`);
  return { seconds: (performance.now() - started) / 1000, megabytes, stdout: stdout.trim(), stderr };
}

/** Runs the contenders in turn, forwards and backwards, so that a change in the machine's load hits them all. */
export async function inTurn(rounds, contenders) {
  const results = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    const order = round % 2 ? Object.entries(contenders).reverse() : Object.entries(contenders);
    for (const [name, run] of order) results[name].push(await run());
  }
  return results;
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export function geometricMean(values) {
  return values.reduce((product, value) => product * value, 1) ** (1 / values.length);
}

export function printTable(title, rows) {
  const rounded = (value) =>
    typeof value === "number" ? Number(value.toPrecision(value < 1000 ? 3 : 4)) : value;
  const roundedRow = (row) =>
    Object.fromEntries(Object.entries(row).map(([name, value]) => [name, rounded(value)]));
  console.log(`\n${title}`);
  console.table(Object.fromEntries(Object.entries(rows).map(([name, row]) => [name, roundedRow(row)])));
}

function residentMegabytes(root) {
  const listing = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" });
  const processes = listing
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number));
  const kilobytes = (pid) =>
    processes.reduce(
      (sum, [id, parent, own]) => sum + (id === pid ? own : parent === pid ? kilobytes(id) : 0),
      0,
    );
  return kilobytes(root) / 1024;
}

/** The median of one field of some runs. */
export function medianOf(runs, field = "seconds") {
  return median(runs.map((run) => run[field]));
}
