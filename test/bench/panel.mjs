// How the panel's work grows with the size of a graph and of a run.
// Figures are the CPU time of the page's main thread, layout and painting included.
import { webviewPage } from "../../client/webview/page.ts";
import { launch, openPanel } from "../browser/panel.mjs";
import { eventsOf, FILE, Lineage, narrow, wide, wordCount } from "../client/run/lineage.ts";

const REPEATS = 10;
const EVENTS_IN_A_BATCH = 500;

const browser = await launch();
const graphRows = [];
for (const nodes of [10, 1000, 10_000]) graphRows.push({ nodes, ...(await measureGraph(nodes)) });
report("Milliseconds to open a graph, and for each edit and scroll", graphRows);
const runRows = [];
for (const tasks of [100, 10_000]) runRows.push({ tasks, ...(await measureRun(tasks)) });
report("Milliseconds to draw each tab at the end of a run, and for its dearest batch of events", runRows);
await browser.close();

async function measureGraph(nodes) {
  const { panel, cost } = await open();
  const opening = await cost(() => panel.post(graphMessage(joins(nodes, 0))));
  let [edit, scroll] = [0, 0];
  await panel.page.mouse.move(300, 200);
  for (let turn = 1; turn <= REPEATS; turn++) {
    edit += await cost(() => panel.post(graphMessage(joins(nodes, turn))));
    scroll += await cost(() => panel.page.mouse.wheel(0, 60).then(() => panel.post()));
  }
  await panel.page.close();
  return { open: opening, edit: edit / REPEATS, scroll: scroll / REPEATS };
}

async function measureRun(tasks) {
  const { panel, cost } = await open();
  const lineage = wordCount({ partitions: tasks });
  const events = eventsOf(lineage);
  await panel.post(graphMessage(lineage), { type: "run-started" });
  const costs = { batch: 0 };
  for (let start = 0; start < events.length; start += EVENTS_IN_A_BATCH) {
    // The cursor makes the panel draw each batch at once, as it would not in a real run.
    const batch = { type: "events", events: events.slice(start, start + EVENTS_IN_A_BATCH) };
    const cursor = { type: "cursor", site: lineage.nodes[1].site };
    costs.batch = Math.max(costs.batch, await cost(() => panel.post(batch, cursor)));
  }
  await panel.post({ type: "run-ended", outcome: "done" });
  for (const tab of ["partitions", "stages", "timeline"]) {
    costs[tab] = await cost(() => panel.page.dispatchEvent(`#tab-${tab}`, "click").then(() => panel.post()));
  }
  await panel.page.close();
  return costs;
}

async function open() {
  const panel = await openPanel(browser, webviewPage, { reducedMotion: "reduce" });
  const devtools = await panel.page.context().newCDPSession(panel.page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const used = async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
  };
  const cost = async (work) => {
    const before = await used();
    await work();
    return (await used()) - before;
  };
  return { panel, cost };
}

/** A chain of joins, each with a source of its own, `shift` lines down the file. */
function joins(nodes, shift) {
  const lineage = new Lineage();
  const add = (op, ...inputs) => lineage.add(shift + lineage.nodes.length + 1, op, inputs);
  let last = add("textFile");
  while (lineage.nodes.length < nodes) {
    const other = add("map", narrow(add("textFile")));
    last = add("filter", narrow(add("map", narrow(add("join", wide(last), wide(other))))));
  }
  return lineage.act(shift + nodes + 9, "count", last);
}

function graphMessage({ graph }) {
  return { type: "graph", uri: FILE, file: FILE, graph };
}

/** Each figure comes with its ratio to the one in the first row. */
function report(title, rows) {
  const cell = (name, value, column) =>
    column === 0 ? value : `${value.toFixed(0)} (${(value / rows[0][name]).toFixed(1)}×)`;
  const format = (row) =>
    Object.entries(row).map(([name, value], column) => [name, cell(name, value, column)]);
  console.log(title);
  console.table(rows.map((row) => Object.fromEntries(format(row))));
}
