// Jobs of any size, for the tests and the benchmark of the window.
import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";

const PRELUDE = ['import { Context } from "stagelight";', "", "const sc = new Context();"];

/** A chain of joins, written out call by call: `rdds` RDDs in all, and a `count` on the last line. */
export function writeJoins(workspace, rdds) {
  const joins = Array.from({ length: rdds / 5 - 1 }, (_, index) => [
    `const side${index + 1} = sc.range(0, 10, 1, 2).keyBy((n) => n).reduceByKey((a, b) => a + b, 2);`,
    `const sums${index + 1} = sums${index}.join(side${index + 1}).mapValues(([a, b]) => a + b);`,
  ]);
  return write(workspace, `joins-${rdds}.ts`, [
    "const pairs = sc.range(0, 10, 1, 2).filter((n) => n > 0).keyBy((n) => n);",
    "const sums0 = pairs.reduceByKey((a, b) => a + b, 2).mapValues((sum) => sum);",
    ...joins.flat(),
    `await sums${joins.length}.count();`,
  ]);
}

/** A run of `tasks` tasks, half on each side of a shuffle. Its last task waits for `releaseTasks`. */
export function writeTasks(workspace, tasks) {
  rmSync(path.join(workspace, "go"), { force: true });
  return write(workspace, `tasks-${tasks}.ts`, [
    'const { existsSync } = await import("node:fs");',
    `const numbers = sc.range(0, 100_000, 1, ${tasks / 2}).keyBy((n) => n % 20_000);`,
    "const sums = numbers.reduceByKey((a, b) => a + b);",
    "const held = sums.mapPartitionsWithIndex(async (index, records) => {",
    `  while (index === ${tasks / 2 - 1} && !existsSync("go")) await new Promise((wake) => setTimeout(wake, 50));`,
    "  return records;",
    "});",
    "await held.count();",
  ]);
}

export function releaseTasks(workspace) {
  writeFileSync(path.join(workspace, "go"), "");
}

function write(workspace, file, lines) {
  writeFileSync(path.join(workspace, file), [...PRELUDE, ...lines].join("\n"));
  return file;
}
