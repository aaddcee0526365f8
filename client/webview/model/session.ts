// All that the panel knows and all that the user has chosen. It has no DOM; the views only read it.
import type { RunEvent } from "../../../engine/plan/events";
import { siteKey, type LineageJob, type Site } from "../../../engine/plan/graph";
import { largest, type JobState } from "../../run/state";
import type { SavedPanel, ToPanel } from "../protocol";
import { memoLast } from "./collections";
import { isAt } from "./cursor";
import type { Card, Diagram, Group } from "./diagram";
import { drawnFor } from "./drawn";
import { layOut, type Layout } from "./layout";
import { Observation } from "./observation";
import { Overlay } from "./overlay";
import { slotPredicted, type SlottedGraph } from "./slots";
import { actionKey } from "./uses";
import { cutsOf, lineageOf, viewsOf, type View } from "./views";

export type Tab = "partitions" | "stages" | "timeline" | "result" | "findings";

/** What is on show at one moment. */
export interface Scene {
  readonly view: View;
  /** The run's lineage while it matches the source, else the predicted one. */
  readonly graph: SlottedGraph;
  readonly diagram: Diagram;
  readonly layout: Layout;
  readonly selected: Card;
  readonly overlay?: Overlay;
}

export class Session {
  /** Empty until the first graph arrives. */
  file = "";
  tab: Tab = "partitions";
  /** Whether the details are open, once the user or the end of a run has decided it. */
  detailsOpen?: boolean;
  observation?: Observation;
  private uri: string | undefined;
  private predicted = slotPredicted({ nodes: [], jobs: [] });
  private viewKey?: string;
  private folded: ReadonlySet<string>;
  private selectedKey?: string;
  /** Set while the selection follows the cursor, which is often ahead of the graph during typing. */
  private cursor?: Site;
  /** The actions that the view has already followed in this run; `undefined` once the user chose one. */
  private followed?: Set<string>;
  private holdsView = false;

  constructor(
    private readonly onChange: (urgent: boolean) => void,
    saved?: SavedPanel,
  ) {
    [this.uri, this.viewKey, this.folded] = [saved?.uri, saved?.view, new Set(saved?.folded)];
  }

  toSaved(): SavedPanel {
    return { uri: this.uri!, view: this.viewKey, folded: [...this.folded] };
  }

  /** Whether the selection was chosen, rather than being the default. */
  get hasSelection(): boolean {
    return this.selectedKey !== undefined;
  }

  receive(message: ToPanel): void {
    switch (message.type) {
      case "graph":
        this.setGraph(message);
        break;
      case "cursor":
        this.cursor = message.site;
        this.selectAt(message.site);
        break;
      case "run-started":
        this.observation = new Observation();
        [this.followed, this.holdsView] = [this.holdsView ? undefined : new Set(), false];
        this.tab = "stages";
        break;
      case "events":
        for (const event of message.events) this.observation?.apply(event);
        this.followJobs(message.events);
        break;
      case "printed":
        if (this.observation) this.observation.printed = message.printed;
        break;
      case "run-ended":
        this.endRun(message.outcome);
        break;
      case "run-cleared":
        this.forgetRun();
        break;
      case "run-stale":
        this.observation?.markStale(message.moved);
    }
    this.onChange(message.type !== "events");
  }

  /** Lets time pass in a run. */
  tick(milliseconds: number): void {
    if (this.observation?.outcome !== "running") return;
    this.observation.tick(milliseconds);
    this.onChange(false);
  }

  views(): View[] {
    const { predicted, observation } = this;
    return this.latestViews(predicted, observation?.graph(predicted), observation?.stale);
  }

  /** Nothing if the file has no RDDs. */
  scene(): Scene | undefined {
    const views = this.views();
    const view = views.find(({ key }) => key === this.viewKey) ?? views[0];
    if (!view) return undefined;
    const { observation } = this;
    const observed = observation?.graph(this.predicted);
    const { graph, diagram, actions } = this.latestDrawn(
      this.predicted,
      observation?.stale ? undefined : observed,
      view,
    );
    const layout = this.latestLayout(diagram, this.folded);
    const overlay =
      observation && new Overlay(observation, observed!, this.callsIn(view, actions), graph, diagram);
    return { view, graph, diagram, layout, selected: this.latestSelected(layout, this.selectedKey), overlay };
  }

  showView(key: string): void {
    [this.viewKey, this.followed, this.cursor] = [key, undefined, undefined];
    this.onChange(true);
  }

  /** Keeps the view where it is during the next run, which would else show each job as it starts. */
  holdView(): void {
    this.holdsView = true;
  }

  showTab(tab: Tab): void {
    this.tab = tab;
    this.openDetails(true);
  }

  openDetails(open: boolean): void {
    this.detailsOpen = open;
    this.onChange(true);
  }

  select(card: Card): void {
    [this.selectedKey, this.cursor] = [card.key, undefined];
    this.onChange(true);
  }

  toggleFold({ key }: Group): void {
    const folded = new Set(this.folded);
    if (!folded.delete(key)) folded.add(key);
    this.folded = folded;
    this.onChange(true);
  }

  /** Selects the card of a place in the source, in a view that has it. */
  selectAt(place: Site): void {
    const isThere = isAt(this.predicted, place) ?? isAt(this.scene()?.graph ?? this.predicted, place);
    if (!isThere) return;
    const cardIn = (scene: Scene | undefined): Card | undefined =>
      scene && [scene.selected, ...scene.layout.boxOf.keys()].find((card) => isThere(card.step.summary));

    if (!cardIn(this.scene())) {
      const ids = new Set(this.predicted.nodes.filter(isThere).map((node) => node.id));
      const home = viewsOf(this.predicted).find(
        (view) =>
          view.jobs.some(isThere) ||
          lineageOf(this.predicted, view, cutsOf(view)).ids.some((id) => ids.has(id)),
      );
      this.viewKey = home?.key ?? this.viewKey;
    }
    this.selectedKey = cardIn(this.scene())?.key ?? this.selectedKey;
    this.onChange(true);
  }

  private setGraph({ uri, file, graph, action }: Extract<ToPanel, { type: "graph" }>): void {
    if (uri !== this.uri) {
      [this.viewKey, this.selectedKey, this.folded] = [undefined, undefined, new Set()];
      this.forgetRun();
    }
    [this.uri, this.file] = [uri, file];
    this.predicted = slotPredicted(graph);
    if (action) {
      const view = this.views().find(
        ({ kind, jobs }) => kind === "job" && actionKey(jobs[0]!) === siteKey(action),
      );
      this.viewKey = view?.key ?? this.viewKey;
      this.cursor = undefined;
    } else if (this.cursor) this.selectAt(this.cursor);
  }

  private forgetRun(): void {
    [this.observation, this.detailsOpen] = [undefined, undefined];
    this.tab = "partitions";
  }

  /** The run's jobs for each action on show. A view of one job may draw the run's own call of it. */
  private callsIn(view: View, [drawn]: readonly LineageJob[]): Map<LineageJob, JobState[]> {
    const jobsOf = ({ ran }: View): JobState[] => ran.map((id) => this.observation!.run.jobs.get(id)!);
    if (view.kind === "job") return new Map([[drawn!, jobsOf(view)]]);
    const shown = this.views().filter(({ kind }) => kind === "job" && view.kind === "file");
    return new Map(shown.map((each) => [each.jobs[0]!, jobsOf(each)]));
  }

  private viewOfJob(id: number): View | undefined {
    return this.views().find(({ ran }) => ran.includes(id));
  }

  /** Shows each action as it starts work for the first time, so that a loop over two does not flicker. */
  private followJobs(events: readonly RunEvent[]): void {
    const { followed } = this;
    if (!followed || this.viewKey === "file") return;
    for (const event of events) {
      if (event.type !== "stage-started") continue;
      const view = this.viewOfJob(event.stage.job);
      if (!view || followed.has(view.key)) continue;
      followed.add(view.key);
      this.viewKey = view.key;
    }
  }

  private endRun(outcome: "done" | "failed" | "cancelled"): void {
    const { observation } = this;
    if (!observation) return;
    observation.end(outcome);
    if (outcome !== "cancelled") this.detailsOpen = true;
    if (outcome === "failed") this.showFailure(observation);
    else if (outcome === "done" && this.tab === "stages") {
      this.tab = observation.findings().length > 0 ? "findings" : "result";
    }
  }

  /** A program may fail outside any job, as when a file is missing. */
  private showFailure(observation: Observation): void {
    this.tab = "findings";
    const job = [...observation.run.jobs.values()].findLast(({ status }) => status === "failed");
    const failure = job?.failure ?? observation.run.failure;
    if (job) this.viewKey = this.viewOfJob(job.info.id)?.key ?? this.viewKey;
    const { layout, overlay } = this.scene() ?? {};
    const culprit = [...(layout?.boxOf.keys() ?? [])].find((card) =>
      overlay!.nodesOf(card).some(({ id }) => id === failure?.node),
    );
    const site = observation.locate(failure?.site);
    if (culprit) this.select(culprit);
    else if (site) this.selectAt(site);
  }

  /** The jobs that only the run knew of go when an edit outdates its lineage. */
  private readonly latestViews = memoLast(
    (predicted: SlottedGraph, observed?: SlottedGraph, stale?: boolean) =>
      viewsOf(predicted, observed).filter(
        ({ jobs }) => !stale || jobs.every((job) => predicted.jobs.includes(job)),
      ),
  );

  private readonly latestDrawn = memoLast(drawnFor);

  private readonly latestLayout = memoLast(layOut);

  /** Until the user chooses, the first shuffle is selected, since it has most to explain. */
  private readonly latestSelected = memoLast(({ boxOf }: Layout, key?: string): Card => {
    const interest = { wide: 3, depends: 2, narrow: 1, none: 0 };
    return largest(boxOf.keys(), (card) =>
      card.key === key ? Infinity : interest[card.step.label ?? "none"],
    )!;
  });
}
