// `npm start`: opens VS Code with the extension on examples/. Without an editor or a display, it shows
// the word count example with its labels in the terminal, and runs it.
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { styleText } from "node:util";

const root = path.resolve(import.meta.dirname, "..");
const examples = path.join(root, "examples");
const cli = path.join(root, "dist/cli/main.cjs");
const EXAMPLE = "word-count.ts";

const EDITORS = [
  "code",
  "code-insiders",
  "codium",
  "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code",
];
const COLOURS = { narrow: "green", wide: "yellow", depends: "magenta" };

if (hasDisplay() && EDITORS.some(opensExamples)) {
  console.log(`Opened VS Code with the extension on ${examples}.`);
} else {
  console.log(`VS Code cannot be opened here, so this is examples/${EXAMPLE} with its labels:\n`);
  console.log(labelledSource());
  console.log("\nRunning it:\n");
  const { status } = spawnSync(process.execPath, [cli, "run", EXAMPLE], { cwd: examples, stdio: "inherit" });
  process.exitCode = status ?? 1;
}

function hasDisplay() {
  const { DISPLAY, WAYLAND_DISPLAY, SSH_CONNECTION } = process.env;
  if (process.platform === "darwin" || process.platform === "win32") return !SSH_CONNECTION;
  return Boolean(DISPLAY || WAYLAND_DISPLAY);
}

function opensExamples(editor) {
  const args = [`--extensionDevelopmentPath=${root}`, examples, path.join(examples, EXAMPLE)];
  // On Windows the editor's command is a batch file, which only a shell can start.
  const { status } =
    process.platform === "win32"
      ? spawnSync([editor, ...args].map((word) => `"${word}"`).join(" "), { shell: true, stdio: "ignore" })
      : spawnSync(editor, args, { stdio: "ignore" });
  return status === 0;
}

/** The example, with the labels of each line's transformations in the margin. */
function labelledSource() {
  const json = execFileSync(process.execPath, [cli, "explain", "--json", EXAMPLE], { cwd: examples });
  const transformations = JSON.parse(json).transformations.filter(({ file }) => file === EXAMPLE);
  const lines = readFileSync(path.join(examples, EXAMPLE), "utf8").trimEnd().split(/\r?\n/);
  const labels = lines.map((_, index) =>
    transformations.filter(({ line }) => line === index + 1).map(({ dependency }) => dependency),
  );
  const width = Math.max(...labels.map((each) => each.join(" ").length));
  const margins = labels.map(
    (each) =>
      " ".repeat(width - each.join(" ").length) +
      each.map((label) => styleText(COLOURS[label], label)).join(" "),
  );
  return lines.map((code, index) => `${margins[index]} │ ${code}`.trimEnd()).join("\n");
}
