import { taskContext } from "stagelight";
import { expect, test } from "vitest";
import { blamedLine, errorOf, ownContext, temporaryFolder } from "../rdd/support";
import { onFirstAttempt } from "./support";

test("a worker that runs out of heap is replaced, and if that goes on the error says what to change", async () => {
  const small = ownContext({ master: "local[1]", memory: "1MB" });
  const fillHeap = () => {
    for (const kept = []; ;) kept.push(new Array(1e5).fill(0.5));
  };
  const one = small.parallelize([1], 1);
  expect(await one.map((n) => (onFirstAttempt(0, fillHeap), n)).collect()).toEqual([1]);
  const error = await errorOf(() =>
    one.map(() => (taskContext().attempt < 3 ? process.exit() : fillHeap())).count(),
  );
  expect(error.message).toMatch(/ran out of its \d+ MB of heap.*more partitions/);
  expect(blamedLine(error)).toContain("one.map");
});

test("tasks that such a worker had not checked for lost writes run again, and count once", async () => {
  const small = ownContext({ master: "local[1]", memory: "1MB" });
  const table = Array.from({ length: 200_000 }, (_, id) => ({ id }));
  const [seen, output] = [small.accumulator(0), `${temporaryFolder()}/out`];
  const bump = (row) => ++row.id;
  const dyingAfter = (f) =>
    small.parallelize([0, 1, 2], 3).map((n) => {
      onFirstAttempt(2, () => {
        for (const kept = []; ;) kept.push(new Array(1e5).fill(0.5));
      });
      return f(n);
    });
  await dyingAfter((n) => (seen.add(1), table[n].id)).saveAsTextFile(output);
  expect([await small.textFile(output).collect(), seen.value]).toEqual([["0", "1", "2"], 3]);
  await expect(dyingAfter((n) => n === 1 && bump(table[0])).count()).rejects.toThrow(
    "A task changed `table`",
  );
});
