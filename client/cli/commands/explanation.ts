// What `explain` prints for people: each transformation with its label and reason, then each job's stages.
import type { Dependency, LineageGraph, LineageJob, Site } from "../../../engine/plan/graph";
import { groupBySite, summarise, type TransformationEntry } from "../../../engine/plan/report";
import { cutStages } from "../../../engine/plan/stages";
import type { Analysis } from "../../../server/analysis";
import { countOf } from "../../run/format";
import { formatSite, relativePath } from "../files";
import { nameStage } from "../stage-names";
import { printable, type Paint } from "../text";

const COLOURS = { narrow: "green", wide: "yellow", depends: "magenta" } as const satisfies Record<
  Dependency,
  string
>;

/** A loop can make hundreds of stages; the first of them show its pattern. */
const MOST_STAGES = 12;

export function explanationOf({ file, graph }: Analysis, paint: Paint): string {
  const { transformations } = summarise(graph);
  const sections = [
    listTransformations(transformations, paint),
    ...groupBySite(graph.jobs).map(([site, jobs]) => listStages(site, jobs, graph, paint)),
  ].filter((lines) => lines.length > 0);
  if (sections.length === 0) return `${printable(relativePath(file))} has no transformations or actions.`;
  return sections.map((lines) => lines.join("\n")).join("\n\n");
}

function listTransformations(entries: readonly TransformationEntry[], paint: Paint): string[] {
  const places = aligned(entries.map((entry) => printable(formatSite(entry))));
  const ops = aligned(entries.map(({ op }) => printable(op)));
  const labels = aligned(entries.map(({ dependency }) => dependency));
  return entries.flatMap((entry, row) => [
    `${places[row]}  ${ops[row]}  ${paint(["bold", COLOURS[entry.dependency]], labels[row]!)}  ${layoutOf(entry)}`.trimEnd(),
    paint("dim", `    ${printable(entry.reason)}`),
  ]);
}

function layoutOf({ partitions, partitioner }: TransformationEntry): string {
  const count = partitions === null ? [] : [countOf(partitions, "partition")];
  const kind = partitioner === null || partitioner === "none" ? [] : [`${partitioner} partitioner`];
  return [...count, ...kind].join(", ");
}

/** `jobs` are the evaluations of one action. Their stages are listed if the count is known and the same. */
function listStages(site: Site, jobs: readonly LineageJob[], graph: LineageGraph, paint: Paint): string[] {
  const job = jobs[0]!;
  const heading = `${printable(formatSite(site))}  ${paint("bold", job.action)}`;
  if (jobs.some(({ stages }) => stages === null))
    return [`${heading}  its stages are not known before the run`];
  const counts = jobs.map(({ stages }) => stages!).sort((a, b) => a - b);
  if (counts[0] !== counts.at(-1)) return [`${heading}  ${counts[0]} to ${counts.at(-1)} stages`];

  const nodes = new Map(graph.nodes.map((node) => [node.id, node]));
  const stages = cutStages(job.target, (id) => (job.cutAt?.includes(id) ? [] : nodes.get(id)!.inputs));
  const rows = stages.slice(0, MOST_STAGES).map((stage, index) => {
    const after = stage.parents.map((parent) => parent + 1).join(", ");
    const name = printable(nameStage(stage, job, nodes).name);
    return `    ${index + 1}. ${name}${after && paint("dim", `  (after ${after})`)}`;
  });
  const more = job.stages! > rows.length ? [`    … and ${job.stages! - rows.length} more`] : [];
  return [`${heading}  ${countOf(job.stages!, "stage")}`, ...rows, ...more];
}

function aligned(cells: readonly string[]): string[] {
  const width = cells.reduce((widest, cell) => Math.max(widest, cell.length), 0);
  return cells.map((cell) => cell.padEnd(width));
}
