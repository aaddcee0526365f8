// What the engine's tests share: contexts that stop by themselves, and a view of what a run did.
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { Context, type ContextOptions } from "stagelight";
import { afterAll, expect, onTestFinished } from "vitest";
import { EVENT_CHANNEL, type RunEvent } from "../../../engine/plan/events";

/** For all the tests of a file or a `describe`. */
export function sharedContext(options: ContextOptions = {}) {
  const sc = new Context({ master: "local[2]", ...options });
  afterAll(() => sc.stop());
  return sc;
}

/** For the running test alone. */
export function ownContext(options: ContextOptions = {}) {
  const sc = new Context({ master: "local[2]", ...options });
  onTestFinished(() => sc.stop());
  return sc;
}

export function temporaryFolder() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "stagelight-test-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The result of `work`, with the events that it caused and the sum of each metric over its tasks. */
export async function observe<T>(work: () => T | Promise<T>) {
  const events: RunEvent[] = [];
  const listener = (event) => events.push(event);
  subscribe(EVENT_CHANNEL, listener);
  try {
    const result = await work();
    const metrics = events.flatMap((event) => (event.type === "task-ended" ? [event.metrics] : []));
    return {
      result,
      events,
      partitions: events.flatMap((event) => (event.type === "task-started" ? [event.partition] : [])),
      total: (name: string) => metrics.reduce((sum, each) => sum + each[name], 0),
    };
  } finally {
    unsubscribe(EVENT_CHANNEL, listener);
  }
}

/** The error that `work` throws or rejects with. */
export async function errorOf(work: () => unknown) {
  try {
    await work();
  } catch (error) {
    return error;
  }
  return expect.unreachable("It should have failed.");
}

/** The text of the line that an error blames. */
export function blamedLine({ site }) {
  return fs.readFileSync(site.file, "utf8").split("\n")[site.line - 1].trim();
}

/** For results whose order is not promised. */
export function sorted<T>(records: Iterable<T>) {
  const textOf = (record) => JSON.stringify(record) ?? "";
  return [...records].sort((a, b) => textOf(a).localeCompare(textOf(b), "en", { numeric: true }));
}

export function upTo(end: number) {
  return Array.from({ length: end }, (_, index) => index);
}
