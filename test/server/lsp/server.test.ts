import path from "node:path";
import { describe, expect, it } from "vitest";
import { startEditor } from "./client";

const JOB = `import { Context } from "stagelight";
const sc = new Context();
const users = sc.textFile("users.txt").keyBy((line) => line[0]).partitionBy(4);
const orders = sc.parallelize([1, 2].map((n) => [n, n]), 2);
const joined = users.join(orders);
const renamed = joined.map(([key, value]) => [key, value]);
await renamed.reduceByKey((a) => a).collect();
`;

const HELPER = `import type { RDD } from "stagelight";
export const total = (pairs: RDD<[number, number]>) => pairs.mapValues((n) => n).reduceByKey((a, b) => a + b);
`;

const CALLER = `import { Context } from "stagelight";
import { total } from "./helper";
await total(new Context().parallelize([], 2).partitionBy(2)).groupByKey().count();
`;

async function editing(text, options) {
  const editor = await startEditor({}, options);
  await editor.open("job.ts", text);
  return editor;
}

describe("hints", () => {
  it("label the union of a context as they do that of an RDD", async () => {
    const editor = await editing(`import { Context } from "stagelight";
      const sc = new Context();
      await sc.union(["a", "b"].map((name) => sc.textFile(name))).count();`);
    expect(await editor.labels("job.ts")).toEqual(["narrow"]);
    expect(await editor.hover("job.ts", "union")).toMatch(/^\*\*narrow\*\*/);
  });

  it("stand at the end of each transformation of the unsaved text, and of nothing else", async () => {
    const editor = await editing(JOB);
    const hints = await editor.hints("job.ts");
    const before = ({ line, character }) => JOB.split("\n")[line].slice(0, character).slice(-12);
    expect(hints.map(({ position, label }) => [before(position), label])).toEqual([
      [" => line[0])", "narrow"],
      ["rtitionBy(4)", "wide"],
      ["join(orders)", "wide · left narrow, right wide"],
      ["key, value])", "narrow"],
      ["ey((a) => a)", "wide"],
    ]);
    expect(hints[2].data).toEqual({
      site: { file: path.join(editor.folder, "job.ts"), line: 5, column: 22 },
    });
    const fifthLine = { start: { line: 4, character: 0 }, end: { line: 5, character: 0 } };
    expect(await editor.hints("job.ts", fifthLine)).toEqual([hints[2]]);

    await editor.edit("job.ts", "joined.map(", "joined.mapValues(");
    expect((await editor.labels("job.ts")).at(-1)).toBe("narrow");
  });

  it("follow the setting", async () => {
    const editor = await editing(JOB, { hints: "shuffles" });
    expect(await editor.labels("job.ts")).toEqual(["wide", "wide · left narrow, right wide", "wide"]);
    await editor.connection.sendNotification("workspace/didChangeConfiguration", {
      settings: { stagelight: { hints: "off" } },
    });
    expect(await editor.labels("job.ts")).toEqual([]);
    expect(editor.refreshes).toBe(1);
  });

  it("work in a document that has no file, and where the compiler counts lines differently", async () => {
    const editor = await startEditor();
    await editor.open("untitled:Untitled-1", `/* \u2028 */ ${JOB.replaceAll("\n", "\r\n")}`);
    expect((await editor.hints("untitled:Untitled-1")).map(({ position }) => position.line)).toEqual([
      2, 2, 4, 5, 6,
    ]);
  });
});

describe("helpers in other files", () => {
  it("update their jobs as they are edited, closed and saved", async () => {
    const editor = await startEditor({ "helper.ts": HELPER, "job.ts": CALLER });
    await editor.open("job.ts");
    expect(await editor.labels("job.ts")).toEqual(["wide", "narrow"]);

    await editor.open("helper.ts");
    editor.changed.length = 0;
    await editor.edit("helper.ts", "a + b)", "a + b).map((pair) => pair)");
    expect(await editor.labels("job.ts")).toEqual(["wide", "wide"]);
    expect(editor.changed).toContain(editor.uriOf("job.ts"));

    await editor.close("helper.ts");
    expect(await editor.labels("job.ts")).toEqual(["wide", "narrow"]);
    editor.save("helper.ts", HELPER.replace("a + b)", "a + b).keyBy(String)"));
    expect(await editor.labels("job.ts")).toEqual(["wide", "wide"]);
  });

  it("are found once they are created", async () => {
    const editor = await editing(CALLER);
    expect((await editor.labels("job.ts"))[1]).toMatch(/^depends/);
    editor.save("helper.ts", HELPER);
    await editor.connection.sendNotification("workspace/didChangeWatchedFiles", {
      changes: [{ uri: editor.uriOf("helper.ts"), type: 1 }],
    });
    expect(await editor.labels("job.ts")).toEqual(["wide", "narrow"]);
  });

  it("are labelled for any caller, or for the open jobs that call them", async () => {
    const editor = await startEditor({ "helper.ts": HELPER, "job.ts": CALLER });
    await editor.open("helper.ts");
    expect(await editor.labels("helper.ts")).toEqual([
      "narrow",
      "depends · on whether the caller's RDD pairs has a partitioner",
    ]);
    expect(await editor.hover("helper.ts", "reduceByKey")).toContain(
      "whether the caller's RDD pairs has a partitioner",
    );
    await editor.open("job.ts");
    expect(await editor.labels("helper.ts")).toEqual(["narrow", "narrow · in job.ts"]);
  });
});

describe("hovers", () => {
  it("give the label, the reason in the user's names, and the five properties", async () => {
    const editor = await editing(JOB);
    expect(await editor.hover("job.ts", "join(")).toBe(
      [
        "**wide** · left narrow, right wide",
        "",
        "Since users is already partitioned by hash(4), its records stay in place. " +
          "Since orders has no partitioner, its records are shuffled so that equal keys meet.",
        "",
        `The partitioner of users was set by partitionBy on [line 3](${editor.uriOf("job.ts")}#L3,65).`,
        "",
        "- **Partitions:** 4",
        "- **Dependencies:** narrow on users, wide on orders",
        "- **Compute:** each task reads the matching partition of users and its share of every partition of orders",
        "- **Partitioner:** hash",
        "- **Preferred locations:** none",
      ].join("\n"),
    );
    expect(await editor.hover("job.ts", "reduceByKey")).toContain(
      "The partitioner of renamed was lost by map on [line 6]",
    );
    expect(await editor.hover("job.ts", "collect")).toContain("**action** · 4 stages");
    expect(await editor.hover("job.ts", "textFile")).toContain('the partition count of "users.txt"');
    expect(await editor.hover("job.ts", "map((n)")).toBeUndefined();
  });

  it.each(["4", "{ minPartitions: 4 }"])("say what a file's count of %s promises", async (least) => {
    const editor = await editing(JOB.replace('"users.txt"', `"users.txt", ${least}`));
    expect(await editor.hover("job.ts", "textFile")).toContain(
      '"users.txt": at least 4, if the data can be split',
    );
  });

  it("say where a label contradicts the textbooks", async () => {
    const editor = await editing(`${JOB}users.fullOuterJoin(users).cartesian(orders).sortBy(String);`);
    expect(await editor.hover("job.ts", "fullOuterJoin")).toContain("Textbooks list fullOuterJoin as wide");
    expect(await editor.hover("job.ts", "cartesian")).toContain("Textbooks often list cartesian as wide");
    expect(await editor.hover("job.ts", "sortBy")).toContain("a helper job samples");
    expect(await editor.hover("job.ts", "partitionBy")).not.toContain("Textbooks");
  });

  it("tell two unnamed sides apart, and give each case a paragraph", async () => {
    const editor = await editing(
      `${JOB}users.filter(Boolean).cogroup(orders.partitionBy(Number(process.env.N)));`,
    );
    expect((await editor.hover("job.ts", "cogroup")).split("\n\n").slice(1, 4)).toEqual([
      expect.stringMatching(/^It depends on whether .* equals /),
      expect.stringMatching(/^When wide: Since the left side .* Since the right side /),
      expect.stringMatching(/^When narrow: Both the left side and the right side are already partitioned/),
    ]);
  });

  it("keep the user's text as text", async () => {
    const editor = await editing(
      `${JOB}sc.textFile("[a](command:b)<i>|*c* https://d").keyBy(String).groupByKey();`,
    );
    const hover = await editor.hover("job.ts", "groupByKey");
    expect(hover).toContain(String.raw`"\[a\](command:b)\<i\>\|\*c\* https\://d"`);
    expect(hover).not.toContain("[a](");
  });
});

describe("lenses and the graph", () => {
  it("offer to run each action, with its stage count", async () => {
    const editor = await editing(`${JOB}const never = () => orders.count();`);
    const [uri, file] = [editor.uriOf("job.ts"), path.join(editor.folder, "job.ts")];
    const lenses = await editor.ask("textDocument/codeLens", "job.ts");
    const collect = { uri, action: { file, line: 7, column: 37 } };
    expect(
      lenses.map(({ range, command }) => [
        range.start.line,
        command.title,
        command.command,
        ...command.arguments,
      ]),
    ).toEqual([
      [1, "Run File", "stagelight.runFile", { uri }],
      [6, "Run Job", "stagelight.runJob", collect],
      [6, "Debug", "stagelight.debugJob", collect],
      [6, "Show DAG (4 stages)", "stagelight.showDag", collect],
      [7, "Show DAG (1 stage)", "stagelight.showDag", { uri, action: { file, line: 8, column: 28 } }],
    ]);

    const { nodes, jobs } = await editor.connection.sendRequest("stagelight/graph", { uri });
    expect(nodes.map(({ name, op }) => name ?? op)).toEqual([
      "textFile",
      "keyBy",
      "users",
      "orders",
      "joined",
      "renamed",
      "reduceByKey",
    ]);
    expect(jobs.map(({ target }) => target)).toEqual([6, 3]);
  });

  it("tell apart the actions of one line", async () => {
    const editor = await editing(
      `${JOB}console.log(await users.first(), await users.count(), await orders.count(), await orders.take(1), await orders.take(2));`,
    );
    const lenses = await editor.ask("textDocument/codeLens", "job.ts");
    expect(lenses.map(({ command }) => command.title).filter((title) => title.includes("Run Job"))).toEqual([
      "Run Job",
      ...["first", "users.count", "orders.count", "take #1", "take #2"].map((name) => `${name}: Run Job`),
    ]);
  });

  it("name each accumulator that goes straight into a variable or a field", async () => {
    const editor =
      await editing(`${JOB}const rejected = sc.accumulator(0), tally = { late: sc.accumulator(0) };
      tally.early = sc.accumulator(0);
      const several = [sc.accumulator(0)], other = { accumulator: () => 0 }.accumulator();`);
    const { accumulators } = await editor.connection.sendRequest("stagelight/graph", {
      uri: editor.uriOf("job.ts"),
    });
    expect(accumulators.map(({ name, site }) => `${name} ${site.line}:${site.column}`)).toEqual([
      "rejected 8:21",
      "late 8:56",
      "tally.early 9:24",
    ]);
  });

  it("are not offered to an editor without the commands", async () => {
    const editor = await editing(JOB, { lensCommands: false });
    expect(editor.server.capabilities.codeLensProvider).toBeUndefined();
  });
});
