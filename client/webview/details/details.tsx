import type { JSX } from "preact";
import { stepThrough } from "../model/navigation";
import type { Scene, Tab } from "../model/session";
import { usePanel } from "../shell/context";
import { Icon } from "../shell/icons";
import { countProblems, Findings } from "./findings";
import { PrintedLines } from "./printed";
import { Results } from "./results";
import { Selection } from "./selection";
import { Stages } from "./stages";
import { Timeline } from "./timeline";

const TABS: Record<Tab, { name: string; promise?: string }> = {
  partitions: { name: "Partitions" },
  stages: { name: "Stages", promise: "each stage’s time, records, shuffle and spill" },
  timeline: { name: "Timeline", promise: "what each worker did, and when" },
  result: { name: "Result", promise: "its result" },
  findings: { name: "Findings", promise: "which lines, if any, slow it down" },
};

export function Details({ scene, open }: { scene: Scene; open: boolean }): JSX.Element {
  const { session, host } = usePanel();
  const tabs = host.isEditor ? (Object.keys(TABS) as Tab[]) : ["partitions" as const];
  const problems = session.observation ? countProblems(session.observation) : 0;

  const onKeyDown = (event: KeyboardEvent): void => {
    const next = stepThrough(tabs, session.tab, event.key);
    if (next === session.tab) return;
    session.showTab(next);
    document.getElementById(`tab-${next}`)!.focus();
  };

  return (
    <aside class="details">
      <header>
        <div role="tablist" aria-label="Details" onKeyDown={onKeyDown}>
          {tabs.map((tab) => (
            <button
              key={tab}
              id={`tab-${tab}`}
              role="tab"
              aria-selected={tab === session.tab}
              tabIndex={tab === session.tab ? 0 : -1}
              onClick={() => session.showTab(tab)}
            >
              {TABS[tab].name}
              {tab === "findings" && problems > 0 && <span class="count">{problems}</span>}
            </button>
          ))}
        </div>
        <button
          class="toggle"
          aria-label="Details"
          aria-expanded={open}
          title={open ? "Hide the details" : "Show the details"}
          onClick={() => session.openDetails(!open)}
        >
          <Icon name={open ? "open" : "up"} />
        </button>
      </header>
      <div key={session.tab} role="tabpanel" aria-labelledby={`tab-${session.tab}`} tabIndex={0}>
        <TabContents scene={scene} tab={session.tab} />
        {session.tab === "result" && session.observation && (
          <PrintedLines printed={session.observation.printed} />
        )}
      </div>
    </aside>
  );
}

function TabContents({ scene, tab }: { scene: Scene; tab: Tab }): JSX.Element {
  const { overlay } = scene;
  if (tab === "partitions") return <Selection scene={scene} />;
  if (overlay && tab === "findings") return <Findings observation={overlay.observation} />;
  if (!overlay || overlay.jobs.length === 0) {
    const running = overlay?.observation.outcome === "running";
    return (
      <p class="hint">
        {running ? "Waiting for this job to start…" : `Run the job to see ${TABS[tab].promise}.`}
      </p>
    );
  }
  if (tab === "stages") return <Stages overlay={overlay} />;
  return tab === "timeline" ? <Timeline overlay={overlay} /> : <Results overlay={overlay} />;
}
