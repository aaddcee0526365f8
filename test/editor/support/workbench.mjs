import assert from "node:assert/strict";
import path from "node:path";
import { REPOSITORY } from "./sandbox.mjs";
import { eventually, PATIENCE } from "./suite.mjs";

const CODE = ".part.editor .monaco-editor";

/** The editor's window as a user sees and works it. All knowledge of the workbench's HTML is here. */
export class Workbench {
  constructor(page, workspace) {
    page.setDefaultTimeout(PATIENCE);
    this.page = page;
    this.workspace = workspace;
    this.panel = page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
    this.stages = this.panel.locator(".stage");
    this.selectedRdd = this.panel.locator(".card[aria-selected=true]");
    this.status = page.locator('.statusbar-item[id$="stagelight.run"]');
    this.restrictedBadge = page.locator('.statusbar-item[id="status.workspaceTrust"]');
    this.hover = page.locator(".monaco-hover:visible");
  }

  /** Runs a command by the whole of its title in the palette. */
  command(title) {
    return this.#pick(`>${title}`, title);
  }

  async open(file) {
    await this.#pick(file, file);
    await this.tab(file).waitFor();
  }

  tab(title) {
    return this.page.locator(".tab", { hasText: title });
  }

  lens(title) {
    return this.page.locator(`${CODE} .codelens-decoration a:visible`, { hasText: title }).first();
  }

  rdd(name) {
    return this.panel.locator(".card", { hasText: name }).first();
  }

  cursor() {
    return this.page.locator('.statusbar-item[id="status.editor.selection"]').innerText();
  }

  notification(text) {
    return this.page.locator(".notification-list-item", { hasText: text });
  }

  /** The first token of the code that is `text`. */
  word(text) {
    return this.page.locator(`${CODE} .view-line`).getByText(text, { exact: true }).first();
  }

  async replaceWord(word, replacement) {
    await this.word(word).dblclick();
    await this.page.keyboard.type(replacement);
  }

  /** Rests the pointer on a word until its hover shows `expected`. */
  async hoverOver(word, expected) {
    await eventually(async () => {
      await this.page.mouse.move(0, 0);
      await this.word(word).hover();
      await this.hover.getByText(expected).first().waitFor({ timeout: 5000 });
    });
  }

  /** The lines on screen as they are drawn, with their hints. */
  code() {
    return this.#linesOf(CODE);
  }

  output() {
    return this.#linesOf(".part.panel .monaco-editor");
  }

  async trustWorkspace() {
    await this.page.locator(".explorer-folders-view").waitFor();
    if (!(await this.restrictedBadge.isVisible())) return;
    await this.restrictedBadge.click();
    await this.page
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    await this.restrictedBadge.waitFor({ state: "hidden" });
    await this.command("View: Close All Editors");
  }

  async reload() {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
  }

  /** Leaves the window as the next test expects it, and a picture of a failure in .cache/editor. */
  async tidy(test, passed) {
    if (!passed) {
      const picture = path.join(REPOSITORY, ".cache/editor", `${test.replace(/\W+/g, "-")}.png`);
      await this.page.screenshot({ path: picture });
      console.log(`      The window at that moment: ${picture}`);
    }
    await this.command("Notifications: Clear All Notifications");
    if (await this.page.locator(".tab.dirty").count()) await this.command("File: Save All Files");
    await this.command("View: Close All Editors");
  }

  /** A window that is still starting drops keys and closes the picker, so the whole gesture is retried. */
  #pick(typed, label) {
    const picker = this.page.locator(".quick-input-widget");
    const soon = { timeout: 5000 };
    return eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("F1");
      await picker.locator("input").fill(typed, soon);
      await picker.locator(".label-name").getByText(label, { exact: true }).first().click(soon);
    });
  }

  async #linesOf(editor) {
    const lines = await this.page
      .locator(`${editor} .view-line:visible`)
      .evaluateAll((all) => all.sort((a, b) => a.offsetTop - b.offsetTop).map((line) => line.textContent));
    return lines.join("\n").replace(/[\u00a0\u200a]/g, " ");
  }
}

/** Waits until the text that `read` gives matches. */
export function shows(read, pattern) {
  return eventually(async () => assert.match(await read(), pattern));
}
