import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { countOf, formatBytes, formatCount, formatDuration } from "../../run/format";
import { recordsToRead } from "../../run/origins";
import type { Run } from "../../run/run";
import { durationOf, largest, type StageState } from "../../run/state";
import type { Observation } from "../model/observation";
import { progressOf, type Overlay } from "../model/overlay";
import { describeChain } from "../model/words";
import { Icon } from "../shell/icons";
import { JobTitle, SiteLink, SizeBars } from "./parts";
import { Totals } from "./totals";

/** A longer table keeps the stages that are running, failed or slowest. */
const MOST_ROWS = 100;
const COLUMNS = ["Time", "In", "Out", "Shuffled in", "Spilled"];

export function Stages({ overlay }: { overlay: Overlay }): JSX.Element {
  const { observation, jobs } = overlay;
  const { now } = observation;
  const [choice, setChoice] = useState<StageState | null>();
  const all = jobs.flatMap((job) => job.stages);
  const weight = (stage: StageState): number =>
    stage.status === "running" || stage.status === "failed" ? Number.MAX_VALUE : durationOf(stage, now);
  const kept = new Set(all.toSorted((a, b) => weight(b) - weight(a)).slice(0, MOST_ROWS));
  const slowest = largest(all, (stage) => durationOf(stage, now));
  const open = choice === undefined && observation.outcome !== "running" ? slowest : choice;

  return (
    <section data-stale={observation.stale}>
      <table class="stages">
        <thead>
          <tr>
            {COLUMNS.map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        {jobs.map((job, index) => {
          const stages = job.stages.filter((stage) => kept.has(stage));
          return (
            stages.length > 0 && (
              <tbody key={job.info.id}>
                {jobs.length > 1 && (
                  <tr class="job">
                    <th colSpan={COLUMNS.length}>
                      Job {index + 1}: <JobTitle job={job} overlay={overlay} />
                    </th>
                  </tr>
                )}
                {stages.map((stage) => (
                  <StageRows
                    key={stage.info.id}
                    {...{ stage, observation }}
                    name={overlay.nameOf(stage)}
                    longest={durationOf(slowest!, now)}
                    open={stage === open}
                    onToggle={() => setChoice(stage === open ? null : stage)}
                  />
                ))}
              </tbody>
            )
          );
        })}
      </table>
      {all.length > kept.size && (
        <p class="hint">
          These are the {MOST_ROWS} slowest of {countOf(all.length, "stage")}.
        </p>
      )}
      <Totals overlay={overlay} />
    </section>
  );
}

interface RowProps {
  readonly stage: StageState;
  readonly observation: Observation;
  readonly name: string;
  readonly longest: number;
  readonly open: boolean;
  readonly onToggle: () => void;
}

function StageRows({ stage, observation, name, longest, open, onToggle }: RowProps): JSX.Element {
  const { run, now } = observation;
  const { status, totals } = stage;
  const time = durationOf(stage, now);
  const share = status === "running" ? progressOf([stage], now).share : time / (longest || 1);
  const chain = describeChain(stage.info.nodes.map((id) => run.nodes.get(id)?.op ?? "?"));
  return (
    <>
      <tr class={status}>
        <th colSpan={COLUMNS.length}>
          <button aria-expanded={open} onClick={onToggle}>
            <Icon name={status} />
            <strong>{name}</strong>
            <small>{describeTasks(stage)}</small>
            <code title={chain}>{chain}</code>
          </button>
        </th>
      </tr>
      <tr class="figures">
        {status === "skipped" ? (
          <td colSpan={COLUMNS.length} class="muted">
            Its output was already there.
          </td>
        ) : (
          <>
            <td>
              {formatDuration(time)}
              <span class="meter">
                <span style={{ width: `${100 * share}%` }} />
              </span>
            </td>
            <Amount stage={stage} records={totals.recordsIn} bytes={totals.bytesIn} />
            <Amount stage={stage} records={totals.recordsOut} bytes={totals.bytesOut} />
            <td>{bytesOrDash(totals.shuffleBytesIn)}</td>
            <td class={totals.spilledBytes > 0 ? "spilled" : undefined}>
              {bytesOrDash(totals.spilledBytes)}
            </td>
          </>
        )}
      </tr>
      {open && status !== "skipped" && (
        <tr class="more">
          <td colSpan={COLUMNS.length}>
            <PartitionSizes stage={stage} run={run} />
            <SlowestTask stage={stage} observation={observation} />
          </td>
        </tr>
      )}
    </>
  );
}

/** A task reports its figures when it ends. */
function Amount({
  stage,
  records,
  bytes,
}: {
  stage: StageState;
  records: number;
  bytes: number;
}): JSX.Element {
  const isPartial = stage.done < stage.total;
  if (isPartial && stage.done === 0) return <td title="Not known until a task finishes">–</td>;
  const bound = isPartial ? "≥ " : "";
  return (
    <td title={`${bound}${countOf(records, "record")}`}>
      {bound}
      {formatCount(records)}
      <small>{bytesOrDash(bytes)}</small>
    </td>
  );
}

function PartitionSizes({ stage, run }: { stage: StageState; run: Run }): JSX.Element {
  const sizes = Array.from<number | undefined>({ length: run.nodes.get(stage.info.head)?.partitions ?? 0 });
  for (const { partition, totals } of stage.tasks) if (totals) sizes[partition] = totals.recordsIn;
  const unfinished = new Set<number>();
  // The partition that holds a stage up is the one to see, and its shuffle already has its size.
  if (stage.status !== "done" && stage.info.nodes.some((id) => run.shufflesInto(id).length > 0)) {
    for (const partition of sizes.keys()) {
      if (sizes[partition] !== undefined) continue;
      sizes[partition] = recordsToRead(run, stage, partition);
      if (sizes[partition] !== undefined) unfinished.add(partition);
    }
  }
  return <SizeBars sizes={sizes} unfinished={unfinished} />;
}

function SlowestTask({ stage, observation }: Pick<RowProps, "stage" | "observation">): JSX.Element | null {
  const { now, run } = observation;
  const head = run.nodes.get(stage.info.head);
  const task = largest(stage.tasks, (each) => durationOf(each, now));
  if (!task) return null;
  const took = { running: "has run for", done: "took", failed: "failed after", stopped: "was stopped after" }[
    task.status
  ];
  return (
    <p class="muted">
      The slowest task {took} {formatDuration(durationOf(task, now))}, on partition {task.partition}. The
      stage ends at <code>{head?.op}</code> <SiteLink site={observation.locate(head?.site)} />
    </p>
  );
}

function describeTasks({ status, done, total, failed }: StageState): string {
  if (status === "skipped") return "skipped";
  const tasks = `${done < total ? `${formatCount(done)} of ` : ""}${countOf(total, "task")}`;
  return failed > 0
    ? `${tasks}, ${formatCount(failed)} ${status === "failed" ? "failed" : "retried"}`
    : tasks;
}

function bytesOrDash(bytes: number): string {
  return bytes > 0 ? formatBytes(bytes) : "–";
}
