import { gunzipSync, gzipSync } from "node:zlib";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { contentsOf, fileWith, folderWith, newTally, outcomeAtEverySplit, read, save } from "./support";

const ENCODERS = {
  "utf-8": (text) => Buffer.from(text),
  "utf-16le": (text) => Buffer.from(text, "utf16le"),
  "utf-16be": (text) => Buffer.from(text, "utf16le").swap16(),
};

describe("reading lines", () => {
  test("any text gives the same lines at any split size", async () => {
    const text = fc.string({
      unit: fc.constantFrom("a", " ", "é", "漢", "😀", "\u2028", "\u0a0d", "\n", "\r", "\r\n"),
      maxLength: 25,
      size: "max",
    });
    await fc.assert(
      fc.asyncProperty(
        text,
        fc.constantFrom(...Object.keys(ENCODERS)),
        fc.boolean(),
        async (content, encoding, marked) => {
          const path = fileWith(ENCODERS[encoding]((marked ? "\ufeff" : "") + content));
          const lines = content.split(/\r\n|\r|\n/);
          if (lines.at(-1) === "") lines.pop();
          expect(await outcomeAtEverySplit("text", path, { encoding })).toEqual({
            records: lines,
            skipped: 0,
          });
        },
      ),
      { seed: 1, numRuns: 100 },
    );
  });

  test.each(["\r\n", "\r", "😀\n"])("%j may straddle the edge of a block", async (ending) => {
    for (let length = 65_530; length <= 65_537; length++) {
      const content = `${"x".repeat(length)}${ending}next${ending}`;
      const lines = content.split(/\r\n|\r|\n/).slice(0, -1);
      expect(await read("text", fileWith(content))).toEqual(lines);
      expect(await read("text", fileWith(gzipSync(content), "a.gz"))).toEqual(lines);
    }
  });

  test("a line in another encoding is named, or skipped and counted", async () => {
    const path = fileWith(Buffer.from("one\r\ntwo\rcaf\xe9 \x80\nfour", "latin1"));
    expect((await outcomeAtEverySplit("text", path)).error).toMatch(
      /^FILE, line 3: the text is not valid UTF-8/,
    );
    expect(await outcomeAtEverySplit("text", path, { onMalformed: "skip" })).toEqual({
      records: ["one", "two", "four"],
      skipped: 1,
    });
    expect(await read("text", path, { encoding: "windows-1252" })).toEqual(["one", "two", "café €", "four"]);
  });

  test.each([
    ["utf-8", "windows-1252"],
    ["utf-16le", "windows-1252"],
    ["utf-16le", "utf-8"],
    ["utf-16be", "utf-16le"],
  ])(
    "the byte-order mark of %s in a file read as %s is an error, which is not skipped",
    async (saved, encoding) => {
      const bytes = ENCODERS[saved]('\ufeff"café"\n"two"\n');
      for (const path of [fileWith(bytes), fileWith(gzipSync(bytes), "a.gz")]) {
        for (const format of ["text", "wholeText", "json", "csv"]) {
          await expect(read(format, path, { encoding, onMalformed: "skip" })).rejects.toThrow(
            `Read it with { encoding: "${saved}" }`,
          );
        }
      }
    },
  );

  test("each byte counts as read once", async () => {
    const tally = newTally();
    await read("text", fileWith("some line\n".repeat(20_000)), { minPartitions: 7 }, tally);
    expect(tally.bytesRead).toBe(200_000);
  });

  test("a line past the limit is refused, however long it goes on", async () => {
    const megabyte = gzipSync("x".repeat(2 ** 20));
    const path = fileWith(Buffer.concat([gzipSync("short\n"), ...Array(2000).fill(megabyte)]), "a.gz");
    await expect(read("text", path)).rejects.toThrow("line 2: the line is longer than the limit of 128 MB");
  });
});

test("whole files keep their line ends and lose their byte-order mark", async () => {
  const folder = folderWith({ a: "\ufeffone\r\ntwo", b: "", "c.gz": gzipSync("three\n") });
  expect(await read("wholeText", folder, { minPartitions: 9 })).toEqual([
    [`${folder}/a`, "one\r\ntwo"],
    [`${folder}/b`, ""],
    [`${folder}/c.gz`, "three\n"],
  ]);
});

describe("saving lines", () => {
  test("a record that is no string is written as JSON", async () => {
    expect(contentsOf(await save("text", [["a", ["b", 1]], [], [2]]))).toEqual({
      "part-00000": 'a\n["b",1]\n',
      "part-00001": "",
      "part-00002": "2\n",
      _SUCCESS: "",
    });
  });

  test.each([{}, { compression: "gzip" }])("lines read back the same with %j", async (options) => {
    const lines = ["\ufeffmarked", "", ...Array.from({ length: 30_000 }, (_, i) => `línea ${i} 😀`), ""];
    expect(await read("text", await save("text", [lines, []], options))).toEqual(lines);
  });

  test("zlib unpacks a compressed part", async () => {
    const folder = await save("text", [Array(50_000).fill("again")], { compression: "gzip" });
    expect(gunzipSync(readFileSync(`${folder}/part-00000.gz`)).toString()).toBe("again\n".repeat(50_000));
  });

  test("half of a character is an error, not a replacement character", async () => {
    await expect(save("text", [["fine", "😀".slice(0, 1)]])).rejects.toThrow("lone surrogate");
  });
});
