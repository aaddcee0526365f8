// Puts a run's events in the names that the editor's user knows: settings and variables.
import type { RunEvent } from "../../../engine/plan/events";
import { siteKey } from "../../../engine/plan/graph";
import type { NamedCall } from "../../../server/lsp/messages";

export function toEditorNames(
  debug: boolean,
  accumulators: readonly NamedCall[],
): (event: RunEvent) => RunEvent {
  const settings = { master: debug ? "debugMaster" : "master", memory: "memory" };
  const variables = new Map(accumulators.map(({ site, name }) => [siteKey(site), name]));
  return (event) => {
    if (event.type === "run-failed" && event.failure.option) {
      const name = `Error in the setting stagelight.${settings[event.failure.option]}`;
      return { ...event, failure: { ...event.failure, name } };
    }
    if (event.type !== "totals") return event;
    const named = event.accumulators.map((each) => ({
      ...each,
      name: each.site && variables.get(siteKey(each.site)),
    }));
    return { ...event, accumulators: named };
  };
}
