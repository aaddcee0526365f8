// Memos, patterns and comparisons by identity, on real threads: each job gives the answer of an array, or is refused.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import _ from "lodash";
import { perWorker } from "stagelight";
import { describe, expect, it } from "vitest";
import { errorOf, sharedContext, temporaryFolder } from "../rdd/support";

const sc = sharedContext();

const NUMBERS = [0, 1, 2, 3, 4, 5, 0, 1, 2, 7];

/** Makes the callbacks from text, in a fresh scope with the given declarations, so that a case fits on a line. */
function make(declarations, sources) {
  const scope = new Function("randomUUID", "perWorker", `${declarations}; return [${sources.join(", ")}];`);
  return scope(randomUUID, perWorker);
}

function onArray(declarations, sources, numbers = NUMBERS) {
  return make(declarations, sources).reduce((all, f) => all.map((x) => f(x)), numbers);
}

async function onWorkers(declarations, sources, numbers = NUMBERS, between = (rdd) => rdd) {
  const start = sc.parallelize(numbers, 3);
  return make(declarations, sources)
    .reduce((rdd, f, index) => (index > 0 ? between(rdd) : rdd).map(f), start)
    .collect();
}

function itAgrees(jobs) {
  it.each(jobs)("agrees with an array: %s; %s", async (declarations, ...sources) => {
    expect(await onWorkers(declarations, sources)).toEqual(onArray(declarations, sources));
  });
}

function itRefuses(message, jobs) {
  it.each(jobs)("refuses %s; %s", async (declarations, ...sources) => {
    await expect(onWorkers(declarations, sources)).rejects.toThrow(message);
  });
}

const MAP = "const m = new Map()";
const memo = (value, key = "x") =>
  `(x) => { if (!m.has(${key})) m.set(${key}, ${value}); return m.get(${key}) }`;
const onHit = (hit, miss) =>
  `(x) => { const hit = m.get(x); if (hit) ${hit}\n const y = x + 1; m.set(x, y); ${miss} }`;
const CACHED = `${MAP}; const cached = (key, compute) => { if (!m.has(key)) m.set(key, compute()); return m.get(key) }`;
const BY_KEY = `const memoize = (f, keyOf) => { const m = new Map(); return (...args) => { const key = keyOf(...args); if (!m.has(key)) m.set(key, f(...args)); return m.get(key) } }`;
const MEMOIZE = `const memoize = (f) => { const m = new Map(); return (...args) => { const key = JSON.stringify(args); if (!m.has(key)) m.set(key, f(...args)); return m.get(key) } }`;

describe("a memo", () => {
  itAgrees([
    [`${MAP}; const square = (n) => n * n`, memo("square(x)")],
    [`${MAP}; const keyOf = (a, b) => a + "," + b`, memo("(x % 2) + (x % 3)", "keyOf(x % 2, x % 3)")],
    [
      `${BY_KEY}; const label = memoize((user) => user.name, (user) => user.id)`,
      "(x) => label({ id: x, name: 'u' + x })",
    ],
    [
      `${MAP}; const scale = (x, rate) => { if (!m.has(x)) m.set(x, x * rate); return m.get(x) }`,
      "(x) => scale(x, 3)",
    ],
    [
      MAP,
      "(x) => { const y = 3, k = `${Math.min(x, y)}-${Math.max(x, y)}`; if (!m.has(k)) m.set(k, x * y); return m.get(k) }",
    ],
    [`${MAP}; const label = (x) => 'u' + (x % 3)`, memo("label(x)", "x % 3")],
    [`${CACHED}; const label = (x) => 'u' + (x % 3)`, "(x) => cached(x % 3, () => label(x))"],
    [MAP, memo("{ twice: [x, x] }")],
    [
      MAP,
      "(x) => { const u = { id: x }, k = u.id % 8; if (!m.has(k)) m.set(k, `${k}:${u.id}`); return m.get(k) }",
    ],
    [
      MAP,
      "(x) => new Date(x * 4e7)",
      "(d) => { const k = d.toDateString(); if (!m.has(k)) m.set(k, d.getDay()); return m.get(k) }",
    ],
    ["const m = {}", "(x) => ((m[x % 2] ??= {})[x % 3] ??= (x % 2) + (x % 3))"],
    [
      "const o = new (class { m = new WeakMap(); of(k) { if (!this.m.has(k)) this.m.set(k, k.x * 2); return this.m.get(k) } })()",
      "(x) => o.of({ x })",
    ],
    [MAP, memo("(x % 3) * 2", "x % 3")],
    [MAP, memo("new Date(x).toISOString()")],
    [
      MAP,
      "(x) => { const [a, b] = [x % 2, x % 3], k = `${a}|${b}`; if (!m.has(k)) m.set(k, a + b); return m.get(k) + x }",
    ],
    [MAP, "(x) => { const k = String(x).toLowerCase(); if (!m.has(k)) m.set(k, k.length); return m.get(k) }"],
    [
      MAP,
      "(x) => { let f = m.get(x); if (!f) { f = new Intl.NumberFormat('en', { minimumFractionDigits: x }); m.set(x, f) } return f.format(1) }",
    ],
    [
      MAP,
      "(x) => { let p = m.get(x); if (!p) m.set(x, (p = new RegExp(x, 'g'))); return '0123'.replace(p, '') }",
    ],
    [
      `${MAP}; function fib(n) { if (n < 2) return n; if (m.has(n)) return m.get(n); const y = fib(n - 1) + fib(n - 2); m.set(n, y); return y }`,
      "fib",
    ],
    ["const m = [0, 1]; const fib = (n) => (m[n] ??= fib(n - 1) + fib(n - 2))", "fib"],
    [
      "const m = new Map([[1, 1]]); function steps(n) { if (!m.has(n)) m.set(n, 1 + steps(n % 2 ? 3 * n + 1 : n / 2)); return m.get(n) }",
      "(x) => steps(x + 1)",
    ],
    [
      MAP,
      "(x) => { if (!m.has(x)) { if (m.size > 2) m.delete(m.keys().next().value); m.set(x, x * x) } return m.get(x) }",
    ],
    [
      MAP,
      "(x) => { if (!m.has(x)) { const all = []; for (let i = 0; i < x; i++) all.push(i); m.set(x, all) } return m.get(x).length }",
    ],
    [
      MAP,
      "(x) => { if (!m.has(x)) { try { m.set(x, BigInt(x / 2)) } catch { m.set(x, null) } } return m.get(x) }",
    ],
    ["const m = {}", "(x) => { const a = x % 2, b = x % 3; m[a] ??= {}; return (m[a][b] ??= a + b) }"],
    [
      `${MAP}; const slow = (n) => { const start = Date.now(); while (Date.now() < start); return n }`,
      memo("slow(x)"),
    ],
    [CACHED, "(x) => cached(x, () => x * x)"],
    [MAP, onHit("return { x, y: hit }", "return { x, y }")],
    [
      MAP,
      "(x) => { const hit = m.get(x); if (hit) return hit.y; const y = x * 2; m.set(x, { y }); return y }",
    ],
    [
      MAP,
      onHit(
        "{ m.delete(x); m.set(x, hit); return hit }",
        "if (m.size > 2) m.delete(m.keys().next().value); return y",
      ),
    ],
    [
      MAP,
      "(x) => { const all = []; for (const k of [x, 1]) { if (m.has(k)) all.push(m.get(k)); else { const y = k * 2; m.set(k, y); all.push(y) } } return all }",
    ],
    [
      MAP,
      "(x) => { if (m.has(x)) return m.get(x); for (let d = 2; d < x; d++) if (x % d === 0) { m.set(x, false); return false } m.set(x, true); return true }",
    ],
    [MAP, "(x) => { if (!m.has(x)) m.set(x, x % 2 === 0); return m.get(x) ? 'even' : 'odd' }"],
    [
      MAP,
      "(x) => { let y = m.get(x); if (y === undefined) { y = x * 2; if (m.size < 3) m.set(x, y) } return y }",
    ],
    [
      MAP,
      "(x) => { if (m.has(x)) return m.get(x); if (x > 3) { m.set(x, null); return null } const y = x * 2; m.set(x, y); return y }",
    ],
    [
      MAP,
      "(x) => { const k = x < 2 ? `${x},2` : `2,${x}`; if (!m.has(k)) m.set(k, x * 2); return m.get(k) }",
    ],
    ["let m", "(x) => { m = m || Array.of(1, 2); return m[x % 2] }"],
    ["let m; const all = () => (m ??= Array.of(1, 2))", "(x) => all()[x % 2] + m.length"],
    [
      "var keysOf = function (o) { keysOf = Object.keys; return keysOf(o) }; const count = (o) => keysOf(o).length",
      "(x) => count({ x })",
    ],
    [
      "const memoize = (f) => { const m = {}; return function (n) { return (m[n] ??= f.call(this, n)) } }, twice = memoize((n) => 2 * n)",
      "(x) => twice(x)",
    ],
    [
      "const m = new (class { keys = []; all = new Map(); get(k) { return this.all.get(k) } set(k, v) { this.keys.push(k); this.all.set(k, v) } })()",
      "(x) => { let y = m.get(x); if (y === undefined) m.set(x, (y = x * x)); return y }",
    ],
    [
      "const o = new (class { m = {}; dump() { return Object.keys(this.m) } of(x) { return (this.m[x] ??= x * x) } })()",
      "(x) => o.of(x)",
    ],
    [`${MEMOIZE}; const add = memoize((a, b) => a + b)`, "(x) => add(x, 1)"],
    [
      "const o = new (class { rate = Date.now() > 0 ? 3 : 0; m = new Map(); of(x) { if (!this.m.has(x)) this.m.set(x, x * this.rate); return this.m.get(x) } })()",
      "(x) => o.of(x)",
    ],
    [
      `${MAP}; class Sq { static of(x) { if (!m.has(x)) m.set(x, x * x); return m.get(x) } }`,
      "(x) => Sq.of(x)",
    ],
    ["class Sq { static m = {}; static of(x) { return (this.m[x] ??= x * x) } }", "(x) => Sq.of(x)"],
    [
      "const own = perWorker(() => new Map())",
      "(x) => { const m = own.value; if (!m.has(x)) m.set(x, m.size); return x }",
    ],
    [
      "",
      "(x) => { const ids = {}; for (const k of [x, 9, x]) ids[k] ??= Object.keys(ids).length; return ids }",
    ],
  ]);

  itRefuses(/`(this\.)?m(\[…\])?`.*would be lost/, [
    [`${MAP}; const next = () => m.size`, memo("next()")],
    [MAP, memo("x * 2", "Math.min(1, x)")],
    [MAP, memo("Math.random()")],
    [MAP, memo("randomUUID()")],
    [MAP, memo("new Date()")],
    [MAP, memo("performance.now()")],
    [
      `${MAP}; const dice = () => Math.ceil(Math.random() * 6); const alias = () => 'u' + dice()`,
      memo("alias()"),
    ],
    [`${MAP}; class Session { at = Date.now() }`, memo("new Session()")],
    [MAP, memo("x * 10", "x % 2")],
    [MAP, "(x) => { const half = x / 2, k = half | 0; if (!m.has(k)) m.set(k, half); return m.get(k) }"],
    [MAP, "(x) => { if (!m.has(x)) m.set(x, x * x); return [m.get(x), m.get(x - 1)] }"],
    [
      MAP,
      "(x) => { if (!m.has(x)) m.set(x, x * x); const alias = m; alias.set('last', x); return m.get(x) }",
    ],
    ["const m = {}", "(x) => { const was = m[x]; if (!was) m[x] = x + 1; return !was }"],
    ["const m = {}", "(x) => m[x] || ((m[x] = true), false)"],
    [MAP, onHit("return 'again ' + hit", "return y")],
    [MAP, onHit("return { y: hit, isNew: false }", "return { y, isNew: true }")],
    [MAP, onHit("return hit", "")],
    [
      MAP,
      "(x) => { const row = {}; if (!m.has(x)) { m.set(x, x * x); row.isFirst = true } return [row, m.get(x)] }",
    ],
    [
      MAP,
      "(x) => { const age = m.has(x) ? 'old' : 'new'; if (!m.has(x)) m.set(x, x * x); return age + m.get(x) }",
    ],
    [MAP, "(x) => { let y = m.get(x); const isNew = !y; if (!y) m.set(x, (y = x + 1)); return [isNew, y] }"],
    [
      MAP,
      "(x) => { const k = x % 2; if (m.has(k)) return m.get(k); if (x > 3) { m.set(k, true); return true } m.set(k, false); return false }",
    ],
    [MAP, memo("{ first: x }", "x % 2")],
    [MAP, "(x) => { if (!m.has(x)) m.set(x, x * x); return x }"],
    [MAP, "(x) => { if (!m.has(x)) m.set(x, x * x); return m.get(x) + m.size }"],
    [MAP, "(x) => { const isNew = !m.has(x); if (isNew) m.set(x, x * x); return [isNew, m.get(x)] }"],
    [
      `${MAP}; const bump = (entry) => ++entry.n`,
      "(x) => { if (!m.has(x)) m.set(x, { x, n: 0 }); return bump(m.get(x)) }",
    ],
    [MAP, memo("{ x, n: 0 }"), "(entry) => ++entry.n"],
    [CACHED, "(x) => cached(x % 2, () => x)"],
    [CACHED, "(x) => cached(x, () => Math.random())"],
    [`${MEMOIZE}; const alias = memoize(() => Math.random())`, "(x) => alias(x)"],
    [
      "const o = new (class { m = new Map(); next() { return this.m.size } of(x) { if (!this.m.has(x)) this.m.set(x, this.next()); return this.m.get(x) } })()",
      "(x) => o.of(x)",
    ],
    [
      `${MAP}; const draw = () => Math.random(); class Alias { static of(x) { if (!m.has(x)) m.set(x, draw()); return m.get(x) } }`,
      "(x) => Alias.of(x)",
    ],
    ["const m = {}, note = (x) => (m[x] ??= x * x)", "(x) => { note(x); return x }"],
    ["let m", "() => (m ??= Math.random())"],
    [
      MAP,
      "(x) => { if (x < 0) { if (!m.has(x)) m.set(x, x * x); return m.get(x) } const alias = m; alias.set(x, 0) }",
    ],
    [MAP, "(x) => { try { if (!m.has(x)) m.set(x, randomUUID()); return m.get(x) } catch { return '' } }"],
  ]);

  itRefuses(/`tally`/, [
    [
      "const lazy = {}, tally = { value: 0 }, bump = (o) => ++o.value",
      "(x) => x + (lazy.value ??= Math.sqrt(4))",
      "() => bump(tally)",
    ],
    ["const tally = { m: {}, n: 0 }, bump = (o) => ++o.n", "(x) => (tally.m[x] ??= x * x) + bump(tally)"],
  ]);

  it.each([
    [`${BY_KEY}; const f = memoize((x) => x, () => "all")`],
    [`${BY_KEY}; const f = memoize(async (x) => x, () => "all")`],
    [`${MAP}; const g = (k, v) => { if (!m.has(k)) m.set(k, v); return m.get(k) }, f = (x) => g("all", x)`],
    [
      `${MAP}; const g = (a, b) => { if (!m.has(a + b)) m.set(a + b, [a, b]); return m.get(a + b) }, f = (x) => g(x, 1 - x)`,
    ],
  ])("is refused if two workers compute different values for one key: %s", async (declarations) => {
    const [f] = make(declarations, ["f"]);
    const folder = temporaryFolder();
    const job = sc.parallelize([0, 1], 2).mapAsync(async (x) => {
      fs.writeFileSync(path.join(folder, String(x)), "");
      while (fs.readdirSync(folder).length < 2) await new Promise((resolve) => setTimeout(resolve, 5));
      return f(x);
    });
    await expect(job.collect()).rejects.toThrow(/`m`.*two values for the key `(all|1)`/);
  });

  it("is refused if only `foreach` would get its value", async () => {
    const byId = {};
    const note = (id) => (byId[id] ??= String(id));
    const numbers = sc.parallelize(NUMBERS);
    expect(await numbers.map(note).count()).toBe(NUMBERS.length);
    await expect(numbers.foreach(note)).rejects.toThrow(/`byId`.*never read back/);
    await expect(numbers.foreach((id) => note(id))).rejects.toThrow("never read back");
    await expect(numbers.foreachPartition((ids) => [...ids].forEach((id) => note(id)))).rejects.toThrow(
      "never read back",
    );
    await numbers.foreach((id) => note(id).length);
  });

  it.each([
    [MAP, "(file) => { if (!m.has(file)) m.set(file, read(file)); return m.get(file) }", "m.clear()"],
    ["let text", "(file) => (text ??= read(FILE))", "text = undefined"],
    [
      "class Files { static m = {}; static get(file) { return (Files.m[file] ??= read(file)) } }",
      "(file) => Files.get(file)",
      "delete Files.m[FILE]",
    ],
  ])("does not outlive the driver's own: %s", async (declarations, source, emptying) => {
    const file = path.join(temporaryFolder(), "side.txt");
    const read = (name) => fs.readFileSync(name, "utf8");
    const [f, empty] = new Function("read", "FILE", `${declarations}; return [${source}, () => ${emptying}]`)(
      read,
      file,
    );
    for (const version of ["v1", "v2", "v3"]) {
      fs.writeFileSync(file, version);
      empty();
      expect(await sc.parallelize([file, file], 2).map(f).collect()).toEqual([version, version]);
    }
  });
});

describe("a captured pattern", () => {
  itAgrees([
    ["const p = /[12]/", "(x) => p.test(x)"],
    [
      "const p = /[12]/g",
      "(x) => [String(x).replace(p, ''), String(x).match(p), [...String(x).matchAll(p)].length]",
    ],
    ["const p = /[12]/g", "(x) => { p.lastIndex = 0; return p.test(x) }"],
    ["const p = /[12]/g", "(x) => { const found = p.test(x); p.lastIndex = 0; return found }"],
    [
      "const p = /[12]/g",
      "(x) => { let n = 0, found; while ((found = p.exec(`${x}1${x}`)) !== null) n++; return n }",
    ],
    ["const p = /[12]/g", "(x) => new RegExp(p).test(x)"],
    ["const p = /[12]/y", "(x) => { p.lastIndex = 0; return String(x).replace(p, '') }"],
    ["const p = /[12]/gy", "(x) => String(x).match(p)"],
  ]);
  itRefuses(/flag.*lastIndex/, [
    ["const p = /[12]/g", "(x) => p.test(x)"],
    ["const p = /[12]/g", "(x) => [x].some(p.test, p)"],
    ["const p = /[12]/g", "(x) => [x].some(p.test.bind(p))"],
    ["const p = /[12]/g, matches = p.test.bind(p)", "(x) => matches(x)"],
    ["const p = /[12]/y", "(x) => p.exec(x)?.[0]"],
    ["const p = /[12]/y", "(x) => String(x).match(p)"],
    ["const p = /[12]/y", "(x) => String(x).replace(p, '')"],
    ["const p = /[12]/g", "(x) => RegExp.prototype.test.call(p, x)"],
    ["const rules = [{ p: /[12]/gi }]", "(x) => rules.some(({ p }) => p.test(x))"],
    ["const p = /[12]/g", "(x) => { while (p.exec(x)) return true; return false }"],
    ["class Rule { static p = /[12]/g; static holds(x) { return Rule.p.test(x) } }", "(x) => Rule.holds(x)"],
    [MAP, "(x) => { if (!m.has(x)) m.set(x, new RegExp(x, 'g')); return m.get(x).test('0123') }"],
  ]);
});

const KINDS = "const A = { name: 'a' }, B = { name: 'b' }, kinds = [A, B]";

describe("a comparison by identity", () => {
  itAgrees([
    [KINDS, "(x) => kinds[x % 2] === A"],
    [KINDS, "(x) => [kinds[x % 2] !== A, kinds.indexOf(kinds[x % 2]), Object.is(kinds[x % 2], B)]"],
    [KINDS, "(x) => (x % 2 ? A : B)", "(kind) => kind === A"],
    [KINDS, "(x) => (x % 2 ? A : B)", "(kind) => { switch (kind) { case A: return 1; case B: return 2 } }"],
    ["const A = {}, B = {}", "(x) => (x % 2 ? A : B)", "(kind) => kind != A"],
    [KINDS, "(x) => ({ name: x })", "(row) => row === A || kinds.includes(row)"],
    [KINDS, "(x) => [{ x }, { x }]", "([a, b]) => a === b"],
    [
      "const o = { k: null }",
      "(x) => [o.k?.list.includes(x), (x, o) === (o), o.k == undefined, `${x}`.includes(x)]",
    ],
    [
      "const nodes = Array.from({ length: 40 }, () => ({}))",
      "(x) => { const seen = new Set(); for (const n of nodes) if (!seen.has(n)) seen.add(n); return seen.size + x }",
    ],
    [
      "class Colour { static RED = new Colour(); static BLUE = new Colour() }",
      "(x) => (x % 2 ? Colour.RED : Colour.BLUE)",
      "(c) => c === Colour.RED",
    ],
    [KINDS, "(x) => kinds[x % 2]", "(kind) => kind === A"],
    [
      "const States = { open: {}, done: {} }",
      "(x) => [x % 2 ? States.open : States.done]",
      "([s]) => s === States.open",
    ],
    ["const NONE = []", "(x) => (x % 2 ? [x] : NONE)", "(list) => list === NONE"],
    [KINDS, "(x) => { let n = 0, k = kinds[x % 2], j = A\n k === j && n++\n k !== j || n++\n return n }"],
    [
      "class Point { constructor(x) { this.x = x } equals(other) { return this === other || this.x === other.x } } const origin = new Point(0)",
      "(x) => new Point(x).equals(origin)",
    ],
    [
      "const wanted = [[1]]; function equal(a, b) { if (a === b) return true; return Array.isArray(a) && a.every((_, i) => equal(a[i], b[i])) }",
      "(x) => equal([[x]], wanted)",
    ],
    [
      "const nodes = Array.from({ length: 40 }, (_, id) => ({ id }))",
      "(x) => [{ x }]",
      "([start]) => { const seen = new Set([start]); for (const n of nodes) if (!seen.has(n)) seen.add(n); return seen.size }",
    ],
    [KINDS, "(x) => kinds[x % 2]", "(kind) => new Set([A]).add(kind).size"],
    [KINDS, "(x) => kinds[x % 2]", "(kind) => kinds.includes(kind) && A.name"],
    [KINDS, "(x) => (x % 2 ? A : B)", "(kind) => new Map().set(A, 1).set(kind, 2).get(A)"],
    [KINDS, "(x) => (x % 2 ? A : B)", "(kind) => new WeakSet([A]).has(kind)"],
    [KINDS, "(x) => (x % 2 ? A : B)", "(kind) => { const s = new Set([A]); return [kind].some(s.has, s) }"],
    [KINDS, "(x) => ({ ...kinds[x % 2] })", "(kind) => [kind === A, kinds.includes(kind)]"],
    ["const EMPTY = []", "(x) => (x > 4 ? EMPTY : Array(x).fill(0))", "(list) => list === EMPTY"],
    ["const types = [Number, Date]", "(x) => new Date(x)", "(day) => types.indexOf(day.constructor)"],
  ]);
  itRefuses("by identity", [
    [KINDS, "(x) => kinds[x % 2]", "(kind) => new Set([A, kind]).size"],
    [`${KINDS}; const some = new Set([A])`, "(x) => kinds[x % 2]", "(kind) => some.has(kind)"],
    [`${KINDS}; const rank = new Map([[A, 1]])`, "(x) => kinds[x % 2]", "(kind) => rank.get(kind)"],
    [
      "const all = Array.from({ length: 99 }, (_, id) => ({ id })), some = new Set(all)",
      "(x) => all[90 + x]",
      "(row) => some.has(row)",
    ],
  ]);

  it("refuses a record that came from the driver, at the comparison's end", async () => {
    const admin = { name: "root" };
    const other = { name: "guest" };
    const error = await errorOf(() =>
      sc
        .parallelize([admin])
        .filter((user) => user === other || user === admin)
        .count(),
    );
    const frame = /copies\.test\.ts:(\d+):(\d+)/.exec(error.cause?.stack ?? error.stack)!;
    const line = fs.readFileSync(import.meta.filename, "utf8").split("\n")[Number(frame[1]) - 1];
    expect(error.message).toContain("by identity");
    expect(line.slice(0, Number(frame[2]) - 1)).toMatch(/user === admin$/);
  });

  it("refuses it in the last merge of an action too", async () => {
    const [open, done] = [{ label: "open" }, { label: "done" }];
    const states = sc.parallelize([1, 2], 2).map((x) => (x > 1 ? open : done));
    await expect(states.reduce((a, b) => (b === open ? b : a))).rejects.toThrow("by identity");
  });

  it("refuses to tell a record from its own copy where an RDD is paired with itself", async () => {
    const people = sc.parallelize([{ id: 1 }, { id: 2 }], 1);
    const byTeam = people.keyBy(() => "team");
    await expect(
      people
        .cartesian(people)
        .filter(([a, b]) => a !== b)
        .count(),
    ).rejects.toThrow("by identity");
    await expect(
      byTeam
        .join(byTeam)
        .filter(([, [a, b]]) => a !== b)
        .count(),
    ).rejects.toThrow("by identity");
    expect(
      await people
        .cartesian(people)
        .filter(([a, b]) => a.id !== b.id)
        .count(),
    ).toBe(2);
  });

  it("refuses it where a shuffle has parted the uses of one object", async () => {
    const kinds = [{ name: "a" }, { name: "b" }];
    const numbers = sc.parallelize([0, 1, 0], 2);
    const rows = numbers.map((id) => ({ id }));
    const distinct = (rdd) =>
      rdd.groupBy(() => 0).map(([, group]) => new Set(group.map((row) => row.kind)).size);
    await expect(distinct(numbers.map((x) => ({ kind: kinds[x] }))).collect()).rejects.toThrow("by identity");
    await expect(distinct(sc.parallelize([0, 0].map((x) => ({ kind: kinds[x] })))).collect()).rejects.toThrow(
      "by identity",
    );
    await expect(
      rows
        .cartesian(rows)
        .repartition(2)
        .filter(([a, b]) => a !== b)
        .count(),
    ).rejects.toThrow("by identity");
    expect(await distinct(numbers.map((x) => ({ kind: { x } }))).collect()).toEqual([3]);
  });

  it("tells equal objects apart where none can be a copy", async () => {
    const EMPTY = [];
    const isUnset = (row) => (row.tags ?? EMPTY) === EMPTY;
    const rows = sc.parallelize([{ tags: [] }, { tags: [] }, {}], 2);
    expect(await rows.filter(isUnset).repartition(2).filter(isUnset).count()).toBe(1);
    const joined = rows.keyBy(() => 1).join(sc.parallelize([[1, 2]]));
    const groups = joined
      .mapValues(([, n]) => ({ n }))
      .groupByKey()
      .values();
    expect(await groups.map((group) => group.filter((row) => row !== group[0]).length).collect()).toEqual([
      2,
    ]);
  });

  it("refuses it against the result of an earlier action", async () => {
    const users = sc.range(4).map((id) => ({ id }));
    const top = await users.reduce((a, b) => (a.id > b.id ? a : b));
    await expect(users.filter((user) => user !== top).count()).rejects.toThrow("by identity");
    const some = new Set(await users.take(2));
    await expect(users.filter((user) => some.has(user)).count()).rejects.toThrow("by identity");
  });

  it("takes it for a shortcut only where copies pass the rest of the test", async () => {
    const users = [
      { id: 1, team: "a" },
      { id: 2, team: "b" },
    ];
    const [me] = users;
    const countOf = (f) => sc.parallelize(users).filter(f).count();
    expect(await countOf((user) => user === me || (user != null && user.id === me.id))).toBe(1);
    await expect(countOf((user) => user === me || user.team !== me.team)).rejects.toThrow("by identity");
    await expect(countOf((user) => user === me || (user.team === me.team && user.id > 1))).rejects.toThrow(
      "by identity",
    );
  });

  it("refuses it inside a package's search, if the search goes by identity", async () => {
    const users = [{ id: 1 }, { id: 2 }];
    const rdd = sc.parallelize(users, 2);
    await expect(rdd.map((user) => _.without(users, user)).count()).rejects.toThrow("by identity");
    await expect(rdd.filter((user) => _.includes(users, user)).count()).rejects.toThrow("by identity");
    expect(await rdd.map((user) => _.without(users, users[user.id - 1])).collect()).toEqual([
      [users[1]],
      [users[0]],
    ]);
  });

  it("refuses it in a helper of the last merge", async () => {
    const [open, done] = [{ label: "open" }, { label: "done" }];
    const isOpen = (state) => state === open;
    const states = sc.parallelize([1, 2], 2).map((x) => (x > 1 ? open : done));
    await expect(states.reduce((a, b) => (isOpen(b) ? b : a))).rejects.toThrow("by identity");
  });

  it("knows a constant that is the zero of a fold", async () => {
    const NONE = { x: 0 };
    const least = (a, b) => (a === NONE ? b : b === NONE || a.x < b.x ? a : b);
    const rows = sc.parallelize([5, 3, 4], 6).map((x) => ({ x }));
    expect(await rows.fold(NONE, least)).toEqual({ x: 3 });
    expect(await rows.filter(() => false).fold(NONE, least)).toBe(NONE);
    expect(
      await rows
        .keyBy(() => "all")
        .foldByKey(NONE, least)
        .collect(),
    ).toEqual([["all", { x: 3 }]]);
    const inside = (a, b) => ({ best: least(a.best, b.best) });
    expect(await rows.aggregate({ best: NONE }, (a, best) => inside(a, { best }), inside)).toEqual({
      best: { x: 3 },
    });
  });

  it("gives the same answer when the same line stands twice", async () => {
    const [first, second] = [{ name: "A" }, { name: "B" }];
    const kinds = [first, second];
    const once = await sc
      .parallelize([0, 1, 0], 2)
      .filter((i) => kinds[i] === first)
      .count();
    const again = await sc
      .parallelize([0, 1, 0], 2)
      .filter((i) => kinds[i] === first)
      .count();
    expect([once, again]).toEqual([2, 2]);
  });
});

it("a map of numbers from an action finds a bigint, and its copy refuses to miss one", async () => {
  const names = await sc.parallelize([[5, "five"]]).collectAsMap();
  expect([names.get(5n), names.has(5n), names.has(6n)]).toEqual(["five", true, false]);
  expect(isDeepStrictEqual(names, new Map([[5, "five"]]))).toBe(true);
  const lookUp = (keys) =>
    sc
      .parallelize(keys)
      .map((key) => names.get(key))
      .collect();
  expect(await lookUp([5, 6n])).toEqual(["five", undefined]);
  await expect(lookUp([5n])).rejects.toThrow("Number(key)");
});

describe("a generated callback gives the answer of an array, or is refused", () => {
  const numbers = fc.array(fc.nat(7), { minLength: 6, maxLength: 12 });

  /** Runs the jobs, and says how many of them were answered and how many refused. */
  async function outcomesOf(jobs, refusal) {
    const outcomes = { answered: 0, refused: 0 };
    const property = fc.asyncProperty(jobs, numbers, async ({ declarations, sources, between }, input) => {
      const answer = await onWorkers(declarations, sources, input, between).catch((error) => error);
      if (answer instanceof Error) expect(answer.message).toMatch(refusal);
      else expect(answer).toEqual(onArray(declarations, sources, input));
      outcomes[answer instanceof Error ? "refused" : "answered"]++;
    });
    await fc.assert(property, { seed: 12, numRuns: 40 });
    return outcomes;
  }

  it("if it keeps a memo", async () => {
    const spellings = [
      (v) => `if (!m.has(k)) m.set(k, ${v}); const y = m.get(k);`,
      (v) => `let y = m.get(k); if (y === undefined) { y = ${v}; m.set(k, y) }`,
      (v) => `const y = m.get(k) ?? ${v}; m.set(k, y);`,
      (v) => `const y = (o[k] ??= ${v});`,
      (v) => `if (!(k in o)) o[k] = ${v}; const y = o[k];`,
      (v) => `const y = cached(k, () => ${v});`,
      (v) => `const y = getOr(m, k, () => ${v});`,
    ];
    const jobs = fc
      .tuple(
        fc.constantFrom("x", "x % 3", "`${x}|${x % 2}`", "x >> 1", "'all'", "String(x)"),
        fc.constantFrom(...spellings),
        fc.constantFrom(
          "square(k)",
          "[k]",
          "`<${k}>`",
          "x + 1",
          "square(x)",
          "[k, x]",
          "count()",
          "draw()",
          "m.size + 1",
        ),
        fc.constantFrom("y", "[x, y]", "String(y)", "[y, count()]", "grow(y)"),
      )
      .map(([key, spell, value, result]) => ({
        declarations: `${CACHED}; const o = {}, square = (n) => String(n).length ** 2 + String(n), draw = () => Math.random();
          const count = () => m.size + Object.keys(o).length + 1, grow = (list) => list.push?.(0);
          const getOr = (map, key, compute) => { if (!map.has(key)) map.set(key, compute()); return map.get(key) }`,
        sources: [`(x) => { const k = ${key}; ${spell(value)} return ${result} }`],
      }));
    const { answered, refused } = await outcomesOf(jobs, "would be lost");
    expect(Math.min(answered, refused)).toBeGreaterThan(4);
  });

  it("if actions and callbacks share a memo, which the driver may empty in between", async () => {
    const steps = fc.record({
      before: fc.constantFrom("", "", "m.clear()", "m.delete(0)", "rate++", "rate++, m.clear()"),
      callback: fc.constantFrom("f", "(x) => f(x)", "(x) => [f(x)]"),
      input: fc.array(fc.nat(5), { minLength: 1, maxLength: 3 }),
    });
    const keys = fc.constantFrom("x", "x % 2");
    const values = fc.constantFrom("label(x)", "label(k)", "label(x * rate)");
    const outcomes = { answered: 0, refused: 0 };
    const property = fc.asyncProperty(
      keys,
      values,
      fc.tuple(steps, steps, steps),
      async (key, value, program) => {
        const declarations = `${MAP}; let rate = 1; const label = (n) => "u" + n;
        const f = (x) => { const k = ${key}; if (!m.has(k)) m.set(k, ${value}); return m.get(k) }`;
        const sources = program.map(({ before, callback }) => `() => { ${before}; return ${callback} }`);
        const [ofArrays, ofWorkers] = [make(declarations, sources), make(declarations, sources)];
        for (const [at, { input }] of program.entries()) {
          const answer = await sc
            .parallelize(input, 1)
            .map(ofWorkers[at]())
            .collect()
            .catch((error) => error);
          if (answer instanceof Error) {
            expect(answer.message).toContain("two values");
            expect(value).not.toBe("label(k)");
            return void outcomes.refused++;
          }
          expect(answer).toEqual(input.map(ofArrays[at]()));
        }
        outcomes.answered++;
      },
    );
    await fc.assert(property, { seed: 12, numRuns: 40 });
    expect(Math.min(outcomes.answered, outcomes.refused)).toBeGreaterThan(4);
  });

  it("if it compares objects", async () => {
    const jobs = fc
      .tuple(
        fc.constantFrom(
          "{ name: 'a' }|{ name: 'b' }",
          "{}|{}",
          "[1]|[2]",
          "new Date(0)|new Date(1)",
          "new Kind(1)|new Kind(2)",
        ),
        fc.constantFrom(
          "x % 2 ? A : B",
          "kinds[x % 2]",
          "table[x % 2].kind",
          "structuredClone(x % 2 ? A : B)",
          "{ x }",
        ),
        fc.constantFrom(
          "k === A",
          "B != k",
          "kinds.includes(k)",
          "kinds.indexOf(k)",
          "some.has(k)",
          "rank.get(k)",
          "Object.is(k, A)",
          "kinds.findIndex((each) => each === k)",
          "[k].includes(A)",
        ),
        fc.constantFrom("one function", "one stage", "two stages"),
      )
      .map(([objects, pick, test, distance]) => ({
        declarations: `class Kind { constructor(n) { this.n = n } } const [A, B] = [${objects.replace("|", ", ")}], kinds = [A, B];
          const table = kinds.map((kind) => ({ kind })), some = new Set([A]), rank = new Map([[B, 1]])`,
        sources:
          distance === "one function"
            ? [`(x) => { const k = ${pick}; return ${test} }`]
            : [`(x) => (${pick})`, `(k) => ${test}`],
        between:
          distance === "two stages"
            ? (rdd) =>
                rdd
                  .zipWithIndex()
                  .sortBy(([, index]) => index)
                  .keys()
            : undefined,
      }));
    const { answered, refused } = await outcomesOf(jobs, "by identity");
    expect(Math.min(answered, refused)).toBeGreaterThan(4);
  });
});
