import fs from "node:fs";
import path from "node:path";
import { perWorker, taskContext } from "stagelight";
import { expect, test } from "vitest";
import { printing, project } from "../../client/cli/project";
import { ownContext, temporaryFolder } from "../rdd/support";

test("the value is built once on each worker, may change, and is closed by stop", async () => {
  const sc = ownContext();
  const log = path.join(temporaryFolder(), "log");
  const memo = perWorker(
    () => (fs.appendFileSync(log, "open\n"), { uses: 0, format: new Intl.NumberFormat("de") }),
    async ({ uses }) => fs.promises.appendFile(log, `${uses}\n`),
  );
  const numbers = sc.range(0, 10, 1, 10);
  await numbers.foreach(() => memo.value.uses++);
  expect(await numbers.map((n) => memo.value.format.format(n + 0.5)).first()).toBe("0,5");
  await numbers.foreach(() => memo.value.uses++);
  await sc.stop();

  const lines = fs.readFileSync(log, "utf8").trim().split("\n");
  const uses = lines.filter((line) => line !== "open").map(Number);
  expect(uses.length).toBeLessThanOrEqual(2);
  expect([lines.length, uses.reduce((a, b) => a + b)]).toEqual([2 * uses.length, 20]);
});

test("an async value that failed to build is built afresh by the retry", async () => {
  const client = perWorker(async () => {
    if (taskContext().attempt === 0) throw new Error("not yet");
    return "connected";
  });
  const sc = ownContext({ master: "local[1]" });
  expect(
    await sc
      .range(2)
      .mapAsync(() => client.value)
      .collect(),
  ).toEqual(["connected", "connected"]);
});

test("stop reports a close that fails", async () => {
  const { stagelight } = project({
    "job.ts": `
      import { Context, perWorker } from "stagelight";
      const sc = new Context({ master: "local[1]" });
      const client = perWorker(() => 1, () => { throw new RangeError("cannot flush"); });
      await sc.range(1).foreach(() => client.value);
      await sc.stop().catch((error) => console.log(String(error)));`,
  });
  expect(await stagelight("run", "job.ts")).toEqual(printing("RangeError: cannot flush"));
});

test("without stop, the program still ends and closes the values, newest first", async () => {
  const { stagelight } = project({
    "job.ts": `
      import { Context, perWorker } from "stagelight";
      const timer = perWorker(() => setInterval(() => {}, 1000), (id) => { clearInterval(id); console.log("timer"); });
      const client = perWorker(async () => (timer.value, "client"), (name) => console.log(name));
      await new Context({ master: "local[1]" }).range(3).foreach(() => client.value);
      console.log("done");`,
  });
  expect(await stagelight("run", "job.ts")).toEqual(printing("done", "client", "timer"));
});

test("taskContext gives the partition and the attempt", async () => {
  const contexts = ownContext()
    .range(0, 2, 1, 2)
    .map((n) => {
      if (taskContext().attempt < n) throw new Error("again");
      return taskContext();
    });
  expect(await contexts.collect()).toEqual([
    { partitionId: 0, attempt: 0 },
    { partitionId: 1, attempt: 1 },
  ]);
});
