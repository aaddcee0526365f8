import type { JobProcess } from "./job-process";
import { HAS_PROCESS_GROUPS } from "./remains";

/** A terminal signals only the supervisor's process group, so the job must be told. */
export function relaySignals(job: JobProcess): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => job.stop());
  if (!HAS_PROCESS_GROUPS) return;

  process.on("SIGWINCH", () => job.signal("SIGWINCH"));
  process.on("SIGCONT", () => job.signal("SIGCONT"));
  process.on("SIGTSTP", () => {
    job.signal("SIGSTOP");
    process.kill(process.pid, "SIGSTOP");
  });
}
