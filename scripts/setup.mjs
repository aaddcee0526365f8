// Makes a fresh clone ready: installs the locked packages if they are missing or stale, then builds.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  execSync("npm ci --ignore-scripts --include=dev", { stdio: "inherit" });
}
await import("./build.mjs");
