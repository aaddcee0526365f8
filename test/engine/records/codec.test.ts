import assert from "node:assert";
import { createSecretKey } from "node:crypto";
import { runInNewContext, runInThisContext } from "node:vm";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BatchWriter, Codec } from "../../../engine/records/codec";
import { decodeColumns } from "../../../engine/records/columns";
import { EncodedPairs, readPairs } from "../../../engine/records/encoded-values";
import { KeyTable } from "../../../engine/records/key-table";
import { LazyRecords } from "../../../engine/records/lazy-records";
import { ValueList } from "../../../engine/records/value-list";
import { sharedContext } from "../rdd/support";
import { anyNumber, anyText, classes, fieldName, Point, Tags } from "./values";

const codec = new Codec(classes);
const throughCodec = (records) => codec.decodeAll(codec.encodeAll(records));

const LEAVES = [
  fc.integer(),
  anyNumber,
  anyText,
  fc.boolean(),
  fc.bigInt(),
  fc.constantFrom(null, undefined),
  fc.date({ noInvalidDate: true }),
  fc.uint8Array(),
  fc.float64Array(),
  fc.float32Array(),
  fc.int32Array(),
  fc.int16Array(),
  fc.uint8Array().map((bytes) => Buffer.from(bytes)),
  fc.constant(/a+/giu),
];

/** Generators of records that share one shape, as a job's do, so that they are stored in columns. */
const { kind } = fc.letrec((tie) => ({
  kind: fc.oneof(
    { maxDepth: 3, depthIdentifier: "kind" },
    { arbitrary: fc.constantFrom(...LEAVES), weight: 4 },
    fc.array(tie("kind"), { maxLength: 3 }).map((parts) => fc.tuple(...parts)),
    fc
      .array(fc.tuple(fieldName, tie("kind")), { maxLength: 3 })
      .map((fields) =>
        fc
          .tuple(...fields.map(([name, value]) => fc.tuple(fc.constant(name), value)))
          .map(Object.fromEntries),
      ),
    fc
      .array(fc.tuple(fieldName, tie("kind")), { maxLength: 4 })
      .map((fields) => fields.map(([name, value]) => fc.tuple(fc.constant(name), value)))
      .map((fields) =>
        fc
          .tuple(...fields)
          .chain((all) => fc.shuffledSubarray(all))
          .map(Object.fromEntries),
      ),
    fc.tuple(tie("kind"), tie("kind")).map((parts) => fc.tuple(...parts).map(([x, y]) => new Point(x, y))),
    fc.tuple(tie("kind"), tie("kind")).map((parts) => fc.oneof(...parts)),
    tie("kind").map((part) => fc.array(part, { maxLength: 20 })),
    tie("kind").map((part) => fc.sparseArray(part, { maxLength: 4 })),
    tie("kind").map((part) => fc.array(part, { maxLength: 2 }).map((members) => new Tags(members))),
    tie("kind").map((part) => fc.array(part, { maxLength: 3 }).map((members) => new Set(members))),
    tie("kind").map((part) => fc.array(fc.tuple(anyText, part), { maxLength: 2 }).map((all) => new Map(all))),
  ),
}));

test("any records come back from a batch, and from a copy, as they went in", () => {
  const batches = kind.chain((record) => fc.array(record, { maxLength: 12 }));
  fc.assert(
    fc.property(batches, (records) => {
      assert.deepStrictEqual(throughCodec(records), records);
      assert.deepStrictEqual(
        records.map((record) => codec.copy(record)),
        records,
      );
    }),
    { seed: 1, numRuns: 1000, endOnFailure: true },
  );
});

test("the values of any pairs can be read one by one, in any order", () => {
  // A key shares its columns with its value, so each kind of key puts the value elsewhere.
  const keyKind = fc.oneof(fc.constant(fc.constantFrom("", "a", 1)), kind);
  const pairs = fc
    .tuple(keyKind, kind)
    .chain(([key, value]) => fc.array(fc.tuple(key, value), { maxLength: 12 }));
  fc.assert(
    fc.property(pairs, (drawn) => {
      const all = drawn.map(([key, value], row) => [
        key,
        { id: row < 3 && typeof key === "string" ? key : "other", value },
      ]);
      const [values, keys, decoded] = [new ValueList(), [], []];
      const writer = new BatchWriter(codec, "pairs", (batch) => {
        const pairs = readPairs(codec, new Uint8Array(batch));
        values.pushEncoded(pairs.values, pairs.keys.length);
        keys.push(...pairs.keys);
        decoded.push(...codec.decode(batch));
      });
      for (const [key, value] of all) writer.append(key, value);
      writer.flush();
      assert.deepStrictEqual(decoded, all);
      for (let row = all.length - 1; row >= 0; row--)
        assert.deepStrictEqual([keys[row], values.at(row, keys[row])], all[row]);
    }),
    { seed: 1, numRuns: 600, endOnFailure: true },
  );
});

test("string keys get the same ids and values from a batch's bytes as from their strings", () => {
  const key = fc.string({
    unit: fc.constantFrom("a", "\0", "\x01", "\x80", "\xff"),
    maxLength: 13,
    size: "max",
  });
  const keys = fc.array(fc.oneof(key, fc.constantFrom("", "a", "aaaaaaaaaaaa")), {
    minLength: 1,
    maxLength: 9,
  });
  let located = 0;
  fc.assert(
    fc.property(fc.array(keys), (batches) => {
      const [table, ids] = [new KeyTable(), new Map()];
      for (const [index, batchKeys] of batches.entries()) {
        const writer = new BatchWriter(codec, "pairs", (batch, count) => {
          const pairs = new EncodedPairs(codec, new Uint8Array(batch));
          const short = index % 3 > 0 ? pairs.locateKeys() : undefined;
          const found = short
            ? table.addShortStrings(short, count)
            : table.idsOf(pairs.decodeKeys(), count, true);
          located += Number(short !== undefined);
          expect([...found.subarray(0, count)]).toEqual(batchKeys.map((each) => ids.get(each)));
          expect(batchKeys.map((each, row) => pairs.values.at(row, each))).toEqual(
            batchKeys.map((each) => `${each}!`),
          );
        });
        for (const each of batchKeys) {
          if (!ids.has(each)) ids.set(each, ids.size);
          writer.append(each, `${each}!`);
        }
        writer.flush();
      }
      expect(table.keys).toEqual([...ids.keys()]);
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(located).toBeGreaterThan(300);
});

test("any records are the same when they are read in place from shared memory", () => {
  const shared = (batch) => {
    const copy = new Uint8Array(new SharedArrayBuffer(batch.length));
    copy.set(batch);
    return copy;
  };
  const chunksOf = (records) => [...codec.chunksOf(codec.encodeAll(records).map(shared))];
  expect(chunksOf([[1, { at: new Date(5), share: 0.5 }]])).toEqual([expect.any(LazyRecords)]);
  fc.assert(
    fc.property(
      kind.chain((record) => fc.array(record, { maxLength: 12 })),
      (records) =>
        assert.deepStrictEqual(
          chunksOf(records).flatMap((chunk) => [...chunk]),
          throughCodec(records),
        ),
    ),
    { seed: 1, numRuns: 300, endOnFailure: true },
  );
});

test("records keep their order across batches and changes of shape", () => {
  const records = Array.from({ length: 20_000 }, (_, n) => [
    n < 9000 ? n : n + 0.5,
    n % 7001 ? `é${n}` : null,
  ]);
  records.splice(5000, 0, ["x".repeat(300_000), "😀".repeat(100_000)]);
  expect(codec.encodeAll(records).length).toBeGreaterThan(4);
  assert.deepStrictEqual(throughCodec(records), records);
});

test("fields keep their order, and a missing one differs from an undefined one", () => {
  const records = [{ a: 1, b: 2 }, { b: 2, a: 1 }, { a: 1 }, { a: 1, b: undefined }];
  expect(throughCodec(records).map(Object.keys)).toEqual(records.map(Object.keys));
});

describe("records that differ", () => {
  const event = (n) => ({
    id: n,
    ...(n % 2 && { user: n % 3 ? { name: `u${n}`, ...(n % 5 && { age: n / 2 }) } : null }),
    ...(n % 7 ? { a: n, b: "b" } : { b: true, a: undefined }),
    ...(n % 11 === 0 && { tags: n % 2 ? [] : ["x", n, { deep: new Date(n) }] }),
    ...(n % 4999 === 0 && { rare: n }),
  });
  const rowsInColumns = (records) =>
    codec
      .encodeAll(records)
      .map((batch) => decodeColumns(batch, codec.classes))
      .reduce((rows, batch) => rows + (batch.others.length === 0 ? batch.rows : 0), 0);

  test("come back with their own fields, in their own order", () => {
    const records = Array.from({ length: 12_000 }, (_, n) => event(n + 1));
    const decoded = throughCodec(records);
    assert.deepStrictEqual(decoded, records);
    expect(JSON.stringify(decoded)).toBe(JSON.stringify(records));
    expect(rowsInColumns(records)).toBeGreaterThan(11_000);
  });

  test("are not given a column for each name if their names are data", () => {
    const records = Array.from({ length: 2000 }, (_, n) => ({ [`word${n}`]: n }));
    assert.deepStrictEqual(throughCodec(records), records);
    expect(codec.encodeAll(records).length).toBeLessThan(20);
  });

  test("stay in columns with sets, maps and typed arrays in them", () => {
    const records = Array.from({ length: 2000 }, (_, n) => ({
      seen: new Set(["a", "b", "c"].slice(n % 4)),
      counts: new Map([[`k${n}`, { n }]]),
      vector: n % 2 ? new Float64Array(n % 300).fill(n / 7) : new Int32Array(n % 300).fill(-n),
      bytes: Buffer.from("é".repeat(n % 200)),
    }));
    assert.deepStrictEqual(throughCodec(records), records);
    expect(rowsInColumns(records)).toBeGreaterThan(1500);
  });

  test("keep an object that is both a field and a member of a set", () => {
    const [first, second] = [{ n: 1 }, { n: 2 }];
    const records = [first, second].map((node) => ({ node, seen: new Set([second]) }));
    expect(throughCodec(records).map(({ node, seen }) => seen.has(node))).toEqual([false, true]);
  });

  test("leave nothing behind of a row that fitted only in part", () => {
    const records = [
      [1n, 1],
      [null, 1],
      [1n, "one"],
    ];
    assert.deepStrictEqual(throughCodec(records), records);
  });

  test("never run a setter of their class", () => {
    class Guarded {
      set b(_) {
        throw new Error("A setter ran.");
      }
    }
    const guarded = new Codec({ ...classes, idOf: () => 0, prototypeOf: () => Guarded.prototype });
    const records = [{ a: 1 }, { a: 1, b: 2 }].map((fields) =>
      Object.setPrototypeOf(fields, Guarded.prototype),
    );
    assert.deepStrictEqual(guarded.decodeAll(guarded.encodeAll(records)), records);
  });
});

test("shared parts of a record stay so, and a cycle does even after records without one", () => {
  const [part, cycle] = [{ n: 1 }, { next: null }];
  cycle.next = cycle;
  const [shared] = throughCodec([[part, part]]);
  const [, looped] = throughCodec([{ next: { next: null } }, cycle]);
  expect(shared[0]).toBe(shared[1]);
  expect(looped.next).toBe(looped);
});

test.each([
  ["two fields", (a, b) => ({ a, b }), ({ a, b }) => [a, b]],
  [
    "a long list",
    (a, b) => [a, ...Array.from({ length: 40 }, () => ({ n: 0 })), b],
    (all) => [all[0], all[41]],
  ],
  ["a field and a map", (a, b) => [a, new Map([["b", b]])], ([a, map]) => [a, map.get("b")]],
  ["two dates", (a, b) => [(a.at = new Date(0)), (b.at ??= new Date(0))], (dates) => dates],
])("one object in %s stays one after records where they are two", (_, make, partsOf) => {
  const part = { n: 1 };
  const records = throughCodec([make({ n: 1 }, { n: 1 }), make(part, part)]);
  expect(records.map(partsOf).map(([a, b]) => a === b)).toEqual([false, true]);
});

test("an array keeps its field after arrays without one", () => {
  expect(throughCodec([[1, 2], Object.assign([1, 2], { total: 3 })])[1].total).toBe(3);
});

test("objects of another realm are ordinary ones", () => {
  const source = `[{ a: [1, { b: new Date(5) }], m: new Map([[1, new Set([2])]]), r: /a/g, t: Int8Array.of(1) }]`;
  assert.deepStrictEqual(throughCodec(runInNewContext(source)), runInThisContext(source));
  expect(throughCodec(runInNewContext(`[new TypeError("no")]`))[0]).toBeInstanceOf(TypeError);
});

test.each([
  [{ user: { tags: [1, () => 1] } }, "The field `user.tags[1]` of a record is a function"],
  [[0, { seen: new WeakSet() }], "The field `[1].seen` of a record is an instance of WeakSet"],
  [{ page: Promise.resolve() }, "The field `page` of a record is a promise"],
])("an error names the field that cannot travel", (record, message) => {
  expect(() => throughCodec([record])).toThrow(message);
});

test("an error travels whatever its fields hold, and one that is left behind says so", () => {
  const [error] = throughCodec([Object.assign(new Error("no"), { code: 7, request: { retry() {} } })]);
  expect([error.message, error.code]).toEqual(["no", 7]);
  expect(() => error.request).toThrow(/`request` was left behind.*`request.retry`.* function/);
});

test("an error of fetch keeps its name and message", () => {
  const [error] = throughCodec([new DOMException("too slow", "TimeoutError")]);
  expect([error instanceof Error, error.name, error.message]).toEqual([true, "TimeoutError", "too slow"]);
});

describe("an instance of a class that cannot travel", () => {
  class Secret {
    #cents = 250;
    currency = "EUR";
    get euros() {
      return this.#cents / 100;
    }
    get twin() {
      return new Secret();
    }
    plus() {}
    toJSON() {
      return `${this.euros} ${this.currency}`;
    }
  }

  test("keeps its fields, its getters' values and its JSON, however often it is sent", () => {
    const [secret] = throughCodec([codec.copy(throughCodec([new Secret()])[0])]);
    expect([{ ...secret }, secret.euros, secret.twin.euros]).toEqual([{ currency: "EUR" }, 2.5, 2.5]);
    expect(JSON.stringify({ secret })).toBe(`{"secret":"2.5 EUR"}`);
  });

  test("says what it has lost", () => {
    const [secret] = throughCodec([new Secret()]);
    expect(() => secret.plus()).toThrow("`plus` of Secret is gone");
    expect(() => secret.twin.twin).toThrow("`twin` was left behind");
  });
});

test.each([
  { what: "an object without a prototype", record: Object.assign(Object.create(null), { a: 1 }) },
  { what: "a match of a regular expression", record: /(?<digit>\d)/.exec("a1") },
  { what: "an error with fields", record: Object.assign(new TypeError("no"), { code: 7 }) },
  { what: "a view of part of a buffer", record: new Int16Array([1, 2, 3]).subarray(1) },
  { what: "a long typed array", record: Float64Array.from({ length: 20_000 }, (_, n) => n / 3) },
  { what: "a set with a field", record: Object.assign(new Set([1]), { name: "one" }) },
  { what: "an ArrayBuffer", record: new Uint8Array([1, 2]).buffer },
  { what: "a boxed number", record: Object(1) },
  { what: "an array with a field", record: Object.assign([1, 2], { total: 3 }) },
  { what: "an array with a hole and a field", record: Object.assign(new Array(1), { total: 3 }) },
  { what: "an error with a cause", record: new RangeError("no", { cause: { code: [7] } }) },
  { what: "a URL", record: new URL("https://a.example/?q=1") },
  { what: "a bigint that no number equals", record: [2n ** 53n + 1n, -5n] },
])("$what comes back as it went in", ({ record }) => {
  assert.deepStrictEqual(throughCodec([record, [record]]), [record, [record]]);
});

const sc = sharedContext();

test("an instance keeps its methods in a stage that never names its class, and on the driver", async () => {
  class Money {
    constructor(public cents: number) {}
    get euros() {
      return this.cents / 100;
    }
    plus(other) {
      return new Money(this.cents + other.cents);
    }
  }
  const shuffled = sc
    .range(4)
    .map((n) => [0, new Money(100 * n)])
    .repartition(2)
    .cache();
  const [total] = await shuffled.reduceByKey((a, b) => a.plus(b)).lookup(0);
  expect(total).toBeInstanceOf(Money);
  expect([total.euros, await shuffled.map(([, money]) => money.euros).sum()]).toEqual([6, 6]);
});

test.each([
  ["function", () => ({ f() {} })],
  ["symbol", () => [Symbol()]],
  ["WeakMap", () => new WeakMap()],
  ["WeakRef", () => new WeakRef({})],
  ["Generator", () => (function* () {})()],
])("a record with a %s fails the job, and says so", async (what, make) => {
  await expect(sc.range(1).map(make).collect()).rejects.toThrow(new RegExp(what, "i"));
});

test("a record may be nested 1,500 levels deep, and no deeper", async () => {
  const chains = (depth) =>
    sc.range(1).map(() => Array.from({ length: depth }).reduce((next) => ({ next }), null));
  expect(await chains(1500).distinct().collect()).toHaveLength(1);
  await expect(chains(100_000).collect()).rejects.toThrow("nested more than 1,500 levels deep");
  await expect(chains(100_000).distinct().count()).rejects.toThrow("nested more than 1,500 levels deep");
});

describe("what structuredClone keeps", () => {
  const copiers = [(record) => throughCodec([record])[0], (record) => codec.copy(record)];

  test.each(copiers)("views of the same bytes still share them: %#", (copy) => {
    const all = new Int32Array(6);
    const views = copy({ all, tail: all.subarray(2), bytes: Buffer.from(all.buffer, 9, 2) });
    views.tail[0] = 257;
    expect([views.all[2], views.bytes, all[2]]).toEqual([257, Buffer.of(1, 0), 0]);

    const [buffer, view] = copy([all.buffer, new DataView(all.buffer, 4)]);
    expect(view.buffer).toBe(buffer);
    expect(view.byteOffset).toBe(4);
  });

  test.each(copiers)("a view does not bring the rest of its buffer: %#", (copy) => {
    const part = new Uint8Array(100_000).subarray(501, 510);
    expect(copy([part, part.subarray(1)])[0].buffer.byteLength).toBeLessThan(20);
  });

  test.each(copiers)("a blob, a file and a key: %#", async (copy) => {
    const [blob, file, key] = copy([
      new Blob(["text"], { type: "text/plain" }),
      new File(["more"], "a.txt", { lastModified: 5 }),
      createSecretKey(Buffer.from("secret")),
    ]);
    expect([await blob.text(), blob.type]).toEqual(["text", "text/plain"]);
    expect([await file.text(), file.name, file.lastModified]).toEqual(["more", "a.txt", 5]);
    expect(String(key.export())).toBe("secret");
  });
});
