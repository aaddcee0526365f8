import { expect, test } from "vitest";
import { countOf, formatBytes, formatCount, formatDuration } from "../../../client/run/format";

test("counts are exact while they are short", () => {
  expect([0, 9999, 10_000, 12_345, 999_999, 4_560_000].map(formatCount).join(" ")).toBe(
    "0 9,999 10K 12.3K 1M 4.56M",
  );
  expect([countOf(1, "task"), countOf(0, "task")]).toEqual(["1 task", "0 tasks"]);
});

test("sizes never round up to four digits", () => {
  expect([0, 999, 1023, 1536, 2 ** 20 - 1, 230 * 2 ** 20].map(formatBytes).join(", ")).toBe(
    "0 B, 999 B, 1 KB, 1.5 KB, 1 MB, 230 MB",
  );
});

test("durations carry into the next unit", () => {
  expect([0, 35.2, 999.7, 59_990, 125_000, 3_599_900].map(formatDuration).join(", ")).toBe(
    "0 ms, 35 ms, 1.0 s, 1 min 0 s, 2 min 5 s, 1 h 0 min",
  );
});
