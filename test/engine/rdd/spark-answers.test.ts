// Generated jobs, each with the dependencies, partitions, stages and result that Spark 4.1.2's RDD API gave it.
import fs from "node:fs";
import { expect, test } from "vitest";
import { project } from "../../client/cli/project";

const jobs = fs
  .readFileSync(new URL("spark-answers.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

const inFileOrder = (calls) => calls.toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line);

test.each(jobs)("$name runs as it does on Spark", async ({ files, transformations, stages, result }) => {
  const { stagelight, read } = project(files);
  const { stdout, stderr } = await stagelight("run", "job.ts", "--report", "report.json");
  expect(stderr).toBe("");
  expect(JSON.parse(stdout).sort((a, b) => a[0] - b[0] || a[1] - b[1])).toEqual(result);

  const report = JSON.parse(read("report.json"));
  expect(inFileOrder(report.transformations)).toMatchObject(inFileOrder(transformations));
  expect(report.jobs.at(-1).stages).toBe(stages);
});
