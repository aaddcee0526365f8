// Node loads this before the job. Threads and forks that the job starts inherit it, and get the loader alone.
import { installLoader } from "../loader/install";
import { findProgram } from "../loader/program";
import { SETTINGS_VARIABLE, type JobSettings } from "./settings";
import { connectToSupervisor } from "./supervised";
import { warmUp } from "./warm-up";

const settings = process.env[SETTINGS_VARIABLE];
delete process.env[SETTINGS_VARIABLE];

const program = findProgram();
if (settings) warmUp(program);
installLoader(program);
if (settings) connectToSupervisor(JSON.parse(settings) as JobSettings, program);
