import fs from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { sharedContext, temporaryFolder } from "../rdd/support";

const sc = sharedContext({ master: "local[1]" });
const inTask = async (f) => sc.parallelize([" a "], 1).map(f).first();

function patch(holder, key, descriptor) {
  const original = Object.getOwnPropertyDescriptor(holder, key);
  Object.defineProperty(holder, key, { configurable: true, ...descriptor });
  const undo = () => void (original ? Object.defineProperty(holder, key, original) : delete holder[key]);
  onTestFinished(undo);
  return undo;
}

describe("a member that the program added", () => {
  test("travels with its variables, and is gone when the program removes it", async () => {
    const bonus = 10;
    patch(Math, "TAU", { value: 6.28 });
    patch(Array.prototype, "total", {
      value() {
        return this.reduce((a, b) => a + b, bonus);
      },
    });
    const undo = patch(String.prototype, "second", {
      get() {
        return this[1];
      },
    });
    const use = (text) => [[1, 2].total(), text.second, Math.TAU];
    expect(await inTask(use)).toEqual([13, "a", 6.28]);
    undo();
    expect(await inTask(use)).toEqual([13, undefined, 6.28]);
  });

  test("reaches the methods of classes and the recipe of a broadcast", async () => {
    patch(Math, "TAU", { value: 6.28 });
    class Circle {
      around() {
        return Math.TAU;
      }
    }
    const shared = sc.broadcast(() => Math.TAU);
    expect(await inTask(() => new Circle().around())).toBe(6.28);
    expect(await inTask(() => shared.value())).toBe(6.28);
  });

  test("that cannot travel is an error only where it is used", async () => {
    const pending = Promise.resolve(1);
    patch(Array.prototype, "later", { get: () => pending.then(String) });
    expect(await inTask(() => ({ later: 1 }).later)).toBe(1);
    await expect(inTask(() => [].later)).rejects.toThrow(
      "`pending`, used by `Array.prototype.later`, is a promise",
    );
  });

  test("may not keep state, or differ within a stage", async () => {
    let calls = 0;
    patch(Math, "count", { value: () => ++calls });
    await expect(inTask(() => Math.count())).rejects.toThrow("A task changed `calls`");
    patch(Math, "TAU", { value: 6 });
    const first = sc.range(1).map(() => Math.TAU);
    patch(Math, "TAU", { value: 7 });
    await expect(first.map((n) => n + Math.TAU).collect()).rejects.toThrow("`Math.TAU` changed between");
  });
});

test("toJSON applies in callbacks and saves, added or replaced", async () => {
  for (const { prototype } of [BigInt, Date]) {
    patch(prototype, "toJSON", {
      value() {
        return `#${Number(this)}`;
      },
    });
  }
  expect(await inTask(() => JSON.stringify([1n, new Date(2)]))).toBe('["#1","#2"]');
  const folder = `${temporaryFolder()}/out`;
  await sc.parallelize([{ at: new Date(2) }], 1).saveAsJsonFile(folder);
  expect(fs.readFileSync(`${folder}/part-00000.jsonl`, "utf8")).toBe('{"at":"#2"}\n');
});

describe("a built-in that the program replaced is refused where code names it", () => {
  test("a method", async () => {
    patch(String.prototype, "normalize", { value: () => "mine" });
    await expect(inTask((text) => text.normalize())).rejects.toThrow(
      "`String.prototype.normalize` has been replaced",
    );
    expect(await inTask((text) => text.trim())).toBe("a");
  });

  test("a mock, and a bound function", async () => {
    const mock = vi.spyOn(Math, "cbrt").mockReturnValue(1);
    onTestFinished(() => mock.mockRestore());
    patch(Math, "hypot", { value: Math.max.bind(Math) });
    await expect(inTask(() => Math.cbrt(8))).rejects.toThrow("`Math.cbrt` has been replaced");
    await expect(inTask(() => Math.hypot(3, 4))).rejects.toThrow("`Math.hypot` has been replaced");
    expect(await inTask(() => ({ cbrt: 2 }).cbrt)).toBe(2);
  });

  test("the clock, and fetch", async () => {
    expect(await inTask(() => typeof fetch)).toBe("function");
    patch(globalThis, "fetch", { value: () => "mine" });
    await expect(inTask(() => typeof fetch)).rejects.toThrow("`fetch` has been replaced");
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => void vi.useRealTimers());
    await expect(inTask(() => new Date())).rejects.toThrow("`Date` has been replaced");
  });
});

test("a global of the program's is an error by any way through globalThis", async () => {
  patch(globalThis, "tariff", { value: 5, enumerable: true });
  patch(globalThis, "hidden", { value: 5 });
  const alias = globalThis;
  const name = "tariff";
  for (const read of [() => alias.tariff, () => globalThis[name], () => globalThis.hidden])
    await expect(inTask(read)).rejects.toThrow(/`globalThis.\w+` is set only in this process/);
  expect(await inTask(() => [typeof alias.structuredClone, tariff])).toEqual(["function", 5]);
});

describe("the environment", () => {
  test("a worker that has used dates follows a change of time zone", async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    const hours = [];
    for (const zone of ["UTC", "Asia/Tokyo", "America/Lima"]) {
      vi.stubEnv("TZ", zone);
      hours.push(await inTask(() => new Date(0).getHours()));
    }
    expect(hours).toEqual([0, 9, 19]);
  });

  test("a worker follows changes of process.argv", async () => {
    patch(process, "argv", { value: ["node", "job", "north"] });
    expect(await inTask(() => process.argv.slice(2))).toEqual(["north"]);
    process.argv.splice(2, 1, "south", "east");
    expect(await inTask(() => process.argv.slice(2))).toEqual(["south", "east"]);
  });

  test("a variable that only eval names is not defined", async () => {
    const onDriver = 1;
    await expect(inTask(() => eval("onDriver"))).rejects.toThrow(/onDriver|eval/);
    expect(eval("onDriver")).toBe(onDriver);
  });

  test("a copy in the place of process.env is refused if it matters", async () => {
    patch(process, "env", { value: { ...process.env, REGION_OF_TEST: "north" } });
    await expect(inTask(() => process.env.REGION_OF_TEST)).rejects.toThrow("`process.env` was replaced");
    expect(await inTask(() => process.env.PATH)).toBe(process.env.PATH);
  });
});
