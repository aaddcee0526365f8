import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { findNode } from "../../../client/extension/running/find-node";

const folder = mkdtempSync(path.join(tmpdir(), "stagelight-"));
afterAll(() => rmSync(folder, { recursive: true }));

const withNode = { ...process.env, PATH: path.dirname(process.execPath) };
const withoutNode = { ...process.env, PATH: folder };
const editorRuntime = { path: process.execPath, env: { ELECTRON_RUN_AS_NODE: "1" } };

function posingAs(version: string) {
  const preload = path.join(folder, `${version}.cjs`);
  writeFileSync(
    preload,
    `console.log("hello"); Object.defineProperty(process.versions, "node", { value: "${version}" });`,
  );
  return { ...withNode, NODE_OPTIONS: `--require ${JSON.stringify(preload)}` };
}

test("takes the setting, then the PATH, then the editor's runtime", async () => {
  expect(await findNode(process.execPath, folder, withoutNode)).toEqual({ path: process.execPath });
  expect(await findNode("", folder, withNode)).toEqual({ path: process.execPath });
  expect(await findNode("", folder, withoutNode)).toEqual(editorRuntime);
});

test("passes over an old Node.js on the PATH", async () => {
  expect(await findNode("", folder, posingAs("20.9.0"))).toEqual(editorRuntime);
  expect(await findNode("", folder, posingAs("20.19.0"))).toEqual({ path: process.execPath });
});

test("says what is wrong with the setting, and does not fall back", async () => {
  await expect(findNode(path.join(folder, "nothing"), folder, withNode)).rejects.toThrow(
    /stagelight\.nodePath is ".*nothing", but no Node\.js could be started/,
  );
  await expect(findNode(process.execPath, folder, posingAs("18.20.0"))).rejects.toThrow(
    "that is Node.js 18.20.0, and jobs need 20.19 or later",
  );
});
