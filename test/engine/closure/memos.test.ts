// One memo that several callbacks or actions share gives the answers of arrays, or is refused.
import fs from "node:fs";
import path from "node:path";
import { inspect } from "node:util";
import _ from "lodash";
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
