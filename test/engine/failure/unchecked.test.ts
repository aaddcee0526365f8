// A worker may put off comparing a large captured value. If it ends first, its tasks' writes must not pass for that.
import fs from "node:fs";
import path from "node:path";
import { taskContext } from "stagelight";
import { expect, test } from "vitest";
import { ownContext, temporaryFolder } from "../rdd/support";

const largeTable = () => Array.from({ length: 300_000 }, (_, id) => ({ id }));
const bump = (row) => ++row.id;

test("a worker that exits reports what its earlier tasks have changed", async () => {
  const table = largeTable();
  const job = ownContext({ master: "local[1]" })
    .parallelize([0, 1, 2], 3)
    .map((n) => {
      if (n === 2 && taskContext().attempt === 0) process.exit(1);
      return n === 1 ? bump(table[0]) : n;
    });
  await expect(job.collect()).rejects.toThrow("A task changed `table`");
});

test("the unchecked output of a cancelled action is not used by the next", async () => {
  const [table, folder] = [largeTable(), temporaryFolder()];
  const sc = ownContext({ master: "local[1]" });
  const numbers = sc.parallelize([0, 1, 2], 3).map((n) => {
    const flag = path.join(folder, "reached");
    if (n === 2 && !fs.existsSync(flag)) for (fs.writeFileSync(flag, ""); ;);
    return n === 1 ? bump(table[0]) : n;
  });
  const shuffled = numbers.repartition(1);
  const watcher = fs.watch(folder, () => sc.cancelAllJobs());
  await expect(shuffled.count().finally(() => watcher.close())).rejects.toThrow(/cancelled|A task changed/);
  fs.writeFileSync(path.join(folder, "reached"), "");
  await expect(shuffled.count()).rejects.toThrow("A task changed `table`");
});
