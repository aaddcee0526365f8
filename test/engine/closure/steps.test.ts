// Steps 2 to 4 of a capture: what happens to a value that cannot be copied.
import fs from "node:fs";
import { IncomingMessage } from "node:http";
import { Socket } from "node:net";
import { threadId } from "node:worker_threads";
import _ from "lodash";
import pg from "pg";
import { perWorker } from "stagelight";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { errorOf, sharedContext, temporaryFolder } from "../rdd/support";
import { atLeast2, atMost1, known, limits, Member, Order, Shape, Team } from "./fixtures/schemas";

const sc = sharedContext({ master: "local[1]" });
const onWorker = async (callback, ...inputs) =>
  sc
    .parallelize(inputs.length ? inputs : [1], 1)
    .map(callback)
    .collect();
const refusal = async (callback) => (await errorOf(() => onWorker(callback))).message;

describe("only what is read is taken", () => {
  const request = Object.assign(new IncomingMessage(new Socket()), {
    query: { c: "a" },
    headers: { host: "h" },
  });

  test("from a live object, through getters, holders and destructuring", async () => {
    const context = { request };
    const read = () => {
      const { query } = request;
      return [query.c, request.headers.host, context.request.query.c.toUpperCase(), request.user?.id];
    };
    expect(await onWorker(read)).toEqual([["a", "h", "A", undefined]]);
  });

  test("from an instance with #private members, and by its methods", async () => {
    class Job {
      #rate = 3;
      threshold = 1;
      get rate() {
        return this.#rate;
      }
      isLarge(n: number) {
        return n > this.threshold;
      }
    }
    const job = new Job();
    expect(await onWorker((n) => job.isLarge(n) && n * job.rate, 1, 2)).toEqual([false, 6]);
  });

  test("from a proxy and from a pool", async () => {
    const settings = new Proxy({}, { get: (_, key) => String(key).length });
    const pool = new pg.Pool({ max: 3 });
    expect(await onWorker(() => settings.port + pool.options.max)).toEqual([7]);
  });

  test("but not for a method, for the whole object, or for a getter that counts", async () => {
    class Tickets {
      #last = 0;
      get next() {
        return ++this.#last;
      }
    }
    const tickets = new Tickets();
    expect(await refusal(() => tickets.next)).toContain("`tickets` is a Tickets with #private members");
    expect(await refusal(() => request.read())).toContain("`request` is a stream");
    expect(await refusal(() => [request.query.c, String(request)])).toContain("`request` is a stream");
  });
});

describe("what a package built is made again", () => {
  test("from another module, with its constants, enums and the present state of its variables", async () => {
    const isValid = (name) => Member.safeParse({ name, level: 1 }).success;
    expect(await onWorker(isValid, "ada", "bo", "grace")).toEqual([true, false, false]);
    known.add("bo").add("grace");
    expect(await onWorker(isValid, "ada", "bo", "grace")).toEqual([true, true, false]);
  });

  test("where two refer to each other", async () => {
    const isValid = (id) => Team.safeParse({ parts: [{ id, parts: [] }] }).success;
    expect(await onWorker(isValid, 1, "a")).toEqual([true, false]);
  });

  test("inside a holder, in a class's method, and as the callback itself", async () => {
    const schemas = { limit: 2, count: z.number().max(2) };
    class Counter {
      accepts(n: number) {
        return schemas.count.safeParse(n).success;
      }
    }
    expect(await onWorker((n) => new Counter().accepts(n + schemas.limit), 0, 1)).toEqual([true, false]);
    const fibonacci = _.memoize((n) => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2)));
    expect(await sc.parallelize([70]).map(fibonacci).first()).toBe(190_392_490_709_135);
  });

  test("inside a map, a static field, or a function that a factory made", async () => {
    const isValid = (n) => [
      limits.get("small").safeParse(n).success,
      Order.Id.safeParse(n).success,
      atLeast2(n),
      atMost1(n),
    ];
    expect(await onWorker(isValid, 0, 1, 2)).toEqual([0, 1, 2].map(isValid));
  });

  test("from a field's initialiser, without the rest of the constructor", async () => {
    class Job {
      schema = z.number().min(2);
      constructor(private context) {}
      run() {
        return this.context
          .parallelize([1, 2])
          .filter((n) => this.schema.safeParse(n).success)
          .collect();
      }
    }
    expect(await new Job(sc).run()).toEqual([2]);
  });

  test("from the argument of the call that is running", async () => {
    const keep = (schema) => onWorker((n) => schema.safeParse(n).success, 0, 2);
    async function keepLater({ schema }) {
      await Promise.resolve();
      return keep(schema);
    }
    expect(await keep(z.number().refine((n) => n > 1))).toEqual([false, true]);
    expect(await keep(z.number().refine((n) => n < 1))).toEqual([true, false]);
    expect(await keep(Order.Id)).toEqual([0, 2].map((n) => Order.Id.safeParse(n).success));
    expect(await keepLater({ sc, schema: z.literal(0) })).toEqual([true, false]);
    for (const wanted of [0, 2]) expect(await keep(z.literal(wanted))).toEqual([wanted === 0, wanted === 2]);
  });

  test("from a constructor's argument, and from a variable's only assignment", async () => {
    class Checker {
      constructor(public schema) {}
    }
    const checker = new Checker(z.literal(1));
    let assigned = null;
    await Promise.resolve().then(() => {
      assigned = z.literal(2);
    });
    const check = (n) => [checker.schema.safeParse(n).success, assigned.safeParse(n).success];
    expect(await onWorker(check, 1, 2)).toEqual([1, 2].map(check));
  });

  test("but not if two expressions may have made it, or if it was set up under another name", async () => {
    let either;
    if (Date.now()) either = z.number().refine((n) => n > 1);
    else either = z.number().refine((n) => n < 1);
    expect(await refusal((n) => either.parse(n))).toContain("`either` is a ZodNumber");
    function withAnswer(memoised) {
      memoised.cache.set(1, () => 7);
      return refusal((n) => memoised(n));
    }
    expect(await withAnswer(_.memoize((n) => n))).toContain("cannot repeat `memoised.cache.set");
  });

  test("where it is lazy, and the driver has used it", async () => {
    const isValid = (kind) => Shape.safeParse({ kind, parts: [{ kind }] }).success;
    expect([isValid("box"), ...(await onWorker(isValid, "box", "ball"))]).toEqual([true, true, false]);
  });

  test("with a change that follows many captures", async () => {
    let limit = 0;
    const Small = z.number().refine((n) => n <= limit);
    const rdds = _.times(
      12,
      () => (limit++, sc.parallelize(_.range(20), 1).filter((n) => Small.safeParse(n).success)),
    );
    expect([await rdds[0].count(), await rdds[11].count()]).toEqual([2, 13]);
  });

  test("though the driver has used the package in a loop", async () => {
    for (const row of [{}]) {
      z.object({}).parse(row);
      _.defaults(row, { text: _.template("a")() });
    }
    expect(await onWorker((n) => _.template("<%= n %>")({ n: z.number().parse(n) }))).toEqual(["1"]);
  });

  test("with what the driver has put in it since", async () => {
    const lengthOf = _.memoize((word) => word.length);
    if (Date.now()) lengthOf.cache.set("a", 7);
    expect(await onWorker((word) => lengthOf(word), "a", "bb")).toEqual([7, 2]);
  });

  test("with the driver's time", async () => {
    const Past = z.date().max(new Date());
    await new Promise((resolve) => setTimeout(resolve, 5));
    expect(await onWorker((day) => Past.safeParse(day).success, new Date(), new Date(0))).toEqual([
      false,
      true,
    ]);
  });

  test("unless that would give another value", async () => {
    const draw = _.memoize(_.constant(Math.random()));
    expect(await refusal((n) => draw(n))).toMatch(/^`draw` cannot be sent.*chance/);
    let limit = 1;
    const Small = z.number().max(limit);
    limit++;
    expect(await refusal((n) => Small.safeParse(n + limit))).toContain(
      "`limit` may have been assigned since",
    );
  });

  test("unless it is a memo of chance or the clock", async () => {
    const draw = () => Math.random();
    const aliasOf = _.memoize((user) => `${user}-${Math.random()}`);
    const drawOnce = _.memoize(draw);
    const startedAt = _.once(() => Date.now());
    expect(await refusal((n) => aliasOf(n))).toMatch(/`aliasOf`.*would be lost.*Math\.random/s);
    expect(await refusal((n) => drawOnce(n))).toMatch(/`drawOnce`.*would be lost/s);
    expect(await refusal((n) => startedAt() + n)).toMatch(/`startedAt`.*Date\.now/s);
    const twice = _.memoize((n) => {
      const start = Date.now();
      while (Date.now() < start);
      return 2 * n;
    });
    expect(await onWorker((n) => twice(n), 4)).toEqual([8]);
  });

  test("unless it is a memo that keeps each key's first record", async () => {
    const firstOfTeam = _.memoize(
      (user) => user.name,
      (user) => user.team,
    );
    const nameOf = (name) => firstOfTeam({ name, team: 1 });
    expect(await onWorker(nameOf, "Ann", "Bob")).toEqual(["Ann", "Ann"]);
    await expect(onWorker(nameOf, "Bob")).rejects.toThrow(/`firstOfTeam`.*two values for the key `1`/);
    const sum = _.memoize(
      (a, b) => a + b,
      (x, y) => `${x},${y}`,
    );
    const size = _.memoize(
      (user) => user.name.length,
      (user) => user.name.trim(),
    );
    expect(await onWorker((n) => [sum(n, 1), size({ name: "ab" })], 4)).toEqual([[5, 2]]);
  });

  test("and a catch does not hide the refusal", async () => {
    const draw = _.memoize(_.constant(Math.random()));
    expect(await refusal((n) => _.attempt(() => draw(n)) && n)).toContain("`draw` cannot be sent");
  });

  test("unless that would repeat an effect", async () => {
    const file = `${temporaryFolder()}/log`;
    const note = (value) => (fs.appendFileSync(file, "x"), value);
    const Noted = note(z.number());
    expect(await refusal((n) => Noted.parse(n))).toMatch(/`Noted`.*writes a file once more/);
    expect(fs.readFileSync(file, "utf8")).toBe("x");
  });

  test("even an effect that would come later", async () => {
    const file = `${temporaryFolder()}/log`;
    const note = (value) => (fs.stat(file, () => fs.appendFileSync(file, "x")), value);
    const Noted = note(z.number());
    expect(await refusal((n) => Noted.parse(n))).toMatch(/`Noted`.*works on a file once more/);
    expect(fs.readFileSync(file, "utf8")).toBe("x");
  });

  test("and the user's writes inside it are still lost", async () => {
    const bad: number[] = [];
    const Checked = z.number().refine((n) => bad.push(n));
    expect(await refusal((n) => Checked.parse(n))).toMatch(/`push` on `bad`.*would be lost/);
  });
});

describe("a refusal", () => {
  test("names every obstacle", async () => {
    const [pool, pending] = [new pg.Pool(), Promise.resolve()];
    let count = 0;
    const message = await refusal(() => [pool.query(""), pending.then(), count++]);
    expect(message).toMatch(/^3 things keep this from running on a worker:\n/);
    for (const line of [
      "`pending` is a promise",
      "`pool` is a connection",
      "The function assigns to `count`",
    ])
      expect(message).toContain(`\n- ${line}`);
  });

  test("names a function expression's own name, which V8 hides", async () => {
    const make = function countDown(n) {
      return n > 0 ? n : () => countDown(1);
    };
    expect(await refusal(make(0))).toContain("the function expression `countDown`");
  });

  test("says that perWorker has to create the value", async () => {
    const format = new Intl.NumberFormat();
    const wrapped = perWorker(() => format);
    expect(await refusal((n) => wrapped.value.format(n))).toContain(
      "into the function that is given to `perWorker`",
    );
  });
});

test("a helper that is captured again and again is read anew if anything assigns its variables", async () => {
  const helpers: (() => number)[] = [];
  const rdds: unknown[] = [];
  const one = sc.parallelize([1], 1);
  let assigned = 0;
  const readAssigned = () => assigned;
  for (; assigned < 120; assigned++) {
    // eslint-disable-next-line no-var -- each round initialises the one variable again
    var shared = assigned;
    helpers[0] ??= () => shared;
    rdds.push(one.map(() => [readAssigned(), helpers[0]()]));
  }
  expect(await rdds[119].first()).toEqual([119, 119]);
});

test("perWorker imports a TypeScript module on the worker", async () => {
  const database = perWorker(() => import("./fixtures/database"));
  const { thread, level } = await sc
    .range(1)
    .mapAsync(async () => (await database.value).connection)
    .first();
  expect([thread === threadId, level]).toEqual([false, 1]);
});

test("fake timers are no obstacle to a callback that does not read the clock", async () => {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const day = new Date(5);
  expect(await onWorker((time) => new Date(time) > day, 1, 9)).toEqual([false, true]);
  expect(await refusal(() => Date.now())).toContain("has been replaced");
});
