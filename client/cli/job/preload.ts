// This file is loaded by Node before the job. Threads and forks that the job starts inherit it, and get only the
// loader.
import { installLoader } from "../loader/install";
import { findProgram } from "../loader/program";
import { SETTINGS_VARIABLE, type JobSettings } from "./settings";
import { standBy } from "./standby";
import { connectToSupervisor } from "./supervised";
import { warmUp } from "./warm-up";

const given = process.env[SETTINGS_VARIABLE];
const settings = given === undefined ? undefined : (JSON.parse(given) as JobSettings);
delete process.env[SETTINGS_VARIABLE];

const program = findProgram();
// A thread that starts before the debugger attaches would not wait for its breakpoints.
if (settings && !settings.inspect) warmUp(program);
installLoader(program);
if (settings && !settings.standsBy) connectToSupervisor(settings, program);

/** `standby.mjs` awaits this, which keeps Node from loading the job until then. */
export const started: Promise<void> | undefined = settings?.standsBy
  ? standBy(program).then((extent) => connectToSupervisor({ ...settings, ...extent }, program))
  : undefined;
