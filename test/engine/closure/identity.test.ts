// Comparisons by identity of records that were changed, repeated, wrapped by a package, or too many to list.
import fc from "fast-check";
import _ from "lodash";
import { perWorker } from "stagelight";
import { describe, expect, it } from "vitest";
import { NO_ROW } from "./fixtures/helpers";
import { ownContext, sharedContext } from "../rdd/support";

const sc = sharedContext();

const people = () => ["Ann", "Bob", "Cy", "Di"].map((name, id) => ({ id, name }));
const table = () => Array.from({ length: 12_000 }, (_, id) => ({ id, kind: null as object | null }));
const refused = (job) => expect(job).rejects.toThrow("by identity");
const groupOf = (rdd) => rdd.groupBy(() => 0).values();
const distinctIn = (rdd) =>
  groupOf(rdd)
    .map((group) => new Set(group).size)
    .first();

const rename = (user) => ((user.name = user.name.toUpperCase()), user);
const CHANGES = [
  rename,
  (user) => Object.assign(user, { isSeen: true }),
  (user) => (delete user.name, user),
  (user) => _.set(user, "id", -1),
];

describe("a changed record", () => {
  it.each(CHANGES)("is not taken for another object than its original: %s", async (change) => {
    const users = people();
    const [boss] = users;
    const board = new Set([boss]);
    const changed = sc.parallelize(users, 2).map(change);
    await refused(changed.filter((user) => user !== boss).count());
    await refused(changed.filter((user) => board.has(user)).count());
    await refused(changed.map((user) => new Set([boss, user]).size).count());
    await refused(changed.map((user) => _.without(users, user)).count());
    await refused(changed.repartition(2).foreach((user) => users.indexOf(user)));
    await refused(changed.reduce((a, b) => (b === boss ? b : a)));
  });

  it("nor is a record whose original the driver has changed", async () => {
    const users = people();
    const rdd = sc.parallelize(users);
    const boss = rename(users[0]);
    await refused(rdd.filter((user) => user === boss).count());
  });

  it("nor one that began as a captured object, or that an action has returned", async () => {
    const users = people();
    const picked = sc.range(4).map((id) => users[id]);
    const changed = picked.repartition(2).map(rename);
    await refused(changed.filter((user) => user === users[0]).count());

    const made = sc.range(4).map((id) => ({ id, name: "a" }));
    const top = await made.reduce((a, b) => (a.id > b.id ? a : b));
    await refused(made.filter((user) => rename(user) !== top).count());
  });

  it("differs from a constant that was never a record", async () => {
    const users = people();
    const NOBODY = { id: -1, name: "" };
    const changed = sc.parallelize(users, 2).map(rename);
    expect(await changed.filter((user) => user !== NOBODY && users.length > user.id).count()).toBe(4);
    expect(await changed.map((user) => users.indexOf(users[user.id])).collect()).toEqual([0, 1, 2, 3]);
    const add = (a, b) => (a === NOBODY ? b : b === NOBODY ? a : ((a.id += b.id), a));
    expect(await changed.fold(NOBODY, add)).toEqual({ id: 6, name: "ANN" });
  });
});

describe("a package's search", () => {
  const users = people();

  it.each([
    (user) => _(users).includes(user),
    (user) => _.chain(users).reverse().reverse().indexOf(user).value(),
    (user) => _(users).without(user).value(),
    (user) => _([user]).concat(users).uniq().size(),
    (user) => _.uniqBy([{ by: user }, { by: users[0] }], "by"),
    (user) =>
      _([{ by: user }, { by: users[0] }])
        .uniqBy((row) => row.by)
        .size(),
    (user) => {
      const wrapped = _(users);
      return wrapped.difference([user]).value();
    },
  ])("is refused where a record meets its original: %s", async (search) => {
    await refused(sc.parallelize(users, 2).map(search).count());
  });

  it.each([
    (user) => _(users).includes(users[user.id]),
    (user) =>
      _([...users])
        .reverse()
        .indexOf(users[user.id]),
    (user) =>
      _([user, ...users])
        .map("id")
        .uniq()
        .value(),
    (user) => _.uniqBy([user, ...users], "id"),
  ])("answers where none does: %s", async (search) => {
    expect(await sc.parallelize(users, 2).map(search).collect()).toEqual(users.map(search));
  });

  it("calls a key function once for each member", async () => {
    const rows = sc.parallelize(users);
    const calls = groupOf(rows.union(rows)).map((group) => {
      let count = 0;
      _.uniqBy(group, (user) => (count++, user.id));
      return count;
    });
    expect(await calls.first()).toBe(8);
  });
});

describe("past the objects that the driver lists", () => {
  it("an object that two records share is in doubt", async () => {
    const rows = table();
    rows[11_000].kind = rows[11_001].kind = { name: "late" };
    await refused(
      distinctIn(
        sc
          .parallelize(rows, 2)
          .map((row) => row.kind)
          .filter((kind) => kind !== null),
      ),
    );
    await refused(distinctIn(sc.parallelize([11_000, 11_001]).map((id) => rows[id].kind)));
  });

  it("equal records are told apart if the data holds no object twice", async () => {
    const rows = table().map(({ id }) => ({ side: id % 2 }));
    expect(await distinctIn(sc.parallelize(rows, 2))).toBe(12_000);
  });

  it("equal records are in doubt if the data is too large to search for repeats", async () => {
    const twin = { side: 0 };
    const rows = [...Array.from({ length: 500_000 }, () => []), twin, twin];
    await refused(distinctIn(sc.parallelize(rows, 2).filter((row) => !Array.isArray(row))));
  });

  it("a changed record is in doubt, and a constant of another shape is not", async () => {
    const rows = table();
    const [last, INVALID] = [rows.at(-1), { isInvalid: true }];
    const changed = sc.parallelize(rows, 2).map((row) => (row.id++ % 2 ? row : INVALID));
    await refused(changed.filter((row) => row === last).count());
    expect(await changed.filter((row) => row !== INVALID).count()).toBe(6000);
  });

  it("a changed record is in doubt whatever its shape", async () => {
    const odd = { isOdd: true };
    const changed = sc.parallelize([...table(), odd], 2).map((row) => Object.assign(row, { isSeen: true }));
    await refused(changed.filter((row) => row === odd).count());
  });

  it("so is a record whose original the driver has changed", async () => {
    const rows = table();
    const kind = (rows[11_000].kind = { name: "late" });
    const [last, early] = [rows.at(-1), sc.broadcast(rows.at(-2))];
    const rdd = sc.parallelize(rows, 2);
    const few = sc.parallelize([last]);
    Object.assign(last, { isSeen: true });
    [kind.name, rows[11_000].kind] = ["changed", null];
    await refused(rdd.filter((row) => row === last).count());
    await refused(rdd.filter((row) => row.kind === kind).count());
    await refused(rdd.filter((row) => --row.id && row === early.value).count());
    await refused(few.filter((row) => rows.includes(row)).count());
  });

  it("so is one that an action has returned, or that was not searched for", async () => {
    const made = sc.range(2000).map((id) => ({ id }));
    const last = Object.assign((await made.collect()).at(-1), { isSeen: true });
    await refused(made.filter((row) => row === last).count());
    const state = { best: { id: -1 } };
    state.best = Object.assign((await made.collect()).at(-2), { isSeen: true });
    await refused(made.filter((row) => row === state.best).count());
    await refused(
      made
        .map((row) => [row, last])
        .filter(([a, b]) => a === b)
        .count(),
    );

    const rows = Array.from({ length: 500_001 }, (_, id) => ({ id }));
    const [given, final] = [sc.parallelize(rows), rows.at(-1)];
    const NOBODY = { id: -1 };
    final.id = 0;
    await refused(given.filter((row) => row === final).count());
    expect(await given.filter((row) => row !== NOBODY).count()).toBe(500_001);
  });

  it("a constant that cannot be among them is told from records, equal or not", async () => {
    const makeEmpty = () => [];
    const EMPTY = makeEmpty();
    const tagged = sc.parallelize(table().map(({ id }) => (id % 2 ? { tags: [] } : {})));
    expect(await tagged.filter((row) => (row.tags ?? EMPTY) === EMPTY).count()).toBe(6000);

    const Kinds = { UNKNOWN: { id: 0 } };
    const made = sc.range(2000).map((id) => (id === 7 ? Kinds.UNKNOWN : { id }));
    await made.collect();
    const NOBODY = Object.freeze({ id: 1, isNobody: true });
    const known = made.map((row) => (row === Kinds.UNKNOWN ? NOBODY : row));
    expect(await known.filter((row) => row !== NOBODY && row !== NO_ROW).count()).toBe(1999);
    const Later = { NONE: { id: 1 } };
    expect(await made.filter((row) => row !== Later.NONE).count()).toBe(2000);

    const large = table();
    const found = sc.parallelize([{ id: 1 }, { id: -1 }]).map((row) => (large[row.id] ? row : NO_ROW));
    expect(await found.filter((row) => large.length > 0 && row !== NO_ROW).count()).toBe(1);
  });

  it("two sources may share an object", async () => {
    const rows = [...table(), { isOdd: true }];
    const odd = (rdd) => rdd.filter((row) => row.isOdd);
    await refused(distinctIn(odd(sc.parallelize(rows).union(sc.parallelize(rows.slice(1))))));
  });

  it("a set notices a copy among many objects that begin alike", async () => {
    const rows = sc.range(40).map((id) => [...Array(300).fill(0), id]);
    await refused(distinctIn(rows.union(rows.filter((row) => row.at(-1) === 39))));
  });
});

describe("one object in several records", () => {
  const orders = () => sc.parallelize([{ id: 1, items: [{ sku: "a" }, { sku: "a" }] }]);
  const twice = (value) => [value, value];

  it.each([
    (rdd) => rdd.flatMap((order) => order.items.map(() => order)),
    (rdd) => rdd.flatMap((order) => Array(2).fill({ id: order.id })),
    (rdd) => rdd.flatMap((order) => twice(order)),
    (rdd) => rdd.map(twice).flatMap((list) => list),
    (rdd) =>
      rdd
        .keyBy(() => 1)
        .flatMapValues(twice)
        .values(),
    (rdd) =>
      rdd.mapPartitions(function* (all) {
        for (const order of all) for (let left = 2; left > 0; left--) yield order;
      }),
    (rdd) => rdd.union(rdd),
  ])("is in doubt once they are copied: %s", async (repeat) => {
    await refused(distinctIn(repeat(orders())));
    const cached = repeat(orders()).coalesce(1).cache();
    await refused(cached.mapPartitions((all) => [new Set(all).size]).collect());
  });

  it("is in doubt together with what it holds", async () => {
    const shop = { address: { city: "Oslo" } };
    await refused(distinctIn(sc.parallelize([{ shop }, { shop }], 2).map((row) => row.shop.address)));
  });

  it("is in doubt if a memo or a worker's value hands it out", async () => {
    const [memo, handed] = [new Map(), new Map()];
    const getOr = (map, key) => {
      if (!map.has(key)) map.set(key, { key });
      return map.get(key);
    };
    const intern = (key) => {
      if (!memo.has(key)) memo.set(key, { key });
      return memo.get(key);
    };
    const memoised = _.memoize((key) => ({ key }));
    const own = perWorker(() => ({}));
    for (const f of [intern, (key) => getOr(handed, key), (key) => memoised(key), () => own.value])
      await refused(distinctIn(sc.parallelize(["a", "a"], 1).map(f)));
  });

  it("is one object until then, and within one record after", async () => {
    const repeated = orders().flatMap(twice);
    expect(await repeated.mapPartitions((all) => [new Set(all).size]).sum()).toBe(1);
    const pairs = orders().map(twice).repartition(2);
    expect(await pairs.map(([a, b]) => a === b).collect()).toEqual([true]);
  });

  it.each([
    (rdd) => rdd.flatMap((order) => order.items),
    (rdd) => rdd.flatMap((order) => (order.id > 0 ? order.items.map(({ sku }) => ({ sku })) : [])),
    (rdd) => rdd.flatMap(() => "a a".split(" ")).map((word) => ({ word })),
  ])("is not suspected where nothing repeats: %s", async (split) => {
    expect(await distinctIn(split(orders()))).toBe(2);
  });
});

describe("equal objects are told apart", () => {
  it("if the callback has made them", async () => {
    const numbers = sc.parallelize([1, 2]);
    const both = numbers.union(numbers.map((n) => n + 1));
    const count = (n) => {
      const seen = new Set();
      for (const each of [{ n }, { n }]) seen.add(each);
      return seen.size;
    };
    expect(await both.map(count).collect()).toEqual([2, 2, 2, 2]);
    const others = groupOf(both).map((group) => {
      const rows = group.map((n) => ({ n })).sort((a, b) => a.n - b.n);
      return rows.filter((row) => row !== rows[1]).length;
    });
    expect(await others.collect()).toEqual([3]);
  });

  it("if they are promises", async () => {
    const rows = sc.parallelize([{ n: 1 }, { n: 2 }]);
    const pending = groupOf(rows.union(rows)).map((group) => {
      const promises = new Set();
      for (const { n } of group) promises.add(Promise.resolve(n));
      return promises.size;
    });
    expect(await pending.first()).toBe(4);
  });

  it("in one branch of a union", async () => {
    const rows = sc.parallelize([[{ n: 1 }, { n: 1 }]]);
    const both = rows.union(rows);
    expect(await both.map(([a, b]) => a === b).collect()).toEqual([false, false]);
  });

  it("if only another job uses a class with a memo", async () => {
    const sc = ownContext();
    class Kinds {
      static all = {};
      static named(name) {
        return (Kinds.all[name] ??= { name });
      }
    }
    const names = sc.parallelize(["a", "a"], 1);
    await refused(distinctIn(names.map((name) => Kinds.named(name))));
    const letters = ["a"];
    expect(await distinctIn(names.map((name) => ({ name: letters[name.length - 1] })))).toBe(2);
  });
});

it("`if (a === b) return true` is a shortcut only where a copy passes what follows", async () => {
  const users = people();
  const countOf = (isLike) =>
    sc
      .parallelize(users)
      .filter((user) => isLike(user, users[0]))
      .count();
  const isEqual = (a, b) => {
    if (a === b) return true;
    if (a.id !== b.id) return false;
    return a.name === b.name;
  };
  const isLater = (a, b) => {
    if (a === b) return true;
    return a.name === b.name && a.id > b.id;
  };
  expect(await countOf(isEqual)).toBe(1);
  await refused(countOf(isLater));
});

it("a reducer reads the same fields, however many keys there are", async () => {
  const weightsWith = (keys) =>
    sc
      .parallelize(_.range(2 * keys), 1)
      .map((n) => [n % keys, Object.defineProperty({ sum: 0 }, "weight", { value: 5 })])
      .reduceByKey((a, b) => ({ sum: a.sum + (b.weight ?? 0) }), 1)
      .map(([, { sum }]) => sum)
      .distinct()
      .collect();
  expect(await weightsWith(10)).toEqual([5]);
  expect(await weightsWith(20_000)).toEqual([5]);
});

it("a generated job that changes, repeats and compares objects gives the answer of an array, or is refused", async () => {
  const step = fc.constantFrom(
    "map((u) => u)",
    "map((u) => ({ ...u }))",
    "map((u) => ((u.name = 'x'), u))",
    "map((u) => ((u.isSeen = true), u))",
    "map((u) => ({ name: u.name.length }))",
    "map((u) => intern(u.name))",
    "flatMap((u) => [u, u])",
    "flatMap((u) => [1, 2].map(() => ({ name: 'y' })))",
    "filter((u) => u.id !== 0)",
    "repartition(2)",
    "cache()",
  );
  const test = fc.constantFrom(
    "all.filter((u) => u === boss).length",
    "all.filter((u) => board.has(u)).length",
    "all.filter((u) => _(users).includes(u)).length",
    "all.filter((u) => u === NOBODY).length",
    "new Set(all).size",
    "_(all).uniq().size()",
    "all.filter((u, at) => all.indexOf(u) === at).length",
  );
  const outcomes = { answered: 0, refused: 0 };
  const property = fc.asyncProperty(fc.array(step, { maxLength: 3 }), test, async (steps, test) => {
    const run = (start, steps, end) =>
      new Function(
        "sc",
        "_",
        "users",
        `const [boss] = users, board = new Set([boss]), NOBODY = { id: -1, name: "" }, memo = new Map();
        const intern = (name) => { if (!memo.has(name)) memo.set(name, { name }); return memo.get(name) };
        return ${[start, ...steps, end].join(".")}`,
      )(sc, _, people());
    const onArray = steps.filter((each) => each.includes("=>"));
    const expected = run("users", onArray, `reduce((_n, _u, _at, all) => ${test}, 0)`);
    const end = `groupBy(() => 0).map(([, all]) => ${test}).first()`;
    const answer = await run("sc.parallelize(users, 2)", steps, end).catch((error) => error);
    if (answer instanceof Error) expect(answer.message).toMatch(/by identity|would be lost/);
    else expect(answer).toBe(expected);
    outcomes[answer instanceof Error ? "refused" : "answered"]++;
  });
  await fc.assert(property, { seed: 12, numRuns: 60 });
  expect(Math.min(outcomes.answered, outcomes.refused)).toBeGreaterThan(9);
});
