import { basename } from "node:path";
import type { LazySite } from "../../closure/contract";
import type { Origin } from "../protocol";

/** In Spark's own form: "reduceByKey at job.ts:9". */
export function originOf({ label, site }: { label: string; site: LazySite | undefined }): Origin {
  const { file, line, column } = site?.() ?? {};
  if (file === undefined) return { label, short: label, long: label };
  return {
    label,
    short: `${label} at ${basename(file)}:${line}`,
    long: `${label}(${file}:${line}:${column})`,
  };
}
