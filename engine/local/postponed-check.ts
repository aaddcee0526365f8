// This file collects the postponed checks for lost writes. Comparing a large captured value after every task would be
// slow, so each thread may put that off, but a job does not end before it is done.
import type { BackendJob, StagePlan } from "../backend/contract";
import type { TaskFailure } from "../task/program";

/** A thread's postponed check that its tasks of one program have left the captured values as they were. */
export class PostponedCheck {
  readonly failure: Promise<TaskFailure | undefined>;
  /** The tasks whose results stand or fall with it. */
  readonly tasks: number[] = [];
  settle!: (failure?: TaskFailure) => void;

  constructor(readonly program: number) {
    this.failure = new Promise((resolve) => (this.settle = resolve));
  }
}

/** The checks that each job has to wait for. */
export class PostponedChecks {
  private readonly programs = new Map<
    number,
    { job: BackendJob; stage: StagePlan; checks: PostponedCheck[] }
  >();

  /** Wraps a job so that each program that it bundles is recorded here. */
  track(original: BackendJob): BackendJob {
    const job: BackendJob = {
      ...original,
      bundle: (stage, rdds) => {
        const bundle = original.bundle(stage, rdds);
        this.programs.set(bundle.program.id, { job, stage, checks: [] });
        return bundle;
      },
    };
    return job;
  }

  add(check: PostponedCheck): void {
    this.programs.get(check.program)?.checks.push(check);
  }

  hasAny(job: BackendJob): boolean {
    return [...this.programs.values()].some((program) => program.job === job && program.checks.length > 0);
  }

  /** To be called once, when none of the job's tasks is still going. */
  async errorOf(job: BackendJob): Promise<Error | undefined> {
    const own = [...this.programs].filter(([, program]) => program.job === job);
    for (const [id] of own) this.programs.delete(id);
    for (const [, { stage, checks }] of own) {
      const failure = (await Promise.all(checks.map((check) => check.failure))).find(Boolean);
      if (failure) return job.explain(stage, failure);
    }
    return undefined;
  }
}
