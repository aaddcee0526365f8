import { expect, test } from "vitest";
import { importsLibrary, mayUseRdds } from "../../../client/extension/job-text";

test.each([
  ['import { Context } from "stagelight";', true, true],
  ["const { Context } = require('stagelight');", true, true],
  ['const { Context } = await import("stagelight");', true, true],
  ['import { sc } from "./context";\nsc.jsonFile<Row>("rows")', false, true],
  ['import { words } from "../data.js";\nawait words.map(f).count();', false, true],
  ['import { list } from "./list";\nMath.max(...list.map(f).filter(g));', false, false],
  ["// Nothing to do with stagelight.\ncounter.count();", false, false],
])("%s", (text, imports, mayUse) => {
  expect([importsLibrary(text), mayUseRdds(text)]).toEqual([imports, mayUse]);
});
