import type { JSX } from "preact";
import { countOf, formatDuration } from "../../run/format";
import { durationOf, sum } from "../../run/state";
import { diagramToMermaid } from "../export/mermaid";
import { toSvg } from "../export/svg";
import { headOf } from "../model/diagram";
import type { Observation } from "../model/observation";
import type { Scene } from "../model/session";
import type { View } from "../model/views";
import { describeRepeats, describeSite } from "../model/words";
import { usePanel } from "./context";
import { Icon } from "./icons";

export function Toolbar({ scene }: { scene: Scene | undefined }): JSX.Element {
  const { session, host } = usePanel();
  const { observation } = session;
  return (
    <header class="toolbar">
      {host.files.length > 1 && (
        <select
          aria-label="File"
          value={session.file}
          onChange={(event) => host.showFile(event.currentTarget.value)}
        >
          {host.files.map((file) => (
            <option key={file}>{file}</option>
          ))}
        </select>
      )}
      {scene && (
        <>
          <select
            aria-label="Job"
            value={scene.view.key}
            onChange={(event) => session.showView(event.currentTarget.value)}
          >
            {session.views().map((view) => (
              <option key={view.key} value={view.key}>
                {describeView(view, session.file)}
              </option>
            ))}
          </select>
          {host.isEditor && <RunButton view={scene.view} running={observation?.outcome === "running"} />}
          <Summary scene={scene} />
        </>
      )}
      {observation && <RunStatus observation={observation} scene={scene} />}
      <span class="tools">
        {observation?.run.sparkUi && observation.outcome === "running" && (
          <button onClick={() => host.send({ type: "open-spark-ui" })}>Spark UI</button>
        )}
        {scene && <ExportButtons scene={scene} />}
      </span>
    </header>
  );
}

function RunButton({ view, running }: { view: View; running: boolean }): JSX.Element {
  const { session, host } = usePanel();
  // A run can stop after an action's line, but not after one of the several jobs that the line starts.
  const action = view.kind === "job" && !view.subject ? view.jobs[0]!.site : undefined;
  const start = (): void => {
    if (!action) session.holdView();
    host.send({ type: "run", action });
  };
  return (
    <button
      class={running ? "secondary" : "primary"}
      onClick={() => (running ? host.send({ type: "cancel" }) : start())}
    >
      <Icon name={running ? "stop" : "run"} />
      {running ? "Cancel" : action ? "Run Job" : "Run File"}
    </button>
  );
}

function RunStatus({ observation, scene }: { observation: Observation; scene?: Scene }): JSX.Element {
  const { stale, now } = observation;
  const jobs = scene?.overlay?.jobs ?? [];
  // The program may catch a job's failure, or cancel a job, and still end well.
  const mishap = jobs.findLast(({ status }) => status === "failed" || status === "cancelled")?.status;
  const outcome = observation.outcome === "done" ? (mishap ?? "done") : observation.outcome;
  const time = formatDuration(sum(jobs.map((job) => durationOf(job, now))));
  const done = jobs.length > 0 ? `Done in ${time}` : "Not run";
  const text = {
    running: jobs.length > 0 ? `Running ${time}` : "Running",
    done,
    failed: observation.outcome === "failed" ? "Run failed" : "Job failed",
    cancelled: "Cancelled",
  }[outcome];
  const icon = outcome === "done" && jobs.length === 0 ? "skipped" : outcome;
  return (
    <span
      class="run-status"
      role="status"
      aria-busy={outcome === "running"}
      data-outcome={outcome}
      data-stale={stale}
    >
      <Icon name={stale && outcome !== "running" ? "waiting" : icon} />
      {stale && outcome !== "running" ? "Edited since the run" : text}
    </span>
  );
}

function ExportButtons({ scene }: { scene: Scene }): JSX.Element {
  const { host } = usePanel();
  return (
    <>
      <button
        aria-label="Export as SVG"
        title="Export as SVG"
        onClick={() => host.send({ type: "export", format: "svg", text: toSvg(scene) })}
      >
        <Icon name="export" /> SVG
      </button>
      <button
        aria-label="Export as Mermaid"
        title="Export as Mermaid"
        onClick={() =>
          host.send({ type: "export", format: "mermaid", text: diagramToMermaid(scene.diagram) })
        }
      >
        <Icon name="export" /> Mermaid
      </button>
    </>
  );
}

/** Only a run knows for sure how often an action in a loop is called. */
function describeView({ kind, jobs, repeated, subject, ran }: View, file: string): string {
  if (kind !== "job") return kind === "file" ? "Whole file" : "No action yet";
  const { action, site } = jobs[0]!;
  const calls = ran.length;
  const repeats = calls > 1 ? ` ${describeRepeats(calls)}` : repeated && calls === 0 ? " (repeated)" : "";
  return [action + repeats, site && describeSite(site, file), subject].filter(Boolean).join(" · ");
}

/** `3 stages · 2 shuffles`, or `3+ stages` where an edge is undecided or a loop's length unknown. */
function Summary({ scene: { diagram, view } }: { scene: Scene }): JSX.Element {
  const job = view.kind === "job" ? headOf(diagram.groups.at(-1)!).step.job : undefined;
  const stages = job ? job.stages : diagram.stages.length;
  if (stages === null) return <span class="summary">{diagram.groups.length}+ stages</span>;
  const shuffles = job ? stages - 1 : diagram.stages.filter((stage) => stage.feeds).length;
  return (
    <span class="summary">
      {countOf(stages, "stage")}
      <span class="shuffles"> · {shuffles === 0 ? "no shuffle" : countOf(shuffles, "shuffle")}</span>
    </span>
  );
}
