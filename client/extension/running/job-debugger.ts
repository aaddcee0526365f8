import * as vscode from "vscode";

const LISTENING = /^Debugger listening on (ws:\/\/127\.0\.0\.1:\d+\/[\w-]+)$/;
const FINISHED = /^Waiting for the debugger to disconnect/;
const CHATTER = /^(Debugger (attached|ending on)|For help, see: https:\/\/nodejs\.org)/;

/** Attaches the editor's JavaScript debugger to a job that waits for one, and so to its worker threads. */
export class JobDebugger implements vscode.Disposable {
  private address: string | undefined;
  private jobFinished = false;
  private readonly watcher: vscode.Disposable;

  /** `stopJob` is called if debugging ends before the job does, or cannot begin. */
  constructor(
    private readonly job: { readonly name: string; readonly cwd: string },
    private readonly distFolder: string,
    private readonly stopJob: () => void,
  ) {
    this.watcher = vscode.debug.onDidTerminateDebugSession(({ configuration }) => {
      const ours = this.address !== undefined && configuration.websocketAddress === this.address;
      if (ours && !this.jobFinished) stopJob();
    });
  }

  /** Acts on a line of the job's output if Node's inspector wrote it, and returns whether it did. */
  consume(line: string): boolean {
    const address = LISTENING.exec(line)?.[1];
    if (address && !this.address) {
      this.address = address;
      this.attach(address).then((attached) => attached || this.stopJob(), this.stopJob);
      return true;
    }
    if (FINISHED.test(line)) this.jobFinished = true;
    return FINISHED.test(line) || CHATTER.test(line);
  }

  dispose(): void {
    this.watcher.dispose();
  }

  private attach(websocketAddress: string): Thenable<boolean> {
    const ourCode = `${this.distFolder.replaceAll("\\", "/")}/**`;
    return vscode.debug.startDebugging(undefined, {
      type: "node",
      request: "attach",
      ...this.job,
      websocketAddress,
      continueOnAttach: true,
      autoAttachChildProcesses: false,
      // The job is compiled in memory, so its source maps are known only as each script is about to run.
      pauseForSourceMap: true,
      outFiles: [],
      resolveSourceMapLocations: ["**", `!${ourCode}`, "!**/node_modules/**"],
      skipFiles: ["<node_internals>/**", ourCode],
      internalConsoleOptions: "neverOpen",
    });
  }
}
