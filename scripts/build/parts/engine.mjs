import { writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import path from "node:path";
import { bundle } from "../bundle.mjs";

const OUT = "dist/engine";

export default async function buildEngine() {
  const libraries = new Set();
  await bundle("engine/core.ts", `${OUT}/core.cjs`, { plugins: [splitOff(libraries)] });
  await Promise.all([...libraries].map((name) => bundle(name, `${OUT}/${name}.cjs`, { sourcemap: false })));

  // `import` and `require` both lead to core.cjs, so that they share its classes.
  const names = Object.keys(createRequire(import.meta.url)(path.resolve(OUT, "core.cjs")).publicNames);
  await writeFile(
    `${OUT}/index.cjs`,
    `const { publicNames } = require("./core.cjs");\n${names.map((name) => `exports.${name} = publicNames.${name};\n`).join("")}`,
  );
  await writeFile(
    `${OUT}/index.mjs`,
    `import library from "./index.cjs";\nexport const { ${names.join(", ")} } = library;\n`,
  );
  await writeFile(`${OUT}/worker.cjs`, `require("./core.cjs").runWorkerThread();\n`);
}

/** A package behind a dynamic `import()` gets a file of its own, which jobs that do not need it never parse. */
function splitOff(libraries) {
  return {
    name: "split off libraries",
    setup: (bundler) =>
      bundler.onResolve({ filter: /^[\w-]+$/ }, ({ kind, path: name }) => {
        if (kind !== "dynamic-import") return undefined;
        libraries.add(name);
        return { path: `./${name}.cjs`, external: true };
      }),
  };
}
