import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import * as os from "node:os";
import path, { basename } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { addDays, format } from "date-fns";
import { de } from "date-fns/locale/de";
import _ from "lodash";
import Papa from "papaparse";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import * as helpers from "./fixtures/helpers";
import { Level, shout } from "./fixtures/helpers";
import rates from "./fixtures/rates.json";
import { capture, connect, run } from "./ship";

const MODULE_CONSTANT = 7;

describe("variables", () => {
  it("carries those of blocks, functions and the module", async () => {
    const local = 2;
    {
      const inner = 3;
      expect(await run((x: number) => x * local * inner * MODULE_CONSTANT, 1)).toBe(42);
    }
  });

  it("takes each value as it is at the capture", async () => {
    const { task } = connect();
    const filters = [];
    const banned = [9];
    let i = 0;
    while (++i <= 2) filters.push(task((x: number) => x !== i && !banned.includes(x)));
    banned.push(3);
    const kept = [];
    for (const x of [1, 2, 3]) if ((await filters[0](x)) && (await filters[1](x))) kept.push(x);
    expect(kept).toEqual([3]);
  });

  it("reads a constant that is declared further down at the action", async () => {
    const later = connect().task((x: number) => triple(x));
    const triple = (x: number) => x * 3;
    expect(await later(2)).toBe(6);
  });

  it("keeps a variable that was undefined at the capture undefined", async () => {
    let previous: number | undefined = undefined;
    const read = connect().task(() => previous);
    previous = 1;
    expect(await read()).toBeUndefined();
  });

  it("tells a shadowed global from the real one", async () => {
    const JSON = { parse: () => "mine" };
    expect(await run(() => [JSON.parse(), Math.max(1, 2), typeof window])).toEqual(["mine", 2, "undefined"]);
  });

  it("keeps two closures of one factory apart", async () => {
    const adder = (n: number) => (x: number) => x + n;
    const [one, ten] = [adder(1), adder(10)];
    expect(await run((x: number) => one(ten(x)), 0)).toBe(11);
  });

  it("copies a global that the program set, and refuses to read it through globalThis", async () => {
    const global = globalThis as { tariff?: number };
    global.tariff = 3;
    try {
      // @ts-expect-error it is not declared
      const read = connect().task(() => tariff);
      // @ts-expect-error nor here
      expect(capture(() => globalThis.tariff)).toThrow("`globalThis.tariff` is set only in this process");
      delete global.tariff;
      expect(await read()).toBe(3);
    } finally {
      delete global.tariff;
    }
  });
});

describe("kinds of function", () => {
  it("carries mutual recursion", async () => {
    const isEven = (n: number): boolean => n === 0 || isOdd(n - 1);
    const isOdd = (n: number): boolean => n !== 0 && isEven(n - 1);
    expect(await run((n: number) => [isEven(n), isOdd(n)], 7)).toEqual([false, true]);
  });

  it("carries generators, async functions, methods and accessors", async () => {
    const key = "computed";
    const tools = {
      base: 1,
      *upTo(n: number) {
        for (let i = this.base; i <= n; i++) yield i;
      },
      async "with space"() {
        return 4;
      },
      [key]() {
        return 5;
      },
      get six() {
        return this.base + 5;
      },
    };
    const all = async () => [...tools.upTo(3), await tools["with space"](), tools.computed(), tools.six];
    expect(await run(all)).toEqual([1, 2, 3, 4, 5, 6]);
  });

  it("carries bound and native functions", async () => {
    const scale = function (this: { by: number }, a: number, b: number) {
      return this.by * a * b;
    }.bind({ by: 2 }, 3);
    const { floor } = Math;
    const hasOwn = Object.prototype.hasOwnProperty;
    expect(await run((x: number) => [floor(scale(x)), hasOwn.call({ x }, "x")], 1.1)).toEqual([6, true]);
    expect(await run(Number, "12")).toBe(12);
  });

  it("keeps a function's name and properties", async () => {
    const tagged = Object.assign(() => 1, { tag: "t" });
    const named = () => 2;
    expect(await run(() => [tagged.tag, named.name])).toEqual(["t", "named"]);
  });

  it("loads modules from inside a function", async () => {
    const load = async () => [(await import("node:path")).basename("a/b"), import.meta.url];
    expect(await run(load)).toEqual(["b", import.meta.url]);
  });
});

describe("modules", () => {
  it("carries helpers, enums and JSON from other files, and only what is used", async () => {
    const describe = (word: string) => [shout(word), helpers.shout("b"), Level[Level.High], rates.EUR];
    expect(await run(describe, "a")).toEqual(["A!", "B!", "High", 1.1]);
  });

  it("refers to Node's modules", async () => {
    const compress = promisify(gzip);
    const use = async (file: string) => [
      basename(file),
      path.extname(file),
      os.EOL,
      typeof readFileSync,
      createHash("md5").update(file).digest("hex").length,
      (await compress(file))[0],
    ];
    expect(await run(use, "a/b.txt")).toEqual(["b.txt", ".txt", os.EOL, "function", 32, 0x1f]);
  });

  it("refers to CommonJS packages", async () => {
    const { copy, capturer } = connect();
    expect(await copy([_, _.camelCase, Papa])).toSatisfy(
      (copies: unknown[]) => copies[0] === _ && copies[1] === _.camelCase && copies[2] === Papa,
    );
    expect(capturer.capture(() => _.sum([1])).modules).toEqual([expect.stringMatching(/lodash\.js$/)]);
  });

  it("refers to ES packages", async () => {
    const next = (day: Date) => format(addDays(day, 1), "EEEE", { locale: de });
    expect(await run(next, new Date(2024, 0, 1))).toBe("Dienstag");
    expect(await run((x: string) => z.object({ n: z.coerce.number() }).parse({ n: x }), "4")).toEqual({
      n: 4,
    });
  });

  it("copies a function that a package made", async () => {
    expect(await run(_.property("a"), { a: 1 })).toBe(1);
  });
});
