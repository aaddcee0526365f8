// Opens the built panel in Chromium, in the extension's own page, with a stand-in for the editor.
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** Requests to this origin are answered from dist/webview and never leave the browser. */
const ORIGIN = "http://localhost";

export function launch() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath });
}

/** A page that notes its errors, which include whatever its CSP refuses, and every request that it makes. */
export async function watchedPage(browser, options = {}) {
  const page = await browser.newPage({ viewport: { width: 650, height: 800 }, ...options });
  const [errors, requests] = [[], []];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("request", (request) => requests.push(request.url()));
  return { page, errors, requests };
}

/** `webviewPage` is the function of that name in client/webview/page.ts. */
export async function openPanel(browser, webviewPage, options) {
  const watched = await watchedPage(browser, options);
  const { page } = watched;
  const body = webviewPage({
    scriptUri: `${ORIGIN}/panel.js`,
    styleUri: `${ORIGIN}/panel.css`,
    cspSource: ORIGIN,
  });
  await page.route("**/*", (route) => route.abort());
  await page.route(`${ORIGIN}/`, (route) => route.fulfill({ body, contentType: "text/html" }));
  for (const file of ["panel.js", "panel.css"]) {
    await page.route(`${ORIGIN}/${file}`, (route) => route.fulfill({ path: `dist/webview/${file}` }));
  }
  await page.addInitScript(() => {
    window.sent = [];
    window.acquireVsCodeApi = () => ({
      postMessage: (message) => window.sent.push(message),
      getState: () => JSON.parse(sessionStorage.getItem("saved")) ?? undefined,
      setState: (state) => sessionStorage.setItem("saved", JSON.stringify(state)),
    });
  });
  await page.goto(ORIGIN);

  return {
    ...watched,
    /** Delivers messages from the editor, and waits for the next frame after them. */
    post: (...messages) =>
      page.evaluate(
        async (texts) => {
          for (const data of texts) window.dispatchEvent(new MessageEvent("message", { data }));
          await new Promise((resolve) => setTimeout(() => requestAnimationFrame(resolve)));
        },
        messages.map((message) => JSON.stringify(message)),
      ),
    /** What the panel has said to the editor. */
    sent: () => page.evaluate(() => window.sent),
  };
}
