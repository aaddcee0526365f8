/** Numbers running tasks from 0, as threads are numbered, for the timeline. Executors come and go; lanes do not. */
export class Lanes {
  private readonly tasks: (number | undefined)[] = [];

  take(task: number): number {
    const free = this.tasks.indexOf(undefined);
    const lane = free < 0 ? this.tasks.length : free;
    this.tasks[lane] = task;
    return lane;
  }

  free(task: number): void {
    const lane = this.tasks.indexOf(task);
    if (lane >= 0) this.tasks[lane] = undefined;
  }
}
