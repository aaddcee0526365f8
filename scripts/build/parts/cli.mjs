// This part builds the command line.
import { createHash } from "node:crypto";
import { chmod, readFile, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { bundle, describeOnFirstUse, linkTo } from "../bundle.mjs";

const typescript = linkTo(/^typescript$/, "../typescript/typescript.cjs");
const typescriptVersion = createRequire(import.meta.url)("typescript/package.json").version;

/** The CLI is several small bundles, so that each process of a run parses only what it needs. */
export default async function buildCli() {
  await Promise.all([
    buildCommands(),
    buildLoader(),
    bundle("client/cli/supervisor/watchdog-main.ts", "dist/cli/watchdog.cjs"),
    bundle("client/cli/commands/analysis.ts", "dist/cli/analysis.cjs", {
      plugins: [typescript, describeOnFirstUse],
      // The glob library gives this to `createRequire`, which takes a path as well.
      define: { "import.meta.url": "__filename" },
    }),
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
  const compiler = "dist/cli/compiler.cjs";
  // By this mark the engine tells these bundles from the user's modules, which it reads.
  const banner = { js: "/* stagelight launcher */" };
  // It is loaded once source maps are on, so Node would spend time on a map of it.
  await bundle("client/cli/loader/compile/index.ts", compiler, {
    banner,
    sourcemap: false,
    plugins: [typescript],
  });

  const digest = createHash("sha256")
    .update(await readFile(compiler))
    .update(typescriptVersion)
    .digest("hex");
  const options = { banner, define: { COMPILER_DIGEST: JSON.stringify(digest) } };
  await bundle("client/cli/job/preload.ts", "dist/cli/preload.cjs", options);
  await writeFile(
    "dist/cli/standby.mjs",
    `import "stagelight";\nimport preload from "./preload.cjs";\nawait preload.started;\n`,
  );
  await bundle("client/cli/loader/worker-loader.ts", "dist/cli/worker-loader.cjs", options);
}
