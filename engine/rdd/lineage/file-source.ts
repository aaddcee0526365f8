// This file makes the nodes that read files.
import type { LazySite } from "../../closure/contract";
import { checkReadSpec, hasS3Scheme, planSplits, resolvePathList } from "../../formats";
import type { FilePath, ReadSpec, Split, TableOptions } from "../../formats";
import { STORE_VARIABLE } from "../../plan/events";
import { publish } from "../../process/publish";
import type { SourceName } from "../../plan/sources";
import { StagelightError } from "../../support/errors";
import { atCallSite, checkPath } from "../arguments";
import type { Driver } from "../driver";
import type { RDD } from "../rdd";
import { RddNode, type NodeDefinition, type NodePlan } from "./node";

/** For each context, the input whose malformed records each folder gets. */
const inputsByFolder = new WeakMap<Driver, Map<string, string>>();

export function fromFiles<T>(driver: Driver, label: SourceName, path: FilePath, given: ReadSpec): RDD<T> {
  return atCallSite((site) => {
    const { fileSystem } = driver.backend;
    const paths = checkPaths(label, path);
    const lists = paths.map((each) => resolvePathList(fileSystem, each));
    checkReadSpec(given);
    if (paths.some(hasS3Scheme)) driver.backend.expectS3?.();
    const define = (spec: ReadSpec): NodeDefinition =>
      defineRead(driver, label, site, () => lists.flatMap((list) => list()), spec);

    const { onMalformed } = given.options as TableOptions;
    if (typeof onMalformed !== "object") return driver.wrap(new RddNode(driver, define(given)));
    const folder = fileSystem.resolve(checkPath("saveTo takes a folder's path", onMalformed.saveTo));
    claimFolder(driver, folder, paths.map((each) => fileSystem.resolve(each)).join());
    const spec = { ...given, options: { ...given.options, onMalformed: "skip" } } as ReadSpec;
    const records = define({ ...spec, fields: [], givesMalformed: true });
    return driver.wrap(new RddNode(driver, { ...define(spec), malformed: { folder, records } }));
  });
}

function defineRead(
  driver: Driver,
  label: SourceName,
  site: LazySite,
  paths: () => string[],
  spec: ReadSpec,
): NodeDefinition {
  const { fileSystem, parallelism } = driver.backend;
  // Files are listed later, and the caller may change the options before then.
  const { where, ...others } = spec.options as TableOptions;
  const ownSpec = { ...spec, options: { ...others, where: structuredClone(where) } } as ReadSpec;
  const hostsOf = ({ file, start, end }: Split): readonly string[] =>
    fileSystem.locations(file.path, start, end);

  function plan(): NodePlan {
    const splits = planSplits(fileSystem, paths(), ownSpec, parallelism);
    if (process.env[STORE_VARIABLE])
      publish(() => ({
        type: "files-used",
        kind: "input",
        files: [...new Set(splits.flat().map(({ file }) => file.path))],
      }));
    return {
      count: splits.length,
      partitioner: undefined,
      flows: [],
      reason: "Large files are split, and small ones packed together.",
      sourceData: (partition) => ({ splits: splits[partition]! }),
      preferredLocations: (partition) => [...new Set(splits[partition]!.flatMap(hostsOf))],
    };
  }
  const snapshot = driver.capturer.capture([spec]);
  return {
    kind: "source",
    label,
    op: "files",
    site,
    parents: [],
    snapshot,
    plan,
    plansOnlyWhenUsed: true,
    inputPaths: paths,
  };
}

function checkPaths(label: SourceName, path: unknown): string[] {
  const paths: unknown[] = Array.isArray(path) && path.length > 0 ? path : [path];
  return paths.map((each) => checkPath(`${label} takes a path or an array of paths`, each));
}

/** Each read replaces the folder, so the malformed records of another input would be lost. */
function claimFolder(driver: Driver, folder: string, input: string): void {
  const inputs = inputsByFolder.get(driver) ?? new Map<string, string>();
  const earlier = inputs.get(folder) ?? input;
  if (earlier !== input) {
    throw new StagelightError(
      `${folder} already gets the malformed records of ${earlier}. Give each read its own folder.`,
    );
  }
  inputsByFolder.set(driver, inputs.set(folder, input));
}
