// This file writes the source of a fused loop. Each kind of row operator and of sink has a template, and they nest.
import { KEY_BATCH } from "../records/key-words";
import type { RowOperator, Sink } from "./fuse";

/**
 * A loop with a sink returns after this many records, and is called again to go on. V8 compiles a function a second
 * time if one call of it runs for long, and a short job spends a quarter of its time in the compiler.
 */
const RECORDS_PER_CALL = 64;

/** How a loop gets each `record0` of a chunk. Counting through one is faster than its iterator. */
const CHUNK_LOOPS = {
  arrays: (pause: string) =>
    `for (let at = from; at < chunk.length; at++) { ${pause} const record0 = chunk[at];`,
  lazy: (pause: string) =>
    `for (let { table, start, length, recordAt } = chunk, at = from; at < length; at++) {
      ${pause} const record0 = recordAt(table, start + at);`,
  iterables: () => "for (const record0 of chunk) {",
};

export type ChunkKind = keyof typeof CHUNK_LOOPS;

/**
 * A function body that returns the loop, a generator if there is no sink. Besides its own parameters, the
 * loop uses `copyFlat`, `mixedArray`, `notInlined` and the errors `notAPair`, `notIterable` and `unawaited`.
 */
export function loopSource(
  chunks: ChunkKind,
  rows: readonly RowOperator[],
  sink: Sink | undefined,
  takesSamples: boolean,
): string {
  const end = rows.length;
  const ending: SinkCode = sink ? SINKS[sink.kind](names(sink, end)) : { each: `yield record${end};` };
  const body = rows.reduceRight((rest, row, index) => {
    const sampling = row.kind === "count" && takesSamples ? `place${index}.sample(record${index});` : "";
    return sampling + ROWS[row.kind](names(row, index), rest);
  }, ending.each);
  const pause = `if (at === from + ${RECORDS_PER_CALL}) { progress.from = at; ${ending.pause ?? ""} return "paused"; }`;
  const loop = `${CHUNK_LOOPS[chunks](sink ? pause : "")} ${body} }`;
  const last = rows.findLast(({ kind }) => kind !== "count");
  const valuesAreLiterals =
    last?.kind === "map" && GIVES_LITERAL_VALUE.test(Function.prototype.toString.call(last.f));
  return `const valuesAreLiterals = ${valuesAreLiterals}; ${ending.helpers ?? ""}
  return function${sink ? "" : "*"} fusedLoop(chunk, task, rows, sink, progress) {
    ${rows.map((_, index) => `const { f: f${index}, place: place${index}, copier: copier${index} } = rows[${index}];`).join("\n")}
    ${sink ? `const { f: f${end}, place: place${end}, state } = sink, { from } = progress;` : "const from = 0;"}
    ${ending.before ?? ""} ${loop} ${ending.after ?? ""}
  }`;
}

/** The variables of one step in the generated loop. */
interface Names {
  readonly f: string;
  /** The expression that calls `f`. */
  readonly call: (args: string) => string;
  readonly place: string;
  readonly copier: string;
  readonly record: string;
  readonly result: string;
  /** The next step's record. */
  readonly next: string;
}

/**
 * When V8 inlines a loop into a `try`, it may move what was computed before the loop into it, to be done
 * again in every round. Such a function is called through `call`, which V8 does not inline.
 */
const HAS_LOOP = /\b(for|while)\b/;

/** Such as `(row) => [row.shop, { count: 1 }]`, whose value has only enumerable fields. */
const GIVES_LITERAL_VALUE = /^[^=]*=>\s*\[[^]*,\s*\{[^{}]*\}[\s,]*\]$/;

function names(operator: RowOperator | Sink, step: number): Names {
  const staysApart = "f" in operator && HAS_LOOP.test(Function.prototype.toString.call(operator.f));
  return {
    f: `f${step}`,
    call: (args) => (staysApart ? `f${step}.call(undefined, ${args})` : `f${step}(${args})`),
    place: `place${step}`,
    copier: `copier${step}`,
    record: `record${step}`,
    result: `result${step}`,
    next: `record${step + 1}`,
  };
}

const guarded = ({ place, record }: Names, statements: string): string =>
  `try { ${statements} } catch (error) { throw task.blame(error, ${place}, ${record}); }`;

const checkPair = ({ record }: Names): string =>
  `if (!Array.isArray(${record}) || ${record}.length !== 2) throw notAPair(${record});`;

/** Declares `result` as the function's answer for the record, or for its value. */
function answer(step: Names, of: "record" | "value"): string {
  const { call, record, result } = step;
  const invocation =
    of === "value"
      ? `${checkPair(step)} ${result} = ${call(`${record}[1]`)};`
      : `${result} = ${call(record)};`;
  return `let ${result}; ${guarded(step, `${invocation} if (${result} instanceof Promise) throw unawaited(${result});`)}`;
}

/** The guard takes in the whole loop, since a generator throws while it is iterated. */
const eachResult = (step: Names, body: string): string =>
  guarded(
    step,
    `if (!Array.isArray(${step.result})) {
      if (typeof ${step.result}?.[Symbol.iterator] !== "function") throw notIterable(${step.result});
      task.recordsAreLent = true;
    }
    for (const item of ${step.result}) { ${body} }`,
  );

const ROWS: Record<RowOperator["kind"], (step: Names, rest: string) => string> = {
  count: ({ place, record, next }, rest) => `${place}.records++; const ${next} = ${record}; ${rest}`,
  map: (step, rest) => `${answer(step, "record")} const ${step.next} = ${step.result}; ${rest}`,
  filter: (step, rest) =>
    `${answer(step, "record")} if (${step.result}) { const ${step.next} = ${step.record}; ${rest} }`,
  keyBy: (step, rest) =>
    `${answer(step, "record")} const ${step.next} = [${step.result}, ${step.record}]; ${rest}`,
  mapValues: (step, rest) =>
    `${answer(step, "value")} const ${step.next} = [${step.record}[0], ${step.result}]; ${rest}`,
  flatMap: (step, rest) => answer(step, "record") + eachResult(step, `const ${step.next} = item; ${rest}`),
  flatMapValues: (step, rest) =>
    answer(step, "value") +
    eachResult(step, `const ${step.next} = [${step.copier}.copy(${step.record}[0]), item]; ${rest}`),
};

interface SinkCode {
  /** Functions beside the loop. */
  readonly helpers?: string;
  readonly before?: string;
  readonly each: string;
  /** Saves in `progress` what `before` needs to go on. */
  readonly pause?: string;
  readonly after?: string;
}

/** These copy a tuple or a plain object of primitives, and give nothing for any other. Each loop has its own, for V8 to specialise. */
const FLAT_COPIES = `
  function copyFlatKey(key) {
    if (key?.constructor === Array) {
      // The match of a regular expression has named fields too, and looking for any others would take too long.
      if (key.index !== undefined) return undefined;
      const copy = new Array(key.length);
      for (let at = 0; at < key.length; at++) if (typeof (copy[at] = key[at]) === "object") return undefined;
      return copy;
    }
    ${copyFlatObject("key")}
  }
  function copyFlatValue(value) {
    if (Array.isArray(value)) return copyFlat(value);
    // A reducer can read fields that are not enumerable while there are few keys, so it must with many too.
    ${copyFlatObject("value", "valuesAreLiterals || fields === Object.getOwnPropertyNames(value).length")}
  }`;

function copyFlatObject(object: string, isWhole = "true"): string {
  return `if (${object}?.constructor !== Object || Object.getPrototypeOf(${object}) !== Object.prototype) return undefined;
    let fields = 0;
    for (const name in ${object}) { if (typeof ${object}[name] === "object") return undefined; fields++; }
    return (${isWhole}) ? { ...${object} } : undefined;`;
}

/** The partial results of more keys than this no longer stay in the processor's cache. */
const CACHED_RESULTS = 8192;

/** The code that takes `count` pairs from `keys` and `values`, and the code that takes only `key` and `value`. */
interface PairTaker {
  readonly many: string;
  readonly one: string;
  /** The condition under which a batch saves more than a copy of each value costs. */
  readonly copiesValues?: string;
  readonly helpers?: string;
}

/**
 * Gathers pairs into batches. Upstream code could change an object while it waits there. So unless the records are
 * the sink's own, a flat key or value is copied, and a pair with any other object is taken at once.
 */
const inBatches = (step: Names, { many, one, copiesValues = "false", helpers = "" }: PairTaker): SinkCode => {
  const blamed = (take: string): string =>
    `try { ${take} } catch (error) { throw task.blame(error, ${step.place}); }`;
  const flush = `${blamed(many)} count = 0;`;
  return {
    helpers: FLAT_COPIES + helpers,
    before: `const batch = (progress.batch ??= { keys: mixedArray(${KEY_BATCH}), values: new Array(${KEY_BATCH}), count: 0 });
      const { keys, values } = batch, { ownsRecords } = sink;
      let { count } = batch;`,
    pause: "batch.count = count;",
    each: `${guarded(step, checkPair(step))}
      const key = ${step.record}[0], value = ${step.record}[1];
      const keyMayChange = !ownsRecords && typeof key === "object";
      const valueMayChange = !ownsRecords && typeof value === "object";
      const valueCopy = valueMayChange && ${copiesValues} ? copyFlatValue(value) : undefined;
      const valueCanWait = !valueMayChange || valueCopy !== undefined;
      const keyCopy = keyMayChange && valueCanWait ? copyFlatKey(key) : undefined;
      if (!valueCanWait || (keyMayChange && !keyCopy)) {
        if (count > 0) { ${flush} }
        ${blamed(one)}
      } else {
        keys[count] = keyCopy ?? key;
        values[count++] = valueCopy ?? value;
        if (count === ${KEY_BATCH}) { ${flush} }
      }`,
    after: `if (count > 0) { ${flush} }`,
  };
};

/** A function may change its first argument, so an object from upstream is copied before it can become that. */
function combining(step: Names): PairTaker {
  const context = `task, ${step.f}, ${step.place}, state`;
  return {
    many: `combineBatch(${context}, keys, values, count);`,
    copiesValues: `state.values.length > ${CACHED_RESULTS}`,
    one: `const id = state.keys.idOf(key, true);
      combinePair(${context}, id, key, value);
      if (--state.untilCheck <= 0) state.checkMemory(id, value);`,
    helpers: `
      function combinePair(${context}, id, key, value) {
        const results = state.values;
        try {
          if (id === results.length) {
            results.push(state.create(typeof value === "object" ? state.arguments.first(value) : value));
          } else if (typeof value !== "object") {
            results[id] = ${step.call("results[id], value")};
          } else {
            const combined = ${step.call("results[id], state.arguments.second(value)")};
            results[id] = combined === value ? state.arguments.first(value) : combined;
          }
        } catch (error) {
          throw task.blame(error, ${step.place}, [key, value]);
        }
      }
      // Nothing here waits for a read, so many results come from memory at once.
      const prefetch = notInlined((results, ids, count) => {
        let objects = 0;
        for (let row = 0; row < count; row++) if (ids[row] < results.length && typeof results[ids[row]] === "object") objects++;
        return objects;
      });
      const combineBatch = notInlined((${context}, keys, values, count) => {
        const ids = state.keys.idsOf(keys, count, true);
        if (state.values.length > ${CACHED_RESULTS}) prefetch(state.values, ids, count);
        for (let row = 0; row < count; row++) combinePair(${context}, ids[row], keys[row], values[row]);
        if ((state.untilCheck -= count) <= 0) state.checkMemory(ids[count - 1], values[count - 1]);
      });`,
  };
}

const SINKS: Record<Sink["kind"], (step: Names) => SinkCode> = {
  records: (step) => ({ each: guarded(step, `if (${step.call(step.record)} === true) return "satisfied";`) }),
  pairs: (step) => ({
    each: guarded(step, `${checkPair(step)} ${step.call(`${step.record}[0], ${step.record}[1]`)};`),
  }),
  shuffle: (step) => ({
    each: guarded(
      step,
      `${checkPair(step)}
      const key = ${step.record}[0], value = ${step.record}[1], writer = state.writerOf(key, value);
      writer.finishRow(writer.writeRow(writer.columns, key, value), key, value);`,
    ),
  }),
  // Testing `ownsRecords` here leaves V8 less to inline, in a loop that is compiled anew for each round of a job.
  fold: (step) => ({
    before: "const { ownsRecords } = state.arguments;",
    each: guarded(
      step,
      `const total = ${step.call(`state.value, ownsRecords ? ${step.record} : state.arguments.second(${step.record})`)};
      state.value = !ownsRecords && total === ${step.record} ? state.arguments.first(total) : total;`,
    ),
  }),
  batches: (step) =>
    inBatches(step, {
      many: `${step.f}(keys, values, count);`,
      one: `keys[0] = key; values[0] = value; ${step.f}(keys, values, 1);`,
    }),
  combine: (step) => inBatches(step, combining(step)),
};
