import { afterEach, describe, expect, test } from "vitest";
import { seededRandom } from "../../../engine/statistics/random";
import { upTo } from "../rdd/support";
import { persisted, rdd, Rig, shuffled } from "./rig";

let rig: Rig;
afterEach(() => rig.expectNoBookkeeping());

/** a ⇉ b ⇉ c */
function chain(count = 2) {
  const a = rdd("a", count);
  const b = rdd("b", count, shuffled(a));
  return { a, b, c: rdd("c", count, shuffled(b)) };
}

describe("stages", () => {
  test("start when all of their input is there", async () => {
    rig = new Rig({ threads: 4 });
    const run = rig.submit(chain().b);
    rig.succeed("a1");
    expect(rig.tasks).toEqual(["a0"]);
    rig.succeed("a0");
    expect(rig.finish()).toEqual(["b0", "b1"]);
    expect(await run.outcome).toBe("done");
  });

  //   ⇉ b ⇉
  // a       d
  //   ⇉ c ⇉
  test("that do not need each other run side by side", () => {
    rig = new Rig();
    const a = rdd("a", 1);
    const [b, c] = [rdd("b", 1, shuffled(a)), rdd("c", 1, shuffled(rdd("x", 1, a)))];
    rig.submit(rdd("d", 1, shuffled(b), shuffled(c)));
    expect(rig.tasks).toEqual(["a0", "x0"]);
    rig.succeed("x0");
    expect(rig.tasks).toEqual(["a0", "c0"]);
    expect(rig.finish()).toEqual(["a0", "c0", "b0", "d0"]);
  });

  test("are skipped if an earlier run left their output", () => {
    rig = new Rig({ pages: 64 });
    const { b, c } = chain();
    rig.submit(b);
    rig.finish();
    rig.submit(c, { partitions: [1] });
    expect(rig.finish()).toEqual(["b0", "b1", "c1"]);
  });

  test("run again the tasks that are taken back, while their job lasts", async () => {
    rig = new Rig({ threads: 1 });
    const run = rig.submit(chain().b);
    for (const name of ["a0", "a1", "b0"]) rig.succeed(name);
    expect(rig.scheduler.redo([2, 3, 4])).toBe(true);
    expect(rig.finish().sort()).toEqual(["a1", "b0", "b1", "b1"]);
    expect(await run.outcome).toBe("done");
    expect(rig.scheduler.redo([1])).toBe(false);
  });

  test("without partitions end at once", async () => {
    rig = new Rig();
    expect(await rig.submit(rdd("empty", 0)).outcome).toBe("done");
    rig.submit(rdd("b", 1, shuffled(rdd("empty", 0))));
    expect(rig.finish()).toEqual(["b0"]);
  });
});

describe("a task that fails", () => {
  test("is tried again before those that have not started", async () => {
    rig = new Rig({ threads: 1 });
    const run = rig.submit(rdd("a", 2));
    for (const attempt of upTo(3)) {
      expect(rig.running.get("a0").attempt).toBe(attempt);
      rig.fail("a0");
    }
    expect(rig.finish()).toEqual(["a0", "a1"]);
    expect(await run.outcome).toBe("done");
  });

  test("four times fails the run, once the other tasks have stopped", async () => {
    rig = new Rig();
    const run = rig.submit(chain(3).b);
    for (let attempt = 0; attempt < 4; attempt++) rig.fail("a0");
    expect([...rig.stopping]).toEqual(["a1"]);
    expect(rig.scheduler.isIdle).toBe(false);
    rig.fail("a1");
    expect(await run.outcome).toBe("a0 failed");
    expect(rig.started).not.toContain("a2");
  });

  test("for good is not tried again", async () => {
    rig = new Rig();
    const run = rig.submit(rdd("a", 1));
    rig.fail("a0", { isPermanent: true });
    expect(await run.outcome).toBe("a0 failed");
  });

  test("through no fault of its own loses no attempt", async () => {
    rig = new Rig();
    const run = rig.submit(rdd("a", 1));
    for (let attempt = 0; attempt < 5; attempt++) rig.stop("a0");
    rig.succeed("a0");
    expect(await run.outcome).toBe("done");
  });
});

describe("an end is ignored", () => {
  test("if it comes twice", async () => {
    rig = new Rig({ pages: 16 });
    const run = rig.submit(chain().b);
    rig.succeed("a0")();
    expect(rig.tasks).toEqual(["a1"]);
    const again = [rig.succeed("a1"), rig.succeed("b0"), rig.succeed("b1")];
    for (const report of again) report();
    expect([await run.outcome, run.accepted]).toEqual(["done", [0, 1]]);
  });

  test("if it is of an attempt that has been replaced", async () => {
    rig = new Rig();
    const run = rig.submit(rdd("a", 1));
    const stale = rig.fail("a0");
    for (let time = 0; time < 4; time++) stale();
    expect(rig.finish()).toEqual(["a0"]);
    expect([await run.outcome, run.accepted]).toEqual(["done", [0]]);
  });

  test("if its run was cancelled meanwhile", async () => {
    rig = new Rig({ pages: 16 });
    const run = rig.submit(persisted(rdd("a", 3)));
    run.cancel();
    expect([...rig.stopping]).toEqual(["a0", "a1"]);
    rig.succeed("a0");
    rig.stop("a1");
    expect([await run.outcome, run.accepted, rig.store.memoryBytes]).toEqual(["cancelled", [], 0]);
  });
});

describe("a damaged block", () => {
  function atLastStage() {
    rig = new Rig();
    const run = rig.submit(chain().c);
    for (const name of ["a0", "a1", "b0", "b1"]) rig.succeed(name);
    return run;
  }

  test("is made again once, however many readers find it", async () => {
    const run = atLastStage();
    rig.failToRead("c0", 1);
    rig.succeed("b1");
    rig.failToRead("c1", 1);
    expect(rig.finish()).toEqual(["c0", "c1"]);
    expect(await run.outcome).toBe("done");
  });

  test("does not undo a reader that got past it", () => {
    const run = atLastStage();
    rig.failToRead("c0", 1);
    rig.succeed("c1");
    expect(rig.finish()).toEqual(["b1", "c0"]);
    expect(run.accepted).toEqual([1, 0]);
  });

  test("leads back as far as blocks are damaged", () => {
    atLastStage();
    rig.succeed("c1");
    rig.failToRead("c0", 1);
    rig.failToRead("b1", 0);
    expect(rig.finish()).toEqual(["a0", "b1", "c0"]);
  });

  test("fails the run the fourth time", async () => {
    const run = atLastStage();
    rig.succeed("c1");
    for (let loss = 0; loss < 3; loss++) {
      rig.failToRead("c0", 0);
      rig.succeed("b0");
    }
    rig.failToRead("c0", 0);
    expect(await run.outcome).toBe("c0 failed");
  });

  test("that comes out different withdraws its shuffle, and the result of a reader that was still running", async () => {
    const run = atLastStage();
    rig.failToRead("c0", 1);
    rig.succeed("b1", 1);
    rig.succeed("c1");
    expect(run.accepted).toEqual([]);
    expect(rig.finish(1)).toEqual(["b0", "c0", "c1"]);
    expect(await run.outcome).toBe("done");
  });

  test("that comes out different fails a run that has taken a result of the old one", async () => {
    const run = atLastStage();
    rig.succeed("c1");
    rig.failToRead("c0", 1);
    rig.succeed("b1", 1);
    expect(await run.outcome).toMatch(/came out different/);
  });
});

describe("runs at once", () => {
  test("take turns on one thread", () => {
    rig = new Rig({ threads: 1 });
    for (const label of "abc") rig.submit(rdd(label, 2));
    expect(rig.finish()).toEqual(["a0", "b0", "c0", "a1", "b1", "c1"]);
  });

  test("hold equal numbers of threads, however long their tasks take", () => {
    rig = new Rig({ threads: 4 });
    for (const label of "ab") rig.submit(rdd(label, 9));
    for (const name of ["a0", "a1", "a2", "b0", "b1", "b2"]) rig.succeed(name);
    expect(rig.tasks).toEqual(["a3", "a4", "b3", "b4"]);
    rig.finish();
  });

  test("compute a shuffle or a cached partition that they share once", () => {
    rig = new Rig({ threads: 8 });
    const b = persisted(chain().b);
    for (const label of "xy") rig.submit(rdd(label, 2, b));
    expect(rig.tasks).toEqual(["a0", "a1"]);
    for (const name of rig.tasks) rig.succeed(name);
    expect(rig.tasks).toHaveLength(2);
    for (const name of rig.tasks) rig.succeed(name);
    expect([...rig.running.values()].map(({ stored }) => stored.size)).toEqual([1, 1]);
    rig.finish();
  });

  test("take over the shared work of one that is cancelled", async () => {
    rig = new Rig();
    const { b } = chain();
    const [first, second] = ["x", "y"].map((label) => rig.submit(rdd(label, 2, b)));
    first.cancel();
    for (const name of rig.tasks) rig.stop(name);
    expect(rig.finish()).toEqual(["a0", "a1", "y0", "y1"]);
    expect([await first.outcome, await second.outcome]).toEqual(["cancelled", "done"]);
  });
});

test("the workers hear how many tasks wait only for one of them", () => {
  rig = new Rig({ threads: 1 });
  rig.submit(chain(3).b);
  rig.submit(rdd("x", 4));
  expect(rig.waiting).toBe(2 + 4);
  rig.finish();
});

test("an observer may cancel the run while it hears of a task", async () => {
  rig = new Rig({ threads: 1 });
  const run = rig.submit(rdd("a", 3), { onTaskStart: () => rig.started.length === 2 && run.cancel() });
  rig.succeed("a0");
  expect([...rig.stopping]).toEqual(["a1"]);
  rig.stop("a1");
  expect(await run.outcome).toBe("cancelled");
});

test("a run falls back on the lineage of an RDD that is unpersisted under it", () => {
  rig = new Rig({ threads: 1 });
  const { a, b } = chain();
  rig.submit(persisted(b));
  rig.finish();
  rig.submit(rdd("x", 2, b));
  b.storage = undefined;
  rig.store.unpersist(b);
  rig.scheduler.storeChanged();
  rig.succeed("x0");
  expect(rig.running.get("x1").shuffles.values().next().value).toHaveLength(a.count);
  rig.finish();
});

test("whatever happens in whatever order, every run ends, and takes each result once", async () => {
  for (const seed of upTo(80)) {
    const random = seededRandom(seed);
    const oneOf = (choices) => choices[Math.floor(random() * choices.length)];
    rig = new Rig({ threads: oneOf([1, 2, 5]), pages: oneOf([0, 4, 16]) });
    const nodes = [rdd("source", 3)];
    for (const index of upTo(14)) {
      const input = () => oneOf([shuffled, (node) => node])(oneOf(nodes.slice(-4)));
      // Each has readers of its own, which keeps the names of tasks apart.
      const inputs = upTo(oneOf([1, 2]))
        .map(input)
        .map((each, side) => (each.flow ? shuffled(rdd(`into ${index}.${side} `, 3, each.rdd)) : each));
      const level = oneOf([undefined, undefined, "MEMORY_ONLY", "MEMORY_AND_DISK", "DISK_ONLY"]);
      nodes.push(Object.assign(rdd(`${index} `, 3, ...inputs), { storage: level }));
    }

    const runs = [];
    const submit = () => runs.push(rig.submit(rdd(`run ${runs.length} `, 3, oneOf(nodes))));
    const unpersist = (node) => {
      node.storage = undefined;
      rig.store.unpersist(node);
      rig.scheduler.storeChanged();
    };
    const events = [
      ...Array(12).fill((task) => rig.succeed(task)),
      (task) => rig.succeed(task, 1),
      (task) => rig.fail(task)(),
      (task) => rig.stop(task),
      (task) =>
        rig.filesReadBy(task).length > 0 && rig.fail(task, { damagedFile: oneOf(rig.filesReadBy(task)) }),
      () => oneOf([submit, submit, () => oneOf(runs).cancel(), () => unpersist(oneOf(nodes))])(),
    ];
    for (let event = 0; event < 100; event++) {
      if (rig.scheduler.isIdle) submit();
      expect(rig.tasks, `seed ${seed}`).not.toEqual([]);
      oneOf(events)(oneOf(rig.tasks));
    }
    rig.finish();
    rig.expectNoBookkeeping();
    for (const { outcome, accepted } of runs) {
      if ((await outcome) === "done") expect(accepted.toSorted(), `seed ${seed}`).toEqual([0, 1, 2]);
      else expect(await outcome, `seed ${seed}`).toMatch(/^cancelled$| failed$|came out different/);
    }
  }
});
