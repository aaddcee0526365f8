import { expect, it } from "vitest";
import { suppressionFor } from "../../../server/checks/suppression";
import { diagnosticsOf, itReports, withEdits } from "./fixture";

itReports("unawaited-action", {
  "only the line after the one that a comment is above": `// stagelight-ignore unawaited-action\nnumbers.count();\nnumbers.⟦sum⟧();`,
  "only the line after the one that a comment ends": `numbers.count(); // stagelight-ignore unawaited-action\nnumbers.⟦sum⟧();`,
  "a comment above a chain, or inside one": `// stagelight-ignore unawaited-action\nnumbers\n  .count();\nnumbers\n  // stagelight-ignore unawaited-action\n  .sum();`,
  "several codes and a reason": `/* stagelight-ignore lost-write, unawaited-action -- it runs meanwhile */\n// Another comment.\nnumbers.count();`,
  "a comment without codes": `numbers.count(); // stagelight-ignore -- lost-write is only a word here`,
  "a line whose comment names another code": `numbers.⟦count⟧(); // stagelight-ignore lost-write`,
  "a line with a string that looks like the comment": `numbers.⟦count⟧(); "// stagelight-ignore";`,
});

it.each([
  ["  numbers\r\n    .count();", "  numbers\r\n    // stagelight-ignore unawaited-action\r\n    .count();"],
  [
    "console.log(`\n${numbers.count()}`);",
    "// stagelight-ignore unawaited-action\nconsole.log(`\n${numbers.count()}`);",
  ],
])("adds the comment to %j", (before, after) => {
  const [{ node, code }] = diagnosticsOf(before);
  expect(withEdits(before, suppressionFor(node, code).edits)).toBe(after);
  expect(diagnosticsOf(after)).toEqual([]);
});
