// This file is the job's half of `stagelight run`: it sends events and uncaught errors to the supervisor.
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { writeFileSync } from "node:fs";
import { EVENT_CHANNEL, FACTS_CHANNEL, type RunEvent } from "../../../engine/plan/events";
import { EXIT } from "../exit";
import { isInPackage, type UserProgram } from "../loader/program";
import { describeError } from "./failure";
import { listenForInterrupt } from "./interrupt";
import { eraseProgressBeforeOutput, makeOutputSynchronous, redirectOutput } from "./output";
import { hostPeek } from "./peek";
import { EVENTS_DESCRIPTOR, type JobMessage, type JobSettings } from "./settings";
import { framesOf } from "./stack";
import { Until } from "./until";

export function connectToSupervisor(settings: JobSettings, program: UserProgram): void {
  makeOutputSynchronous();
  if (process.platform === "win32") listenForInterrupt();
  if (settings.sendsOutput) redirectOutput(write);
  if (settings.showsProgress) eraseProgressBeforeOutput();
  if (settings.wantsFacts) subscribe(FACTS_CHANNEL, () => {});

  const until = settings.until && new Until(settings.until);
  subscribe(EVENT_CHANNEL, (message) => {
    const event = message as RunEvent;
    if (until?.isPassedBy(event)) process.exit(EXIT.done);
    send(event);
  });

  const report = (error: unknown): void => {
    const { failure, text } = describeError(error, program);
    send({ type: "run-failed", time: Date.now(), failure });
    process.stderr.write(text);
  };
  if (settings.peek) hostPeek(settings.peek, !settings.sendsOutput, report);

  process.on("uncaughtException", (error) => {
    // A program with a handler of its own has chosen to live on.
    if (process.listenerCount("uncaughtException") > 1) return;
    report(error);
    process.exit(EXIT.failed);
  });

  process.on("exit", (code) => {
    if (code === EXIT.done) return;
    const caller = framesOf(new Error(), program).find(({ site }) => !isInPackage(site.file));
    if (caller) write({ type: "exiting", site: caller.site });
  });
}

/** Of what `work` does, the supervisor hears only of scratch folders, which it removes if this process is killed. */
export function unobserved(work: () => Promise<void>): Promise<void> {
  const sendScratch = (event: unknown): unknown =>
    (event as RunEvent).type === "scratch" && send(event as RunEvent);
  subscribe(EVENT_CHANNEL, sendScratch);
  return work().finally(() => unsubscribe(EVENT_CHANNEL, sendScratch));
}

function send(event: RunEvent): void {
  // The supervisor has been killed. Its watchdog will remove the scratch folders that it last knew of,
  // so the job must not go on to put anything of worth in one.
  if (!write(event)) process.exit(EXIT.interrupted);
}

/** Writes at once, so that a message outlasts an abort, and can be sent while the process exits. */
function write(message: JobMessage): boolean {
  try {
    writeFileSync(EVENTS_DESCRIPTOR, `${JSON.stringify(message)}\n`);
    return true;
  } catch {
    return false;
  }
}
