import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import tseslint from "typescript-eslint";

/** Imports go one way: client → server → engine/plan, and client/cli → engine. */
const forbidImports = (files, regex, message) => ({
  files,
  rules: { "no-restricted-imports": ["error", { patterns: [{ regex, message }] }] },
});

const OUTSIDE_THE_ENGINE = {
  regex: "(^|/)(server|client)/|^typescript$|^vscode",
  message: "The engine knows nothing of editors or of the compiler.",
};

/** The engine's folders from the bottom up. Each may run only the code of those before it. */
const ENGINE_LAYERS = [
  ...["plan", "support", "process", "records", "statistics", "closure", "usage", "formats", "shared"],
  ...["task", "worker", "backend", "reuse", "local", "rdd", "entry", "spark"],
];

/** There is a rule for each depth of file, since a subfolder such as closure/worker may share a layer's name. */
const engineLayers = ENGINE_LAYERS.flatMap((layer, index) =>
  [1, 2, 3].map((depth) => {
    const upwards = {
      regex: `^(\\.\\./){${depth}}(${ENGINE_LAYERS.slice(index + 1).join("|")})(/|$)`,
      allowTypeImports: true,
      message: `engine/${layer} may use only the layers below it.`,
    };
    return {
      files: [`engine/${layer}${"/*".repeat(depth)}`],
      rules: { "no-restricted-imports": ["error", { patterns: [OUTSIDE_THE_ENGINE, upwards] }] },
    };
  }),
);

export default defineConfig(
  globalIgnores(["dist", ".cache", ".vscode-test"]),
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ["{engine,server,client}/**/*.{ts,tsx}"],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      eqeqeq: "error",
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/switch-exhaustiveness-check": [
        "error",
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  forbidImports(["engine/**"], OUTSIDE_THE_ENGINE.regex, OUTSIDE_THE_ENGINE.message),
  engineLayers,
  forbidImports(["engine/plan/**"], "^(?!\\./)", "The planner is pure: it imports only its own files."),
  forbidImports(
    ["engine/usage/**"],
    "^(?!\\./|\\.\\./(plan/|closure/(syntax/|values$))|acorn$|eslint-scope$)",
    "The analysis of callbacks is pure: it imports only the engine's other rules.",
  ),
  forbidImports(
    ["server/**"],
    "(^|/)client/|(^|/)engine/(?!plan/|closure/syntax/|usage/|formats/describe$)",
    "Of the rest of the project, the server may use only the engine's rules (plan, closure/syntax and usage) and formats/describe.",
  ),
  forbidImports(
    ["client/{extension,webview,run,graph}/**"],
    "(^|/)engine/(?!plan/)",
    "Jobs run in a process of their own, so the editor's side may use only engine/plan.",
  ),
);
