import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { standalonePage } from "../../client/webview/page";
import { FILE, pageRank, wordCount } from "../client/run/lineage";
import { launch, watchedPage } from "./panel.mjs";

test("the page stands alone: it shows each file, exports, and loads nothing", async () => {
  const [folder, browser] = await Promise.all([mkdtemp(path.join(tmpdir(), "stagelight-")), launch()]);
  onTestFinished(() => Promise.all([browser.close(), rm(folder, { recursive: true })]));
  const name = "</script><!--<b>";
  const html = standalonePage({
    files: [
      { file: FILE, graph: wordCount({ name }).graph },
      { file: "/project/<i>&.ts", graph: pageRank(10).graph },
    ],
    script: await readFile("dist/webview/panel.js", "utf8"),
    style: await readFile("dist/webview/panel.css", "utf8"),
  });
  expect(html).not.toContain("/project");
  await writeFile(path.join(folder, "dag.html"), html);

  const { page, errors, requests } = await watchedPage(browser);
  await page.goto(pathToFileURL(path.join(folder, "dag.html")).href);
  expect(await page.locator(".selection h2").textContent()).toContain(name);
  expect(await page.title()).toBe("job.ts, <i>&.ts · Stagelight");
  expect(await page.getByRole("button", { name: "Run Job" }).count()).toBe(0);

  await page.getByLabel("File", { exact: true }).selectOption("<i>&.ts");
  expect(await page.locator(".edge.loop").textContent()).toBe("loop ×10");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByLabel("Export as Mermaid").click(),
  ]);
  expect(await readFile(await download.path(), "utf8")).toContain('["Stages 2–11"]');
  expect([errors, requests.length]).toEqual([[], 1]);
});
