// Node loads this before the job. Threads and forks that the job starts inherit it, and get the loader alone.
import { installLoader } from "../loader/install";
import { SETTINGS_VARIABLE, type JobSettings } from "./settings";
import { connectToSupervisor } from "./supervised";

const settings = process.env[SETTINGS_VARIABLE];
delete process.env[SETTINGS_VARIABLE];

const program = installLoader();
if (settings) connectToSupervisor(JSON.parse(settings) as JobSettings, program);
