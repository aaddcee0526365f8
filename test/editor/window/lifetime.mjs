import { endlessJobStarted, processEnded } from "../support/processes.mjs";

// These come last, since they end the editor.
export default {
  async "a job ends when its window is reloaded"(workbench) {
    const pid = await startEndlessJob(workbench);
    await workbench.reload();
    await processEnded(pid);
  },

  async "a job does not outlive the editor"(workbench) {
    const pid = await startEndlessJob(workbench);
    await workbench.quit();
    await processEnded(pid);
  },
};

async function startEndlessJob(workbench) {
  await workbench.trustWorkspace();
  await workbench.open("endless.ts");
  await workbench.lens("Run File").click();
  return endlessJobStarted(workbench.workspace);
}
