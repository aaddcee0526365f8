// One memo that several callbacks or actions share gives the answers of arrays, or is refused.
import fs from "node:fs";
import path from "node:path";
import { inspect } from "node:util";
import _ from "lodash";
import { perWorker } from "stagelight";
import { describe, expect, it } from "vitest";
import { sharedContext, temporaryFolder } from "../rdd/support";

const sc = sharedContext();

const ANN = { id: 1, team: "a", name: "Ann" };
const BOB = { id: 2, team: "a", name: "Bob" };
const TWO_VALUES = /two values for the key `a`/;

const label = (user) => user.name.toUpperCase();
const run = (f, ...records) => sc.parallelize(records, 1).mapAsync(f).collect();

function fill(map, key, compute) {
  if (!map.has(key)) map.set(key, compute());
  return map.get(key);
}

/** Each gives a memo of `label` by one field. */
const KINDS = {
  "a map":
    (field, map = new Map()) =>
    (user) =>
      fill(map, user[field], () => label(user)),
  "an object":
    (field, labels = {}) =>
    (user) =>
      (labels[user[field]] ??= label(user)),
  "a memo inside a memo":
    (field, teams = {}) =>
    (user) =>
      ((teams[user.team] ??= {})[user[field]] ??= label(user)),
  "a map of promises":
    (field, map = new Map()) =>
    (user) =>
      fill(map, user[field], async () => label(user)),
  "a map that is made on first use"(field) {
    let map;
    return (user) => {
      map ??= new Map();
      if (!map.has(user[field])) map.set(user[field], label(user));
      return map.get(user[field]);
    };
  },
  "an instance's field"(field) {
    class Labels {
      known = {};
      of(user) {
        return (this.known[user[field]] ??= label(user));
      }
    }
    const labels = new Labels();
    return (user) => labels.of(user);
  },
  "a static field"(field) {
    class Labels {
      static known = {};
      static of(user) {
        return (Labels.known[user[field]] ??= label(user));
      }
    }
    return (user) => Labels.of(user);
  },
  "a package's, with a key function"(field) {
    const memoised = _.memoize(label, (user) => user[field]);
    return (user) => memoised(user);
  },
  "a package's, by its first argument"(field) {
    const memoised = _.memoize((_key, user) => label(user));
    return (user) => memoised(user[field], user);
  },
};

describe.each(Object.entries(KINDS))("%s", (_name, make) => {
  it("serves any callback and action if its key decides its value", async () => {
    const f = make("id");
    expect(await run(f, ANN, BOB, ANN)).toEqual(["ANN", "BOB", "ANN"]);
    expect(await run((user) => f(user), BOB, ANN)).toEqual(["BOB", "ANN"]);
  });

  it("is refused once a later action gives a key another value", async () => {
    const f = make("team");
    expect(await run(f, ANN, BOB)).toEqual(["ANN", "ANN"]);
    await expect(run((user) => f(user), BOB)).rejects.toThrow(TWO_VALUES);
  });

  it("is not taken for another that was made in the same way", async () => {
    expect([await run(make("team"), ANN), await run(make("team"), BOB)]).toEqual([["ANN"], ["BOB"]]);
  });
});

it.each(["a map", "a package's, with a key function"])("two callbacks of a stage share %s", async (kind) => {
  const f = KINDS[kind]("team");
  const pairs = sc.parallelize(
    [
      [{ ...ANN, team: "b" }, BOB],
      [ANN, ANN],
    ],
    1,
  );
  const both = pairs.map(([from, to]) => [f(from), to]).map(([from, to]) => [from, f(to)]);
  await expect(both.collect()).rejects.toThrow(TWO_VALUES);
});

describe("the driver", () => {
  it("clears a memo, or deletes a key of it", async () => {
    const map = new Map();
    const f = KINDS["a map"]("team", map);
    const before = sc.parallelize([ANN]).map(f);
    map.clear();
    expect(await before.union(sc.parallelize([BOB]).map(f)).collect()).toEqual(["ANN", "BOB"]);
    map.delete("a");
    expect(await run(f, ANN)).toEqual(["ANN"]);
    map.delete("b");
    await expect(run(f, BOB)).rejects.toThrow(/two values.*clear\(\)/);
    expect(map).toStrictEqual(new Map());
    expect(inspect(map)).toBe("Map(0) {}");
  });

  it("clears a package's memo", async () => {
    const file = path.join(temporaryFolder(), "side.txt");
    const read = _.memoize((name) => fs.readFileSync(name, "utf8"));
    const ofTeam = _.memoize(label, (user) => user.team);
    for (const name of ["V1", "V2", "V3"]) {
      fs.writeFileSync(file, name);
      read.cache.clear();
      ofTeam.cache.clear();
      expect(await run((user) => [read(file), ofTeam(user)], { team: "a", name })).toEqual([[name, name]]);
    }
  });

  it("changes a variable that a memo reads, and has to clear it", async () => {
    const prices = new Map();
    let rate = 1;
    const price = (n) => fill(prices, n, () => n * rate);
    expect(await run(price, 5)).toEqual([5]);
    rate = 2;
    await expect(run(price, 5)).rejects.toThrow(/two values for the key `5`.*clear\(\)/);
    prices.clear();
    expect(await run(price, 5)).toEqual([10]);
  });

  it("changes a variable that an object's memo reads, and has to declare a new one", async () => {
    const kept = {};
    const outcomes = [];
    for (const rate of [1, 2]) {
      const fresh = {};
      outcomes.push(await run((n) => (fresh[n] ??= n * rate), 5));
      outcomes.push(await run((n) => (kept[n] ??= n * rate), 5).catch(({ message }) => message));
    }
    expect(outcomes).toEqual([[5], [5], [10], expect.stringMatching(/two values.*declare a new one/)]);
  });
});

it("compares a memo's last key as it does the first", async () => {
  const map = new Map();
  const f = (user) => fill(map, user.id, () => label(user));
  const users = sc.range(0, 120_000).map((id) => ({ id, name: "Ann" }));
  expect(await users.map(f).count()).toBe(120_000);
  await expect(run(f, { id: 119_999, name: "Bob" })).rejects.toThrow("two values for the key `119999`");
});

it.each([
  [1, "1"],
  [{ n: 1 }, { n: 2 }],
])("an object's memo takes %j and %j for one key", async (first, second) => {
  const texts = {};
  const f = (key) => (texts[key] ??= JSON.stringify(key));
  await run(f, first);
  await expect(run(f, second)).rejects.toThrow("two values");
});

it("a memo by id that spells out its value is held to one value for each id", async () => {
  const names = new Map();
  const nameOf = (user) => {
    if (!names.has(user.id)) names.set(user.id, user.name.toUpperCase());
    return names.get(user.id);
  };
  expect(await run(nameOf, ANN, BOB, ANN)).toEqual(["ANN", "BOB", "ANN"]);
  await expect(run(nameOf, { ...ANN, name: "Anna" })).rejects.toThrow("two values");
});

describe("the whole of a value is compared", () => {
  class Cat {}
  class Dog {}
  const padding = () => Array.from({ length: 5000 }, (_, n) => ({ n }));
  const ring = (length, last) => {
    const nodes = Array.from({ length }, (_, id) => ({ id: id === length - 1 ? last : id, next: {} }));
    nodes.forEach((node, at) => (node.next = nodes[(at + 1) % length]));
    return nodes;
  };

  it.each([
    ["its last part", (n) => [...padding(), n]],
    ["the end of a long chain", (n) => padding().reduce((next: object) => ({ next }), { n })],
    ["the far side of a cycle", (n) => ring(5000, -n)[0]],
    ["its place in a cycle", (n) => ring(5, 0)[4 * (n - 1)]],
    ["its class", (n) => (n === 1 ? new Cat() : new Dog())],
    ["the type of a number", (n) => (n === 1 ? 5 : 5n)],
  ])("%s", async (_name, build) => {
    const map = new Map();
    const f = (user) => typeof fill(map, user.team, () => build(user.id));
    expect(await run(f, ANN)).toEqual(await run((user) => f(user), ANN));
    await expect(run(f, BOB)).rejects.toThrow(TWO_VALUES);
  });

  it("values that share a large cycle agree, whichever comes first", async () => {
    const map = new Map();
    const size = 20_000;
    const nodes = Array.from({ length: size }, (_, id) => ({ id, all: [] as object[] }));
    for (const node of nodes) node.all = nodes;
    const placeOf = (row) => ({ node: nodes[row.id] });
    const f = (row) => fill(map, row.id, () => placeOf(row)).node.id;
    const sumOf = (idAt) =>
      sc
        .range(0, size, 1, 1)
        .map((n) => f({ id: idAt(n) }))
        .sum();
    expect(await sumOf((n) => n)).toBe((size * (size - 1)) / 2);
    expect(await sumOf((n) => size - 1 - n)).toBe((size * (size - 1)) / 2);
  });

  it("but not the memo that it refers to", async () => {
    const owner = { known: new Map() };
    const entryOf = (user) => ({ owner, name: label(user) });
    const f = (user) => fill(owner.known, user.id, () => entryOf(user)).name;
    expect([await run(f, ANN, BOB), await run(f, BOB, ANN)]).toEqual([
      ["ANN", "BOB"],
      ["BOB", "ANN"],
    ]);
  });
});

describe("a memo that a package fills", () => {
  // Neither its name nor its own source shows that it draws on chance.
  const make = () => _.invoke(Math, "random");
  const own = perWorker(() => _.flow([_.constant(1), _.partial(_.random, 0, _, true)]));

  it.each(
    Object.entries({
      "a map":
        (map = new Map()) =>
        (key) =>
          fill(map, key, () => make()),
      "an object":
        (known = {}) =>
        (key) =>
          (known[key] ??= { id: make(), format: new Intl.NumberFormat() }).id,
      "a worker's value":
        (known = {}) =>
        (key) =>
          (known[key] ??= own.value()),
      "a lazy variable"() {
        let seed;
        return () => (seed ??= make());
      },
      "a package's memo"() {
        const memoised = _.memoize(() => make());
        return (key) => memoised(key);
      },
    }),
  )("has one value for a key, or is refused: %s", async (_name, create) => {
    const f = create();
    const [first, second] = await run(f, "a", "a");
    expect(second).toBe(first);
    await expect(run(f, "a")).rejects.toThrow("two values");
  });

  it("is compared to its last key", async () => {
    const known = {};
    const f = (n) => (known[n] ??= n < 5000 ? _.padStart(n, 5) : make());
    expect(await sc.range(5001).coalesce(1).map(f).count()).toBe(5001);
    expect(await run(f, 4999)).toEqual([" 4999"]);
    await expect(run(f, 5000)).rejects.toThrow("two values");
  });
});

it("a map of a file's contents is refused if the file has changed and the map was not cleared", async () => {
  const [file, map] = [path.join(temporaryFolder(), "side.txt"), new Map()];
  const read = (name) => fill(map, name, () => fs.readFileSync(name, "utf8"));
  fs.writeFileSync(file, "old");
  expect(await run(read, file)).toEqual(["old"]);
  fs.writeFileSync(file, "new");
  await expect(run(read, file)).rejects.toThrow(/two values.*clear\(\)/);
});

describe("instances that the driver has not numbered each have their own", () => {
  class Steps {
    all?: number[];
    scaled?: Map<number, number>;
    constructor(readonly count: number) {}
    get size() {
      return (this.all ??= _.range(this.count)).length;
    }
    times(factor) {
      this.scaled ??= new Map();
      if (!this.scaled.has(factor)) this.scaled.set(factor, _.multiply(this.count, factor));
      return this.scaled.get(factor);
    }
  }

  it("lazy value, in a large table", async () => {
    const table = _.times(500, (count) => new Steps(count));
    expect(await run((n) => table[n].size, 3, 400, 3)).toEqual([3, 400, 3]);
  });

  it("memo, in a large table", async () => {
    const table = _.times(500, (count) => new Steps(count));
    expect(await run((n) => table[n].times(2), 3, 400, 3)).toEqual([6, 800, 6]);
  });

  it("lazy value, in a memo", async () => {
    const known = {};
    expect(await run((n) => (known[n] ??= new Steps(n)).size, 3, 4, 3)).toEqual([3, 4, 3]);
  });
});

it("values that share the rows of a table agree, whichever comes first", async () => {
  const [table, known] = [_.times(1000, (id) => ({ id })), {}];
  const f = (n) => (known[n] ??= _.filter(table, ({ id }) => id % n === 0)).length;
  expect([await run(f, 1, 500), await run(f, 500, 1)]).toEqual([
    [1000, 2],
    [2, 1000],
  ]);
});
