import fs from "node:fs";
import { afterEach, describe, expect, test } from "vitest";
import { upTo } from "../rdd/support";
import { persisted, rdd, Rig, shuffled } from "./rig";

let rig: Rig;
afterEach(() => rig.expectNoBookkeeping());

function run(node) {
  rig.submit(node);
  return rig.finish();
}

describe("with room for four blocks", () => {
  const start = () => (rig = new Rig({ threads: 1, pages: 4 }));

  test.each([
    ["MEMORY_AND_DISK", "disk"],
    ["MEMORY_ONLY", "none"],
  ])("%s keeps the first four partitions in memory, in every pass", (level, rest) => {
    start();
    const cached = persisted(rdd("a", 6), level);
    for (let pass = 0; pass < 2; pass++) {
      run(cached);
      expect(rig.placesOf(cached)).toEqual([...Array(4).fill("memory"), rest, rest]);
    }
  });

  test("DISK_ONLY takes none of it", () => {
    start();
    const cached = persisted(rdd("a", 2), "DISK_ONLY");
    run(cached);
    expect(rig.placesOf(cached)).toEqual(["disk", "disk"]);
  });

  test.each([
    ["MEMORY_AND_DISK", "disk"],
    ["MEMORY_ONLY", "none"],
  ])("the RDD that was used longest ago makes room, if it is %s", (level, place) => {
    start();
    const [a, b, c] = ["a", "b", "c"].map((label) => persisted(rdd(label, 2), level));
    for (const node of [a, b, a, c]) run(node);
    expect([a, b, c].map((node) => rig.placesOf(node)[1])).toEqual(["memory", place, "memory"]);
  });

  test("what a run has yet to read is not evicted for what it writes", () => {
    start();
    const a = persisted(rdd("a", 4), "MEMORY_ONLY");
    run(a);
    const b = persisted(rdd("b", 4, a));
    run(b);
    expect([rig.placesOf(a), rig.placesOf(b)]).toEqual([Array(4).fill("memory"), Array(4).fill("disk")]);
  });

  test("shuffle output moves to disk before the cache does, and is still used", () => {
    start();
    const [a, reader, c] = [
      persisted(rdd("a", 2)),
      rdd("r", 1, shuffled(rdd("m", 2))),
      persisted(rdd("c", 2)),
    ];
    for (const node of [a, reader, c]) run(node);
    expect([...rig.placesOf(a), ...rig.placesOf(c)]).toEqual(Array(4).fill("memory"));
    expect(run(reader)).toEqual(["r0"]);
  });

  test("a block that cannot be moved to disk is dropped", () => {
    start();
    const [a, b] = [persisted(rdd("a", 4)), persisted(rdd("b", 1))];
    run(a);
    const folder = rig.store.scratch.path;
    fs.rmdirSync(folder);
    fs.writeFileSync(folder, "in the way");
    run(b);
    fs.rmSync(folder);
    fs.mkdirSync(folder);
    expect([rig.placesOf(a), rig.placesOf(b)]).toEqual([["none", "memory", "memory", "memory"], ["memory"]]);
  });
});

test("a loop keeps its latest rounds, and an old one is computed again if it is wanted", () => {
  rig = new Rig();
  const rounds = [rdd("0.", 1)];
  for (const round of upTo(50)) {
    rounds.push(rdd(`${round + 1}.`, 1, shuffled(rounds[round])));
    expect(run(rounds.at(-1))).toHaveLength(2);
  }
  expect(fs.readdirSync(rig.store.scratch.path)).toHaveLength(8);
  expect(run(rounds[2])).toEqual(["0.0", "1.0", "2.0"]);
});

test("a loop with long rounds soon stops redoing them", () => {
  rig = new Rig();
  let state = rdd("start", 1);
  const tasksInRound = upTo(10).map(() => {
    const before = rig.started.length;
    run((state = rdd("state", 1, shuffled(state))));
    for (let side = 0; side < 12; side++) run(rdd("other", 1, shuffled(rdd("source", 1))));
    return rig.started.length - before;
  });
  expect(tasksInRound[1]).toBeGreaterThan(26);
  expect(tasksInRound.slice(-5)).toEqual(Array(5).fill(26));
});

test("a full disk is cleared of what can be computed again, and only then fails the run", async () => {
  rig = new Rig();
  const [spare, needed] = [persisted(rdd("spare", 1)), persisted(rdd("needed", 2))];
  const checkpoint = Object.assign(persisted(rdd("checkpoint", 1)), { checkpoint: "wanted" });
  for (const node of [spare, needed, checkpoint]) run(node);
  const { outcome } = rig.submit(rdd("x", 2, needed));
  const diskFull = { isPermanent: true, code: "ENOSPC" };
  for (const task of ["x0", "x1"]) rig.fail(task, diskFull);
  expect([spare, needed, checkpoint].map((node) => rig.placesOf(node)[0])).toEqual(["none", "disk", "disk"]);
  rig.succeed("x0");
  rig.fail("x1", diskFull);
  expect(await outcome).toBe("x1 failed");
});
