import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { PIECES_VARIABLE } from "../../../engine/plan/events";
import { sharedContext, temporaryFolder, upTo } from "../rdd/support";

const sc = sharedContext();
// Hashes hardly shrink, so the file is large enough to get a thread of its own.
const LINES = upTo(120_000).map((line) => createHash("sha256").update(`${line}`).digest("hex"));
const PACKED = gzipSync(`${LINES.join("\n")}\n`, { level: 1 });

function read(bytes: Uint8Array) {
  const file = path.join(temporaryFolder(), "lines.txt.gz");
  fs.writeFileSync(file, bytes);
  return sc.textFile(file);
}

test("a large gzip file is one partition, with the lines of all its members in order", async () => {
  const lines = read(Buffer.concat([PACKED, gzipSync("x\n".repeat(1_000_000))]));
  expect(lines.getNumPartitions()).toBe(1);
  expect(await lines.take(2)).toEqual(LINES.slice(0, 2));
  expect((await lines.filter((line) => line !== "x").collect()).join()).toBe(LINES.join());
  expect(await lines.count()).toBe(LINES.length + 1_000_000);
});

test("a thread that assists, and unpacks the file itself, agrees on where its pieces end", async () => {
  vi.stubEnv(PIECES_VARIABLE, "forced");
  onTestFinished(() => void vi.unstubAllEnvs());
  const [middle, last, flag] = [LINES[60_000], LINES.at(-1), path.join(temporaryFolder(), "last")];
  const lines = read(PACKED).map((line) => {
    if (line === last) fs.writeFileSync(flag, "");
    while (line === middle && !fs.existsSync(flag))
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    return line;
  });
  expect((await lines.collect()).join()).toBe(LINES.join());
});

test("one that is cut short is refused", async () => {
  await expect(read(PACKED.subarray(0, -100)).count()).rejects.toThrow(
    "lines.txt.gz is cut short, damaged or not gzip: unexpected end of file.",
  );
});
