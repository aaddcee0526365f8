// Whose code a function is.
import type { Address } from "../graph";
import { isEngineFile } from "../trace/site";
import { isNative, type AnyFunction } from "../values";
import { packageOf, type Exports } from "./exports";
import { locationOf, urlOf } from "./inspector";

export type Provenance =
  | { readonly of: "user"; readonly address?: undefined }
  | { readonly of: "engine" | "node"; readonly address: Address | undefined }
  | { readonly of: "package"; readonly address: Address | undefined; readonly name: string };

export function provenanceOf(fn: AnyFunction, exports: Exports): Provenance {
  const known = exports.known(fn);
  if (known?.from === "engine") return { of: "engine", address: known };
  const url = isNative(fn) ? "node:" : urlOf(fn);
  if (url.startsWith("node:")) return { of: "node", address: exports.findInNode(fn) };
  if (isEngineFile(url)) return { of: "engine", address: undefined };
  const name = packageOf(url)?.name;
  return name
    ? { of: "package", address: exports.findInPackage(fn, locationOf(fn)!.scriptId), name }
    : { of: "user" };
}
