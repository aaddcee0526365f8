import { createHash } from "node:crypto";
import { chmod, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { bundle, linkTo } from "../bundle.mjs";

const typescript = linkTo(/^typescript$/, "../typescript/typescript.cjs");
const typescriptVersion = createRequire(import.meta.url)("typescript/package.json").version;

/** The CLI is several small bundles, so that each process and thread of a run parses only what it needs. */
export default async function buildCli() {
  await Promise.all([
    buildCommands(),
    buildLoader(),
    bundle("client/cli/supervisor/reaper.ts", "dist/cli/reaper.cjs"),
    bundle("client/cli/commands/analysis.ts", "dist/cli/analysis.cjs", { plugins: [typescript] }),
  ]);
}

async function buildCommands() {
  await bundle("client/cli/main.ts", "dist/cli/main.cjs", {
    banner: { js: "#!/usr/bin/env node" },
    supported: { "dynamic-import": false },
    plugins: [linkTo(/\/commands\/analysis$/, "./analysis.cjs")],
  });
  await chmod("dist/cli/main.cjs", 0o755);
}

async function buildLoader() {
  // Node would parse a source map of these for every job, since the loader turns source maps on.
  const options = { sourcemap: false };
  const compiler = "dist/cli/compiler.cjs";
  await bundle("client/cli/loader/compile/index.ts", compiler, { ...options, plugins: [typescript] });

  const digest = createHash("sha256")
    .update(await readFile(compiler))
    .update(typescriptVersion)
    .digest("hex");
  const define = { COMPILER_DIGEST: JSON.stringify(digest) };
  await Promise.all([
    bundle("client/cli/job/preload.ts", "dist/cli/preload.cjs", { ...options, define }),
    bundle("client/cli/loader/hooks-thread.ts", "dist/cli/hooks-thread.mjs", {
      ...options,
      format: "esm",
      define: { ...define, __dirname: "import.meta.dirname", __filename: "import.meta.filename" },
    }),
  ]);
}
