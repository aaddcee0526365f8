// This file runs the save actions.
import {
  absentFromAll,
  assertOutsideInput,
  beginOutput,
  checkWriteSpec,
  type PathOrUrl,
  type WriteSpec,
} from "../../formats";
import { atExit } from "../../process/lifetime";
import { publish } from "../../process/publish";
import { PermanentError } from "../../support/errors";
import type { SaveParameters, TaskOutput } from "../../task/save";
import { checkPath } from "../arguments";
import type { Job, TaskAction } from "../job/job";
import { lineageOf, type RddNode } from "../lineage/node";
import { assertNotUnderPeek } from "../peek/peek";

export async function save(job: Job, folder: PathOrUrl, spec: WriteSpec): Promise<void> {
  const path = checkPath(`${job.action} takes a folder's path`, folder);
  checkWriteSpec(spec);
  const { peek, backend } = job.driver;
  if (peek) return peek.leaveOut(job, { output: { folder: backend.fileSystem.resolve(path), spec } });
  await saveNode(job, job.target, path, spec);
}

/** Tasks write their parts in a staging folder, which becomes the output only when all have succeeded. */
export async function saveNode(
  job: Job,
  target: RddNode,
  path: string,
  spec: WriteSpec,
  helper?: TaskAction["helper"],
): Promise<void> {
  assertNotUnderPeek(`the save to ${path}`);
  const snapshot = job.capture(spec);
  const { fileSystem } = job.driver.backend;
  job.start();
  const resolved = fileSystem.resolve(path);
  for (const input of inputPathsOf(target)) assertOutsideInput(fileSystem, resolved, spec, input);
  const output = beginOutput(fileSystem, resolved, spec);
  const hold = (held: boolean): void => publish(() => ({ type: "scratch", path: output.staging, held }));
  const cancelAtExit = atExit(() => output.abort());
  try {
    hold(true);
    const parameters: SaveParameters = { staging: output.staging, table: output.table };
    const results = await job.gather<TaskOutput>(target, { name: "save", snapshot, parameters, helper });
    assertFieldsExist(results);
    const parts = results.flatMap((result) => result.parts);
    // From here on the staging folder may hold the old output, so nobody else may remove it.
    hold(false);
    await output.commit(parts);
    const cells = parts.reduce((sum, part) => sum + (part.escapedCells ?? 0), 0);
    if (cells > 0) publish(() => ({ type: "cells-escaped", folder: resolved, cells }));
  } catch (error) {
    output.abort();
    hold(false);
    throw error;
  } finally {
    cancelAtExit();
  }
}

/** Refuses a name in `partitionBy` that no record has, since all would silently go to the folder for null. */
function assertFieldsExist(results: readonly TaskOutput[]): void {
  const absent = absentFromAll(results.map((result) => result.absentFields));
  if (absent !== undefined)
    throw new PermanentError(
      `No record has the field "${absent}" that { partitionBy } names. Check its spelling.`,
    );
}

/** The paths and globs that a lineage reads. */
function inputPathsOf(target: RddNode): Set<string> {
  const paths = new Set<string>();
  for (const source of lineageOf(target).filter((node) => node.op === "files")) {
    for (let partition = 0; partition < source.count; partition++) {
      const data = source.sourceData(partition);
      if (data && "splits" in data) for (const split of data.splits) paths.add(split.inputPath);
    }
  }
  return paths;
}
