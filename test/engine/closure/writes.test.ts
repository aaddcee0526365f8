import { describe, expect, it } from "vitest";
import { TRAVEL } from "../../../engine/closure/contract";
import { capture, connect, run } from "./ship";

/** Makes the function from text, in a scope with the given declarations, so that a case fits on a line. */
function make(declarations: string, source: string) {
  return new Function(`${declarations}; return ${source};`)() as (x: unknown) => unknown;
}

describe("a write that would be lost is refused at the capture", () => {
  it.each([
    ["let n = 0", "(x) => { n += x }", /assigns to `n`.*accumulator/],
    ["let i = 0", "(x) => [i++, x]", /`i`.*zipWithIndex/],
    ["const out = []", "(x) => out.push(x)", /`push` on `out`.*collect/],
    ["const seen = new Set()", "(x) => !seen.has(x) && seen.add(x)", /`seen`.*distinct/],
    ["let hits = 0; const count = () => hits++", "(x) => count()", /^`count` assigns to `hits`/],
    ["const stats = { bad: 0 }", "(x) => { stats.bad++ }", "`stats.bad`"],
    ["const stats = {}", "(x) => { delete stats.a }", "`stats.a`"],
    ["const all = {}", "(x) => Object.assign(all, x)", "`all[…]`"],
    ["let a", "(x) => { [a] = x }", "`a`"],
    ["let a", "(x) => { ({ a } = x) }", "`a`"],
    ["const bins = new Int32Array(4)", "(x) => { bins[x]++ }", "`bins[…]`"],
    ["const rows = [[]]", "(x) => rows[x].push(x)", "`rows[…]`"],
    ["const list = [2, 1]", "(x) => list.sort()[x]", "Change a copy"],
    ["", "(x) => { globalThis.total = x }", "`globalThis.total`"],
    ["", "(x) => { undeclared = x }", "`undeclared`"],
    ["function f() { f.calls++ } f.calls = 0", "f", "`f.calls`"],
    ["class Id { static next = 0; constructor() { this.id = Id.next++ } }", "() => new Id()", "`Id.next`"],
  ])("%s; %s", (declarations, source, message) => {
    expect(capture(make(declarations, source))).toThrow(message);
  });

  it.each([
    ["let first = true", "(x) => { if (first) { first = false; return false } return true }"],
    [
      "let skipped",
      "(x) => { if (!skipped) { skipped = true; console.log('header'); return false } return true }",
    ],
    ["let header", "(x) => { if (!header) { header = x.split(','); return [] } return header }"],
    ["let found", "(x) => { if (x > 5) { if (!found) found = true } }"],
    ["let max", "(x) => { if (max === undefined || x > max) max = x }"],
    ["let buffer", "(x) => { buffer ??= []; buffer.push(x) }"],
    ["const counts = new Map()", "(x) => counts.set(x, (counts.get(x) ?? 0) + 1)"],
    ["const counts = new Map()", "(x) => { const n = counts.get(x) ?? 0; counts.set(x, n + 1); return n }"],
    ["const counts = {}", "(x) => { counts[x] = (counts[x] || 0) + 1; return counts[x] }"],
    ["const ids = new Map()", "(x) => { if (!ids.has(x)) ids.set(x, ids.size); return ids.get(x) }"],
    ["const ids = {}", "(x) => (ids[x] ??= Object.keys(ids).length)"],
    ["const seen = {}", "(x) => { if (seen[x]) return false; seen[x] = true; return true }"],
    ["const groups = new Map()", "(x) => { if (!groups.has(x)) groups.set(x, []); groups.get(x).push(x) }"],
    ["const first = new Map()", "([k, v]) => { if (!first.has(k)) first.set(k, v); return first.get(k) }"],
    ["const results = new Map()", "(x) => { if (!results.has(x)) results.set(x, String(x)) }"],
    ["const last = new Map()", "([k, v]) => { const was = last.get(k); last.set(k, Number(v)); return was }"],
    ["const by = {}", "(x) => { let s = by[x]; if (!s) { s = Array(2); by[x] = s } s[0] = x }"],
  ])("though it resembles a memo: %s; %s", (declarations, source) => {
    expect(capture(make(declarations, source))).toThrow("would be lost");
  });
});

describe("a write that the syntax does not show fails the task", () => {
  it.each([
    ["const out = []; const add = (list, x) => list.push(x)", "(x) => add(out, x)", "`out`"],
    ["const state = { deep: { n: 0 } }", "(x) => { const { deep } = state; deep.n = x }", "`state`"],
    ["const map = new Map([[1, 0]])", "(x) => { const alias = map; alias.set(1, x) }", "`map`"],
    ["const bins = new Uint8Array(1e6)", "(x) => { const alias = bins; alias[999_999] = x }", "`bins`"],
    ["const bins = new Uint8Array(4e7)", "(x) => { const alias = bins; alias[4e7 - 1] = x }", "`bins`"],
    ["const all = Array(15e5).fill(0)", "(x) => { const alias = all; alias[15e5 - 1] = x }", "`all`"],
    ["const bytes = new ArrayBuffer(8)", "(x) => { new Uint8Array(bytes)[7] = x }", "`bytes`"],
    ["const set = new Set([7])", "(x) => { const alias = set; alias.clear(); alias.add(x) }", "`set`"],
    ["const url = new URL('file:///a')", "(x) => url.searchParams.append('page', x)", "`url`"],
    ["const row = { a: undefined }", "(x) => { const alias = row; alias.b = x }", "`row`"],
    ["const m = new (class extends Map { n = 0; hit() { this.n++ } })()", "() => m.hit()", "`m`"],
    ["const day = new Date(0)", "(x) => { const alias = day; alias.setDate(9) }", "`day`"],
    ["const counter = new (class { n = 0; add() { this.n++ } })()", "() => counter.add()", "`counter`"],
    ["class Log { static n = 0; static hit() { this.n++ } }", "() => Log.hit()", "`Log.n`"],
    ["let n = 0; const all = { bump: () => n++ }", "() => Object.values(all).map((f) => f())", "`n`"],
  ])("%s; %s", async (declarations, source, name) => {
    await expect(run(make(declarations, source), 1)).rejects.toThrow(`A task changed ${name}`);
  });

  it("notices a change to a large broadcast value", async () => {
    const { capturer, receive } = connect();
    const table = new Map(Array.from({ length: 200_000 }, (_, key) => [key, { key }]));
    const { value, assertUnchanged } = await receive(await capturer.capture(table).ship());
    assertUnchanged();
    (value as typeof table).delete(199_999);
    expect(assertUnchanged).toThrow("A task changed a broadcast");
  });
});

describe("a write that loses nothing is allowed", () => {
  it.each([
    ["let table", "(x) => (table ??= Array.of(0, 0, 4))[x]"],
    ["let table = null", "(x) => { if (table === null) table = Array.of(0, 0, 4); return table[x] }"],
    ["let t; function get() { if (t) return t; t = Array.of(0, 0, 4); return t }", "(x) => get()[x]"],
    ["let t, ready = false", "(x) => { if (!ready) { t = Array.of(0, 0, 4); ready = true } return t[x] }"],
    [
      "const t = new Map()",
      "(x) => { if (t.size === 0) for (const n of [1, 2]) t.set(n, n * n); return t.get(x) }",
    ],
    ["const s = {}", "(x) => { s.table ||= Array.of(0, 0, 4); return s.table[x] }"],
    ["let t; const init = () => { if (!t) t = Array.of(0, 0, 4) }", "(x) => { init(); return { t }.t[x] }"],
    ["const m = new Map()", "(x) => { if (!m.has(x)) m.set(x, x * x); return m.get(x) }"],
    [
      "const m = new Map()",
      "(x) => { if (m.has(x)) return m.get(x); const y = x * x; m.set(x, y); return y }",
    ],
    [
      "const m = new Map()",
      "(x) => { let y = m.get(x); if (y === undefined) m.set(x, (y = x * x)); return y }",
    ],
    ["const m = new Map()", "(x) => { const y = m.get(x) ?? x * x; m.set(x, y); return y }"],
    [
      "const m = new Map()",
      "(x) => { const hit = m.get(x); if (hit) return hit; const y = x * x; m.set(x, y); return y }",
    ],
    ["const m = new Map()", "(x) => m.get(x) ?? m.set(x, x * x).get(x)"],
    [
      "const m = new Map()",
      "(x) => { if (m.size > 9) m.clear(); if (!m.has(x)) m.set(x, x * x); return m.get(x) }",
    ],
    ["const m = {}", "(x) => (m[x] ??= x * x)"],
    ["const m = {}", "(x) => m[x] || (m[x] = x * x)"],
    ["const m = {}", "(x) => { if (x in m) return m[x]; return (m[x] = x * x) }"],
    ["let m", "(x) => { m ??= new Map(); if (!m.has(x)) m.set(x, x * x); return m.get(x) }"],
    [
      "const m = new WeakMap()",
      "(x) => { const k = [x]; if (!m.has(k)) m.set(k, k[0] ** 2); return m.get(k) }",
    ],
    ["const o = new (class { m = {}; of(x) { return (this.m[x] ??= x * x) } })()", "(x) => o.of(x)"],
    ["const o = new (class { get two() { return (this._two ??= Number('2')) } })()", "(x) => o.two * x"],
    ["class S { static #it; static it() { return (S.#it ??= new S()) } two = 2 }", "(x) => S.it().two * x"],
    ["const re = /a/g", "(x) => { re.lastIndex = 0; return re.test('a') && x * 2 }"],
    ["const money = { add: (a, b) => a + b, set: (a) => a }", "(x) => money.set(money.add(x, x))"],
    ["const list = [4, 9]", "(x) => [...list].sort()[0]"],
    ["const list = [4]", "(x) => { const list = []; list.push(4); return list[0] }"],
  ])("%s; %s", async (declarations, source) => {
    expect(await run(make(declarations, source), 2)).toBe(4);
  });

  it("keeps the lazy variables of two calls of a factory apart", async () => {
    const lazily = (text: string) => {
      let parsed: number | undefined;
      const parse = () => void (parsed ??= Number(text));
      return () => (parse(), parsed);
    };
    const [one, two] = [lazily("1"), lazily("2")];
    expect(await run(() => [one(), two()])).toEqual([1, 2]);
  });

  it("allows writes to accumulators and perWorker values, but not to a broadcast", () => {
    const handle = (kind: string) => ({
      value: [1],
      add: (x: number) => x,
      [TRAVEL]: () => ({ kind, id: 1 }),
    });
    const [total, scratch, shared] = ["accumulator", "perWorker", "broadcast"].map(handle);
    expect(capture((x: number) => total.add(x) + scratch.value.push(x) + scratch.value[0]++)).not.toThrow();
    expect(capture((x: number) => shared.value.push(x))).toThrow("`push` on `shared.value`");
  });
});
