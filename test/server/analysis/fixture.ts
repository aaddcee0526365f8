import path from "node:path";
import { expect, it } from "vitest";
import { siteKey } from "../../../engine/plan/graph";
import { summarise } from "../../../engine/plan/report";
import { analyse } from "../../../server/analysis";
import { evaluationsIn, labelOfCall } from "../../../server/analysis/labels";
import { siteOf } from "../../../server/analysis/source/syntax";

const FOLDER = path.resolve("/fixture");
const MARKER = /«[^»]*»/g;

/** What every fixture's job starts with. `a` and `b` have no partitioner; `p` is partitioned by hash(4). */
export const PRELUDE = `import { Context, HashPartitioner, Partitioner, RDD } from "stagelight";
const sc = new Context();
const a = sc.parallelize([[1, 1]], 4), b = sc.parallelize([[2, 2]], 4), p = a.partitionBy(4)«wide»;
const add = (x, y) => x + y, same = (x) => x;
const n = Number(process.env.N), m = Number(process.env.M), maybe = () => Math.random() < 0.5;
`;

/** Analyses the first of `files`, which exist only in memory. */
export function analyseFiles(files) {
  const texts = new Map(
    Object.entries(files).map(([name, text]) => [path.join(FOLDER, name), text.replace(MARKER, "")]),
  );
  return analyse([[...texts.keys()][0]], { unsavedText: (file) => texts.get(file) })[0];
}

export function analyseJob(code) {
  return analyseFiles({ "job.ts": PRELUDE + code });
}

export function expectLabels(code, otherFiles = {}) {
  expectLabelsIn({ "job.ts": PRELUDE + code, ...otherFiles });
}

/**
 * Each transformation in the files is followed by its label, as «wide», and each action by its stage count, as
 * «3» or «?». A label that is missing or unwanted fails too. Details after the dependency count only if given.
 */
export function expectLabelsIn(files) {
  const analysis = analyseFiles(files);
  const stages = new Map(summarise(analysis.graph).jobs.map((job) => [siteKey(job), job.stages ?? "?"]));
  for (const [name, expected] of Object.entries(files)) {
    const file = path.join(FOLDER, name);
    const marks = new Map();
    for (const [call, evaluations] of evaluationsIn(analysis, file)) {
      if (evaluations[0].node.kind !== "transformation") continue;
      const { text, dependency } = labelOfCall(evaluations);
      marks.set(call.end, expected.includes(`«${text}»`) ? text : dependency);
    }
    for (const { kind, node } of analysis.calls) {
      if (kind === "action" && siteOf(node).file === file)
        marks.set(node.end, stages.get(siteKey(siteOf(node))));
    }
    let actual = expected.replace(MARKER, "");
    for (const [end, mark] of [...marks].sort(([x], [y]) => y - x))
      actual = `${actual.slice(0, end)}«${mark}»${actual.slice(end)}`;
    expect(actual).toBe(expected);
  }
}

/** One test for each marked job, under its name. */
export function itLabels(jobs) {
  for (const [name, code] of Object.entries(jobs)) it(name, () => expectLabels(code));
}
