// The job's half of `stagelight run`.
import { subscribe } from "node:diagnostics_channel";
import { writeFileSync } from "node:fs";
import { EVENT_CHANNEL, FACTS_CHANNEL, type RunEvent } from "../../../engine/plan/events";
import { EXIT } from "../exit";
import type { Program } from "../loader/program";
import { describeError } from "./failure";
import { eraseProgressBeforeOutput, makeOutputSynchronous } from "./output";
import { EVENTS_DESCRIPTOR, type JobSettings } from "./settings";
import { Until } from "./until";

export function connectToSupervisor(settings: JobSettings, program: Program): void {
  makeOutputSynchronous();
  if (settings.showsProgress) eraseProgressBeforeOutput();
  if (settings.wantsFacts) subscribe(FACTS_CHANNEL, () => {});

  const until = settings.until && new Until(settings.until);
  subscribe(EVENT_CHANNEL, (message) => {
    const event = message as RunEvent;
    if (until?.isPassedBy(event)) process.exit(EXIT.done);
    send(event);
  });

  process.on("uncaughtException", (error) => {
    // A program with a handler of its own has chosen to live on.
    if (process.listenerCount("uncaughtException") > 1) return;
    const { failure, text } = describeError(error, program);
    send({ type: "run-failed", time: Date.now(), failure });
    process.stderr.write(text);
    process.exit(EXIT.failed);
  });
}

/** Writes at once, so that an event outlasts an abort, and can be sent while the process exits. */
function send(event: RunEvent): void {
  try {
    writeFileSync(EVENTS_DESCRIPTOR, `${JSON.stringify(event)}\n`);
  } catch {
    // The supervisor has been killed. Its guard will remove the scratch folders that it last knew of,
    // so the job must not go on to put anything of worth in one.
    process.exit(EXIT.interrupted);
  }
}
