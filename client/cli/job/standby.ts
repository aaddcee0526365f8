// This file lets the next run of a watched job start before its file is saved. Node, the engine and the compiler take
// longer to load than the last step of most jobs takes to run.
import { readFileSync } from "node:fs";
import { quietly } from "../../../engine/process/user-cache";
import { EXIT } from "../exit";
import { warmUpCompiler } from "../loader/modules";
import type { UserProgram } from "../loader/program";
import { rehearse } from "./rehearsal";
import { START_DESCRIPTOR, type Extent } from "./settings";
import { unobserved } from "./supervised";
import { warmUp } from "./warm-up";

/** Resolves when the supervisor says so. Nothing of the user's files is remembered before then. */
export async function standBy(program: UserProgram): Promise<Extent> {
  // The file may be half written, or have a syntax error.
  quietly(() => warmUpCompiler(program.entry));
  // Whatever goes wrong, the user's job will meet it too, and can name the line.
  await unobserved(() => rehearse(program)).catch(() => undefined);
  // The rehearsal has used up the first thread.
  warmUp(program);
  const extent = readFileSync(START_DESCRIPTOR, "utf8");
  return extent ? (JSON.parse(extent) as Extent) : process.exit(EXIT.interrupted);
}
