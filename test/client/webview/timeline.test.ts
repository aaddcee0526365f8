import { expect, test } from "vitest";
import { lanesOf, ticksOf } from "../../../client/webview/model/timeline";
import { eventsOf, runOf, wordCount } from "../run/lineage";

function lanes(partitions, width) {
  const run = runOf(eventsOf(wordCount({ partitions })));
  return lanesOf([...run.tasks.values()], 2, run.now, (time) => (width * (time - 1000)) / (run.now - 1000));
}

test("each task is a bar in its worker's lane", () => {
  const spans = lanes(2, 400).map(({ bars }) => bars.map(({ left, right }) => `${left}-${right}`));
  expect(spans).toEqual([
    ["0-100", "200-300"],
    ["100-200", "300-400"],
  ]);
});

test("tasks too short to see are joined, and none is lost", () => {
  const bars = lanes(10_000, 400).flatMap((lane) => lane.bars);
  expect(bars.length).toBeLessThan(800);
  expect(bars.reduce((sum, bar) => sum + bar.tasks, 0)).toBe(10_002);
});

test("an idle worker has an empty lane", () => {
  expect(lanesOf([], 2, 0, (time) => time)).toEqual([0, 1].map((worker) => ({ worker, bars: [] })));
});

test("ticks fall on round times", () => {
  expect(ticksOf(950, 5)).toEqual([0, 200, 400, 600, 800]);
  expect(ticksOf(250_000, 5)).toEqual([0, 60_000, 120_000, 180_000, 240_000]);
});
