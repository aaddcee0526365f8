import { existsSync } from "node:fs";
import { bundle } from "../bundle.mjs";

/** One copy of the compiler serves the language server and the job loader. */
export default async function buildTypeScript() {
  const outfile = "dist/typescript/typescript.cjs";
  if (existsSync(outfile)) return;
  await bundle("typescript", outfile, { minify: true, sourcemap: false, external: ["source-map-support"] });
}
