// The benchmarks' inputs: seeded, so the same bytes on every machine, and kept between runs.
import { createWriteStream, existsSync, mkdirSync, renameSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { pipeline } from "node:stream/promises";

const LINES_PER_WRITE = 10_000;

/** The folder that holds the files of `job`, at `scale` times the usual size. */
export async function inputFor(job, scale = 1) {
  const folder = path.join(os.tmpdir(), "stagelight-bench", `${job}-${scale}`);
  if (existsSync(folder)) return folder;
  const unfinished = `${folder}.${process.pid}`;
  mkdirSync(unfinished, { recursive: true });
  for (const [name, [lines, lineAt]] of Object.entries(filesOf(scale)[job])) {
    await pipeline(textOf(lines, lineAt), createWriteStream(path.join(unfinished, name)));
  }
  renameSync(unfinished, folder);
  return folder;
}

function filesOf(scale) {
  const random = seededRandom(42);
  const below = (limit) => Math.floor(random() * limit);
  const zipf = (limit) => Math.floor(limit ** random()) - 1;
  const several = (count, make) => Array.from({ length: count }, make);
  const letters = (count) => String.fromCharCode(...several(count, () => 97 + below(26)));
  const words = several(200_000, () => letters(2 + below(9)));
  const [pages, users] = [300_000 * scale, 1_000_000 * scale];

  const hit = (index) =>
    JSON.stringify({
      time: 1_700_000_000 + index,
      user: `u${below(users)}`,
      path: `/${words[zipf(50_000)]}`,
      status: random() < 0.9 ? 200 : 500,
      bytes: below(100_000),
      agent: `Mozilla/5.0 (${words[below(50)]}; café)`,
    });
  const record = (index) =>
    `${letters(10)} ${String(index).padStart(10, "0")} ${words[below(1000)].padEnd(77, ".")}`;
  const point = () => {
    const label = random() < 0.5 ? -1 : 1;
    return [label, ...several(10, () => (random() * 2 - 1 + label * 0.2).toFixed(4))].join(" ");
  };

  return {
    wordcount: {
      "words.txt": [3_000_000 * scale, () => several(12, () => words[zipf(words.length)]).join(" ")],
    },
    logs: { "logs.jsonl": [2_000_000 * scale, hit] },
    pagerank: {
      "links.txt": [3_000_000 * scale, () => `${below(pages)} ${Math.floor(pages * random() ** 2)}`],
    },
    sort: { "records.txt": [2_500_000 * scale, record] },
    join: {
      "users.csv": [users, (index) => `u${index},country${below(200)}`],
      "orders.csv": [5_000_000 * scale, () => `u${below(users)},${below(10_000)}`],
    },
    regression: { "points.txt": [2_000_000 * scale, point] },
  };
}

function* textOf(lines, lineAt) {
  for (let start = 0; start < lines; start += LINES_PER_WRITE) {
    const length = Math.min(LINES_PER_WRITE, lines - start);
    yield Array.from({ length }, (_, offset) => `${lineAt(start + offset)}\n`).join("");
  }
}

/** Mulberry32. */
function seededRandom(state) {
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}
