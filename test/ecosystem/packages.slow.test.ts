// Much-used packages, each at module level as its README shows, give on a worker what they give on an array.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { CLI } from "../client/cli/project";

const PACKAGES = [
  ...["zod", "valibot", "ajv", "joi", "yup", "validator"],
  ...["luxon", "dayjs", "moment", "date-fns", "ms", "decimal.js", "big.js", "bignumber.js", "currency.js"],
  ...[
    "handlebars",
    "mustache",
    "nunjucks",
    "marked",
    "markdown-it",
    "slugify",
    "he",
    "cheerio",
    "sanitize-html",
    "fuse.js",
  ],
  ...["chalk", "pino", "winston", "debug", "loglevel", "lodash", "ramda", "semver", "uuid", "nanoid"],
];

let printed: string;
let results;

beforeAll(async () => {
  const options = { cwd: import.meta.dirname };
  printed = (await promisify(execFile)(process.execPath, [CLI, "run", "table.ts"], options)).stdout;
  results = JSON.parse(/RESULTS (.*)/.exec(printed)![1]);
});

test.each(PACKAGES)("%s, before and after the driver has used it", (name) => {
  const { fresh, onArray, afterUse } = results[name];
  expect({ fresh, afterUse }).toEqual({ fresh: onArray, afterUse: onArray });
});

test("lru-cache, until the driver fills its #private fields", () => {
  const { fresh, onArray, afterUse } = results["lru-cache"];
  expect(fresh).toEqual(onArray);
  expect(afterUse).toMatch(/^`lengths` cannot be sent.*changed it since.*perWorker/);
});

test.each([
  ["pg", "pool"],
  ["ioredis", "redis"],
])("%s holds a connection, and is refused", (name, variable) => {
  expect(results[name]).toMatch(new RegExp(`^\`${variable}\` is a connection.*perWorker`));
});

test.each(["seedrandom", "chance", "faker"])("%s is not repeated on each worker", (name) => {
  expect(results[name]).toMatch(/^A task changed .* would repeat the same ones/);
});

test.each(["index", "$", "day"])("a change to `%s` is a lost write", (name) => {
  expect(results[name]).toContain(`A task changed \`${name}\``);
});

test("a generator that the callback seeds gives what it gives on an array", () => {
  expect(results.seededByRecord.fresh).toEqual(results.seededByRecord.onArray);
});

test("winston with a file is refused", () => {
  expect(results["winston file"]).toMatch(/^`fileLogger` cannot be sent.*file once more.*perWorker/);
});

test.each(["pino", "winston"])("what %s logged on the driver is not logged again", (name) => {
  expect(printed.split(`${name} starts`)).toHaveLength(2);
});

test.each([
  "lodash",
  "underscore",
  "ramda",
  "memoize",
  "memoizee",
  "micro-memoize",
  "fast-memoize",
  "lru-cache",
])("a memo of %s answers as on an array, until a key gets a second value", (name) => {
  expect(results.memos[name]).toEqual({
    first: ["ANN", "ANN"],
    same: ["ANN", "CY"],
    other: expect.stringContaining("two values for the key `a`"),
  });
});

test("an LRUCache that the driver clears starts afresh", () => {
  expect(results.cleared).toEqual([["DI"], ["ED"]]);
});
