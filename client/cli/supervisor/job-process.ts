import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import type { RunEvent } from "../../../engine/plan/events";
import type { Site } from "../../../engine/plan/graph";
import { EVENTS_DESCRIPTOR, SETTINGS_VARIABLE, type JobMessage, type JobSettings } from "../job/settings";
import { Guard } from "./guard";
import { nodeFlags } from "./node-flags";
import { clearAway, HAS_PROCESS_GROUPS, signalJob, type Remains } from "./remains";

/** How long a job's own handler for Ctrl-C may take. A job in an endless loop never gets to run it. */
const GRACE_MILLISECONDS = 400;

export interface Launch {
  readonly entry: string;
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly settings: JobSettings;
  readonly observe: (event: RunEvent) => void;
}

export interface Ending {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
  /** Whether it was told to stop. */
  readonly stopped: boolean;
  /** The user's line that called `process.exit`. */
  readonly exitSite?: Site;
}

/** The process that runs a job. It leads a process group, so that all it starts can be ended with it. */
export class JobProcess {
  /** Settles once every event is delivered, and no process or scratch folder is left. */
  readonly ended: Promise<Ending>;

  private readonly guard: Guard;
  private readonly scratch = new Set<string>();
  private readonly child: ChildProcess;
  private stopped = false;
  private exitSite: Site | undefined;

  constructor({ entry, args, env, settings, observe }: Launch) {
    this.child = spawn(process.execPath, [...nodeFlags(settings.inspect), entry, ...args], {
      env: { ...process.env, ...env, [SETTINGS_VARIABLE]: JSON.stringify(settings) },
      stdio: ["inherit", "inherit", "inherit", "pipe"],
      detached: HAS_PROCESS_GROUPS,
    });
    // Second, so that it starts while the job does.
    this.guard = new Guard();
    this.guard.watch(this.remains);
    const delivered = readLines(this.child.stdio[EVENTS_DESCRIPTOR] as Readable, (line) => {
      const message = JSON.parse(line) as JobMessage;
      if (message.type === "scratch") this.noteScratch(message.path, message.held);
      if (message.type === "exiting") this.exitSite = message.site;
      else observe(message);
    });
    this.ended = this.supervise(delivered).finally(() => this.guard.dismiss());
  }

  /** Does what Ctrl-C does, and then makes sure. */
  stop(): void {
    this.stopped = true;
    this.signal("SIGINT");
    setTimeout(() => this.signal("SIGKILL"), GRACE_MILLISECONDS).unref();
  }

  signal(signal: NodeJS.Signals): void {
    // The id of a process that has ended may be given to another.
    if (this.child.exitCode === null && this.child.signalCode === null) signalJob(this.child.pid!, signal);
  }

  private get remains(): Remains {
    return { pid: this.child.pid!, scratch: [...this.scratch] };
  }

  private noteScratch(folder: string, held: boolean): void {
    if (held) this.scratch.add(folder);
    else this.scratch.delete(folder);
    this.guard.watch(this.remains);
  }

  private async supervise(delivered: Promise<unknown>): Promise<Ending> {
    const [code, signal] = (await once(this.child, "exit")) as [Ending["code"], Ending["signal"]];
    await delivered;
    await clearAway(this.remains);
    return { code, signal, stopped: this.stopped || signal === "SIGINT", exitSite: this.exitSite };
  }
}

/** Unlike `readline`, it ends a line only at a line feed, and drops one that a kill cut short. */
function readLines(stream: Readable, onLine: (line: string) => void): Promise<unknown> {
  let unfinished = "";
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    lines.forEach(onLine);
  });
  return once(stream, "close");
}
