import fs from "node:fs";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { beforeAll, describe, expect, test } from "vitest";
import { temporaryFolder } from "../rdd/support";
import type { Fault } from "./minio";
import { minio, range, runJob, sc, through } from "./support";

const ROWS = 150_000;
const SUM = (ROWS * (ROWS - 1)) / 2;
const rowOf = (n: number) => ({ n, text: `a, "b"\n${Math.sin(n)}`, other: Math.cos(n) });
/** Several ranges long, with lines that cross their ends. */
const LONG_TEXT = `${"é".repeat(499)}\n`.repeat(20_000);

beforeAll(async () => {
  const rows = range(ROWS).map(rowOf);
  await minio.put("big.jsonl", rows.map((row) => JSON.stringify(row) + "\n").join(""));
  await minio.put(
    "big.csv",
    `n,text\n${rows.map(({ n, text }) => `${n},"${text.replaceAll('"', '""')}"\n`).join("")}`,
  );
});

test("every reader takes an object, a folder, a glob and a list", async () => {
  await minio.put("logs/", "");
  await minio.put("logs/_SUCCESS", "");
  await minio.put("logs/a +%ü&.txt", "one\ntwo\n");
  await minio.put("logs/b.txt.gz", gzipSync("three\n"));
  await minio.put("logs/deep/c.txt", "four");
  await minio.put("logs/empty.txt", "");
  await minio.put("logs-2/d.txt", "five");
  const lines = (path: string) => sc.textFile(path).collect();

  expect(await lines("s3://lake/logs/")).toEqual(["one", "two", "three", "four"]);
  expect(await lines("s3://lake/logs/a +%ü&.txt")).toEqual(["one", "two"]);
  expect(await lines("s3://lake/logs*/*.txt")).toEqual(["one", "two", "five"]);
  expect(await lines("s3://lake/logs-2,s3://lake/logs/*.gz")).toEqual(["five", "three"]);
  expect(await sc.wholeTextFiles("s3://lake/logs-2").collect()).toEqual([["s3://lake/logs-2/d.txt", "five"]]);
  const [[, bytes]] = await sc.binaryFiles("s3://lake/logs-2").collect();
  expect(Buffer.from(bytes).toString()).toBe("five");
});

test("a big object gives the same records however it is split", async () => {
  const local = `${temporaryFolder()}/table`;
  await sc.jsonFile("s3://lake/big.jsonl").coalesce(1).saveAsParquetFile(local);
  await minio.put("big.parquet", fs.readFileSync(`${local}/part-00000.parquet`));
  for (const minPartitions of [1, 5]) {
    for (const rows of [
      sc.jsonFile("s3://lake/big.jsonl", { minPartitions }),
      sc.csvFile("s3://lake/big.csv", { minPartitions, columns: { n: "number", text: "string" } }),
      sc.parquetFile("s3://lake/big.parquet", { minPartitions }),
    ]) {
      const intact = rows.filter((row) => row.text === rowOf(row.n).text);
      expect(await intact.map((row) => row.n).sum()).toBe(SUM);
    }
  }
});

test("six workers read an object, though one dies in the middle of it", async () => {
  const folder = JSON.stringify(temporaryFolder());
  const job = await runJob(`
    const fs = process.getBuiltinModule("node:fs");
    const six = new Context({ master: "local[6]" });
    const rows = six.jsonFile("s3://lake/big.jsonl", { minPartitions: 6 });
    const numbers = rows.mapPartitionsWithIndex(function* (partition, records) {
      // The tasks wait for each other, so each has a worker of its own.
      fs.writeFileSync(${folder} + "/started-" + partition, "");
      while (fs.readdirSync(${folder}).length < 6) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
      for (const { n } of records) {
        if (n === 10_000 && !fs.existsSync(${folder} + "/died")) {
          fs.writeFileSync(${folder} + "/died", "");
          process.exit(3);
        }
        yield n;
      }
    });
    const all = await numbers.collect().finally(() => six.stop());
    const isInOrder = all.every((n, index) => n === index);
    return { rows: all.length, isInOrder, hasDied: fs.existsSync(${folder} + "/died") };`);
  expect(job.error).toBeUndefined();
  expect(job.result).toEqual({ rows: ROWS, isInOrder: true, hasDied: true });
});

test("one who may read but not list gets an object, and a clear error for a folder", async () => {
  await minio.put("unlisted/a.txt", "one\n");
  // S3 tells such a user nothing of a missing key either.
  const env = await through(({ url }) => (/\/a\.txt(\?|$)/.test(url!) ? undefined : "deny"));
  const read = (path: string) => runJob(`return sc.textFile("s3://lake/${path}").collect()`, env);
  expect(await read("unlisted/a.txt")).toEqual({ result: ["one"], stderr: "" });
  expect((await read("unlisted")).error).toContain("Cannot reach s3://lake/unlisted: access is denied");
});

test("a folder of over 1,000 keys is read whole, with many requests at once", async () => {
  for (const hundred of range(11))
    await Promise.all(
      range(100).map((n) => minio.put(`many/${1000 + hundred * 100 + n}.csv`, `n\n${hundred * 100 + n}\n`)),
    );
  // No object is served until nine have been asked for.
  const held: (() => void)[] = [];
  const env = await through(async ({ url }) => {
    if (!url!.includes(".csv") || held.length >= 9) return undefined;
    await new Promise<void>((release) => held.push(release) === 9 && held.forEach((each) => each()));
  });
  const job = await runJob(`return sc.csvFile("s3://lake/many").map((row) => Number(row.n)).collect()`, env);
  expect(job).toEqual({ result: range(1100), stderr: "" });
  expect(held).toHaveLength(9);
});

test("where lists only the folders that can match", async () => {
  for (const day of range(3)) await minio.put(`days/day=${day}/a.jsonl`, `{"n":${day}}\n`);
  const urls: string[] = [];
  const env = await through(({ url }) => void urls.push(decodeURIComponent(url!)));
  const { result } = await runJob(
    `return sc.jsonFile("s3://lake/days", { where: { day: 1 } }).collect()`,
    env,
  );
  expect(result).toEqual([{ n: 1, day: 1 }]);
  expect(new Set(urls.join().match(/day=\d/g))).toEqual(new Set(["day=1"]));
});

test("throttling, cut connections and delay change no answer", async () => {
  const faults: Fault[] = ["throttle", "cut the request", "cut the body"];
  const tries = new Map<string, number>();
  const env = await through(async ({ method, url, headers }) => {
    const key = `${method} ${url} ${headers.range}`;
    tries.set(key, (tries.get(key) ?? 0) + 1);
    await setTimeout(10 * (tries.size % 4));
    return faults[tries.get(key)! - 1];
  });
  const job = await runJob(`return sc.jsonFile("s3://lake/big.jsonl").map((row) => row.n).sum()`, env);
  expect(job).toEqual({ result: SUM, stderr: "" });
});

test("each range is asked for once", async () => {
  await minio.put("long.txt", LONG_TEXT);
  const ranges: string[] = [];
  const env = await through(({ headers }) => void (headers.range && ranges.push(headers.range)));
  const job = await runJob(`return sc.wholeTextFiles("s3://lake/long.txt").count()`, env);
  expect(job).toEqual({ result: 1, stderr: "" });
  expect(ranges.length).toBeGreaterThan(2);
  expect(ranges).toEqual([...new Set(ranges)]);
});

test("a bucket in another region is read, also when several requests are redirected at once", async () => {
  const env = await through(({ headers }) =>
    headers.authorization!.includes("/eu-west-1/") ? undefined : "redirect",
  );
  const job = await runJob(`return sc.jsonFile("s3://lake/big.jsonl").map((row) => row.n).sum()`, env);
  expect(job).toEqual({ result: SUM, stderr: "" });
});

test("an object that is replaced after it was listed is an error", async () => {
  await minio.put("changing.txt", "old\n");
  const lines = sc.textFile("s3://lake/changing.txt");
  expect(await lines.collect()).toEqual(["old"]);
  await minio.put("changing.txt", "new\n");
  await expect(lines.collect()).rejects.toThrow(
    "s3://lake/changing.txt changed or went missing after the job listed it",
  );
});

test("so is one that is replaced between two of its ranges", async () => {
  await minio.put("long.txt", LONG_TEXT);
  const lines = `sc.textFile("s3://lake/long.txt", { minPartitions: 1 })`;
  const body = `return ${lines}.filter((line) => line === "é".repeat(499)).count()`;
  expect(await runJob(body)).toEqual({ result: 20_000, stderr: "" });

  let replaced: Promise<unknown> | undefined;
  const env = await through(async ({ headers }) => {
    const isLate = Number(/\d+/.exec(headers.range ?? "0")![0]) > LONG_TEXT.length;
    if (isLate) await (replaced ??= minio.put("long.txt", LONG_TEXT.toUpperCase()));
    return undefined;
  });
  expect((await runJob(body, env)).error).toContain("s3://lake/long.txt changed or went missing");
});

describe("a clear error, without the credentials", () => {
  const NO_KEYS = { AWS_ACCESS_KEY_ID: "", AWS_SECRET_ACCESS_KEY: "" };
  test.for([
    [
      "a wrong secret",
      "s3://lake/big.csv",
      { AWS_SECRET_ACCESS_KEY: "not-the-secret" },
      "the secret key is wrong",
    ],
    ["a wrong key", "s3://lake/big.csv", { AWS_ACCESS_KEY_ID: "not-the-key" }, "the access key is not known"],
    ["no credentials", "s3://lake/big.csv", NO_KEYS, "no AWS credentials could be loaded"],
    ["a missing bucket", "s3://pond/a", {}, "Cannot reach s3://pond/a: the bucket does not exist"],
    ["a missing object", "s3://lake/none", {}, "No file or folder matches s3://lake/none."],
    ["credentials in the path", "s3://not-the-key:not-the-secret@lake/a", {}, "has the form s3://bucket/key"],
  ] as const)("for %s", async ([, path, env, message]) => {
    const { error, details, stderr } = await runJob(`return sc.textFile("${path}").count()`, env);
    expect(error).toContain(message);
    for (const secret of [minio.env.AWS_ACCESS_KEY_ID, minio.env.AWS_SECRET_ACCESS_KEY, "not-the-"])
      expect(details + stderr).not.toContain(secret);
  });

  test("for a store that stays busy", async () => {
    const env = { ...(await through(() => "throttle")), AWS_MAX_ATTEMPTS: "2" };
    const { error } = await runJob(`return sc.textFile("s3://lake/big.csv").count()`, env);
    expect(error).toContain("S3 answered with the status 503 (SlowDown)");
  });
});
