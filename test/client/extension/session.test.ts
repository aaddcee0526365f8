import { expect, test } from "vitest";
import { toEditorNames } from "../../../client/extension/running/editor-names";
import { Session } from "../../../client/extension/running/session";
import { FILE, site } from "../run/lineage";

test("an accumulator keeps its name, and it and a failure their lines, through an edit above them", () => {
  const options = { file: FILE, debug: false, master: "" };
  const session = new Session(options);
  const events = [
    {
      type: "totals",
      time: 1,
      cache: [],
      accumulators: [{ id: 0, site: site(3), value: "7" }],
      skippedRecords: 0,
    },
    { type: "run-failed", time: 2, failure: { name: "Error", message: "no", site: site(5) } },
  ];
  session.apply(events.map(toEditorNames(options, [{ site: site(3), name: "rejected" }])));
  const top = { line: 0, character: 0 };
  session.edits.record(FILE, [{ range: { start: top, end: top }, text: "\n" }]);

  expect(session.run.accumulators).toMatchObject([{ name: "rejected", value: "7" }]);
  expect(session.moves()).toEqual([
    [site(3), site(4)],
    [site(5), site(6)],
  ]);
});
