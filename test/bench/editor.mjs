// How soon the panel answers in the real editor, on a large graph and during a large run.
// Each figure is the time from a key to the frame that shows its effect. It needs `npm run package` first.
import { rmSync } from "node:fs";
import { openWindow } from "../editor/support/editor.mjs";
import { releaseTasks, writeJoins, writeTasks } from "../editor/support/large-jobs.mjs";
import { createSandbox } from "../editor/support/sandbox.mjs";
import { shows, Workbench } from "../editor/support/workbench.mjs";
import { median, printTable } from "./measure.mjs";

const REPEATS = 11;
/** TypeScript's own first check of a file takes both cores for a while. */
const SETTLING_MS = 8000;

const sandbox = createSandbox();
const workbench = new Workbench(await openWindow(sandbox, { trusted: true }), sandbox.workspace);
try {
  await workbench.hideExplorer();
  const [small, large] = [await measureGraph(10), await measureGraph(1000)];
  printTable("Median milliseconds", { "10 RDDs": small, "1,000 RDDs": large, ratio: ratios(large, small) });
  const { resting, running } = await measureRun(10_000);
  printTable("Milliseconds from the cursor to its card", {
    "at rest": resting,
    "10,000 tasks running": running,
    ratio: ratios(running, resting),
  });
} finally {
  await workbench.quit();
  rmSync(sandbox.root, { recursive: true, force: true, maxRetries: 10 });
}

async function measureGraph(rdds) {
  await show(writeJoins(sandbox.workspace, rdds));
  const camera = workbench.diagram.locator(".camera");
  await workbench.diagram.press("End");
  const select = await repeat((turn) => timeSelection(turn % 2 ? "PageDown" : "PageUp"));
  await workbench.press("0");
  const panWhole = await repeat((turn) =>
    timeChange(camera, { attributeFilter: ["transform"] }, () =>
      workbench.press(turn % 2 ? "Shift+ArrowUp" : "Shift+ArrowDown"),
    ),
  );
  await workbench.press("End", "Enter");
  await workbench.position.waitFor();
  const edit = await repeat(() =>
    timeChange(workbench.summary, { subtree: true, characterData: true }, () =>
      workbench.page.keyboard.insertText("repartition(3)."),
    ),
  );
  await workbench.tidy("", true);
  return { select: median(select), "pan, all in sight": median(panWhole), edit: median(edit) };
}

async function measureRun(tasks) {
  await show(writeTasks(sandbox.workspace, tasks));
  await workbench.word("sums").click();
  await shows(() => workbench.selectedRdd.textContent(), /sums/);
  let moves = 0;
  const moveCursor = () => timeSelection(moves++ % 2 ? "ArrowUp" : "ArrowDown");
  const resting = await repeat(moveCursor);

  await workbench.command("Stagelight: Run Job");
  await shows(() => workbench.status.innerText(), /stage 1 of 2/);
  const running = [];
  while (!/stage 2 of 2, 4,999/.test(await workbench.status.innerText())) running.push(await moveCursor());
  releaseTasks(sandbox.workspace);
  await shows(() => workbench.status.innerText(), /done in/);
  const spread = (times) => ({ median: median(times), worst: Math.max(...times) });
  return { resting: spread(resting), running: spread(running) };
}

async function show(file) {
  await workbench.open(file);
  await workbench.command("Stagelight: Show DAG");
  await workbench.summary.waitFor();
  await workbench.page.waitForTimeout(SETTLING_MS);
}

async function repeat(measureOnce) {
  const times = [];
  for (let turn = 0; turn < REPEATS; turn++) times.push(await measureOnce(turn));
  return times;
}

function timeSelection(key) {
  return timeChange(workbench.diagram, { attributeFilter: ["aria-activedescendant"] }, () =>
    workbench.press(key),
  );
}

/** `changes` says what a MutationObserver on `element` is to wait for. */
async function timeChange(element, changes, gesture) {
  const watch = await element.evaluateHandle((target, changes) => {
    const { MutationObserver, requestAnimationFrame } = target.ownerDocument.defaultView;
    const painted = new Promise((resolve, reject) => {
      setTimeout(() => reject(new Error("The key changed nothing.")), 30_000);
      const observer = new MutationObserver(() => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
      });
      observer.observe(target, changes);
    });
    return { painted };
  }, changes);
  const started = Date.now();
  await gesture();
  return (await watch.evaluate(({ painted }) => painted)) - started;
}

function ratios(row, base) {
  return Object.fromEntries(Object.keys(row).map((name) => [name, row[name] / base[name]]));
}
