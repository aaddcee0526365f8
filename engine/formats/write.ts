import type { FileSystem, PartWriter } from "./contract";
import { toJson } from "./json/stringify";
import type { WriteSpec } from "./options";
import { LineWriter } from "./text/write";

export function openPart(fs: FileSystem, path: string, spec: WriteSpec): Promise<PartWriter> {
  if (spec.format === "csv" || spec.format === "parquet")
    throw new Error(`No writer for ${spec.format} yet.`);
  return Promise.resolve(new LineWriter(fs, path, spec.options, spec.format === "json" ? toJson : toText));
}

export const alignParts: (fs: FileSystem, parts: readonly string[], spec: WriteSpec) => Promise<void> = () =>
  Promise.resolve();

export function extensionOf({ format, options }: WriteSpec): string {
  if (format === "parquet") return ".parquet";
  return { text: "", json: ".jsonl", csv: ".csv" }[format] + (options.compression === "gzip" ? ".gz" : "");
}

function toText(record: unknown): string {
  return typeof record === "string" ? record : toJson(record);
}
