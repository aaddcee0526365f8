// A worker may put off comparing a large captured value. If it ends first, its tasks' writes must not pass for that.
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import fs from "node:fs";
import path from "node:path";
import { taskContext } from "stagelight";
import { expect, onTestFinished, test } from "vitest";
import { EVENT_CHANNEL } from "../../../engine/plan/events";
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

test("cancelling an action repeats no task of another, which its worker was still checking", async () => {
  const [table, log] = [largeTable(), path.join(temporaryFolder(), "log")];
  const sc = ownContext({ master: "local[1]", maxAttempts: 1 });
  const controller = new AbortController();
  const spin = () => {
    for (;;);
  };
  let [ended, stages, cancelled] = [0, 0, undefined];
  const onEvent = ({ type }) => {
    if (type === "task-ended" && ++ended === 1)
      cancelled = sc.range(1).map(spin).count({ signal: controller.signal }).catch(String);
    if (type === "stage-started" && ++stages === 2) setImmediate(() => controller.abort("enough"));
  };
  subscribe(EVENT_CHANNEL, onEvent);
  onTestFinished(() => void unsubscribe(EVENT_CHANNEL, onEvent));
  await sc.parallelize([0, 1, 2, 3, 4], 5).foreach((n) => fs.appendFileSync(log, `${table[n].id}`));
  expect([fs.readFileSync(log, "utf8"), await cancelled]).toEqual([
    "01234",
    expect.stringContaining("enough"),
  ]);
});
