import { execFile } from "node:child_process";
import { rm, writeFile } from "node:fs/promises";
import { promisify } from "node:util";

export default async function buildTypes() {
  await rm("dist/types", { recursive: true, force: true });
  const tsc = "node_modules/typescript/bin/tsc";
  await promisify(execFile)(process.execPath, [tsc, "-p", "engine/tsconfig.types.json"]);
  // CommonJS declarations can be both imported and required, and need no extensions in their own imports.
  await writeFile("dist/types/package.json", `{ "type": "commonjs" }\n`);
}
