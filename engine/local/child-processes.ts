import { ChildProcess } from "node:child_process";

interface Spawner {
  spawn: (this: ChildProcess, options: { detached?: boolean }) => unknown;
}

/**
 * Reports the processes that this thread starts and that end, other than detached ones, since Node leaves them
 * running when the thread is killed. Their `spawn` event would never come if the callback went on into a loop.
 */
export function watchChildProcesses(report: (pid: number, isRunning: boolean) => void): void {
  const prototype = ChildProcess.prototype as unknown as Spawner;
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const result = spawn.call(this, options);
    const { pid } = this;
    if (pid !== undefined && !options.detached) {
      report(pid, true);
      this.once("exit", () => report(pid, false));
    }
    return result;
  };
}
