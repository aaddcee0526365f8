// One cluster serves all the test files, one after another.
import { startCluster } from "./cluster.mjs";

export default async function setup(project) {
  const { url, folder, stop } = await startCluster();
  project.provide("cluster", { url, folder });
  return stop;
}
