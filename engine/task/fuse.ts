// Turns a run of row operators, and what consumes them, into one generated loop. Each set of user
// functions gets a loop of its own, so V8 inlines them and never allocates the pairs between them.
import { compile } from "../compile";
import { PermanentError } from "../errors";
import { RecentMap } from "../recent-map";
import { PROMISE_AS_RECORD } from "../records/copy";
import { notAPair } from "../records/pair";
import { preview } from "../records/preview";
import type { CombineTable } from "./operators/combine";
import type { Place } from "./place";
import type { Task, UserFunction } from "./task";

export type RowKind = "map" | "filter" | "flatMap" | "keyBy" | "mapValues" | "flatMapValues";

/** `count` passes each record on, and counts it as the output of its place. */
export type RowOperator =
  | { readonly kind: RowKind; readonly place: Place; readonly f: UserFunction }
  | { readonly kind: "count"; readonly place: Place };

/** Where a loop's records end. */
export type Sink = { readonly place: Place } & (
  | { readonly kind: "records"; readonly f: (record: unknown) => boolean | void } // True stops the loop.
  | { readonly kind: "pairs"; readonly f: (key: unknown, value: unknown) => void }
  | { readonly kind: "fold"; readonly f: UserFunction; readonly state: { value: unknown } }
  | { readonly kind: "combine"; readonly f: UserFunction; readonly state: CombineTable }
);

/** Feeds a chunk to the sink, and returns whether the sink wants no more. */
export type PushLoop = (chunk: Iterable<unknown>) => boolean;

/** Gives a chunk's results one at a time, as they are asked for. */
export type PullLoop = (chunk: Iterable<unknown>) => Iterable<unknown>;

export function fusePush(
  task: Task,
  rows: readonly RowOperator[],
  sink: Sink,
  takesSamples: boolean,
): PushLoop {
  const loopOver = loopsFor(rows, sink, takesSamples);
  return (chunk) => loopOver(chunk)(chunk, task, rows, sink) === true;
}

export function fusePull(task: Task, rows: readonly RowOperator[], takesSamples: boolean): PullLoop {
  const loopOver = loopsFor(rows, undefined, takesSamples);
  return (chunk) => loopOver(chunk)(chunk, task, rows) as Iterable<unknown>;
}

type Loop = (chunk: Iterable<unknown>, task: Task, rows: readonly RowOperator[], sink?: Sink) => unknown;

/** Later tasks, and later rounds of a loop in the job, find their code already optimised. */
const loops = new RecentMap<string, Loop>(1024);

/** Gives the loop for a chunk. An array gets one that counts through it, which is faster than an iterator. */
function loopsFor(
  rows: readonly RowOperator[],
  sink: Sink | undefined,
  takesSamples: boolean,
): (chunk: Iterable<unknown>) => Loop {
  const steps = (sink ? [...rows, sink] : rows).map(({ kind, place }) => `${kind}:${place.closure}`).join(" ");
  const loopOver = (chunks: keyof typeof HEADS): Loop =>
    loops.obtain(`${chunks} ${takesSamples} ${steps}`, () => {
      const source = loopSource(HEADS[chunks], rows, sink, takesSamples);
      return compile(`return ${source}`, { notAPair, notIterable, unawaited });
    });
  let overArrays: Loop | undefined;
  let overIterables: Loop | undefined;
  return (chunk) =>
    Array.isArray(chunk) ? (overArrays ??= loopOver("arrays")) : (overIterables ??= loopOver("iterables"));
}

const HEADS = {
  arrays: "for (let at = 0; at < chunk.length; at++) { const record0 = chunk[at];",
  iterables: "for (const record0 of chunk) {",
};

function loopSource(
  head: string,
  rows: readonly RowOperator[],
  sink: Sink | undefined,
  takesSamples: boolean,
): string {
  const end = rows.length;
  const innermost = sink ? SINKS[sink.kind](names(sink, end)) : `yield record${end};`;
  const body = rows.reduceRight((rest, row, index) => {
    const sampling = row.kind === "count" && takesSamples ? `place${index}.sample(record${index});` : "";
    return sampling + ROWS[row.kind](names(row, index), rest);
  }, innermost);
  return `function${sink ? "" : "*"} (chunk, task, rows, sink) {
    ${rows.map((_, index) => `const { f: f${index}, place: place${index} } = rows[${index}];`).join("\n")}
    ${sink ? `const { f: f${end}, place: place${end}, state } = sink;` : ""}
    ${head} ${body} }
  }`;
}

/** The variables of one step in the generated loop. */
interface Names {
  /** The expression that calls the step's function. */
  readonly f: (args: string) => string;
  readonly place: string;
  readonly record: string;
  readonly result: string;
  /** The next step's record. */
  readonly next: string;
}

/**
 * When V8 inlines a loop into a `try`, it may move what was computed before the loop into it, to be done
 * again in every round. It does not inline through `call`.
 */
const HAS_LOOP = /\b(for|while)\b/;

function names(operator: RowOperator | Sink, step: number): Names {
  const staysApart = "f" in operator && HAS_LOOP.test(Function.prototype.toString.call(operator.f));
  return {
    f: (args) => (staysApart ? `f${step}.call(undefined, ${args})` : `f${step}(${args})`),
    place: `place${step}`,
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
function call(step: Names, of: "record" | "value"): string {
  const { f, record, result } = step;
  const invocation =
    of === "value" ? `${checkPair(step)} ${result} = ${f(`${record}[1]`)};` : `${result} = ${f(record)};`;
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
  map: (step, rest) => `${call(step, "record")} const ${step.next} = ${step.result}; ${rest}`,
  filter: (step, rest) =>
    `${call(step, "record")} if (${step.result}) { const ${step.next} = ${step.record}; ${rest} }`,
  keyBy: (step, rest) =>
    `${call(step, "record")} const ${step.next} = [${step.result}, ${step.record}]; ${rest}`,
  mapValues: (step, rest) =>
    `${call(step, "value")} const ${step.next} = [${step.record}[0], ${step.result}]; ${rest}`,
  flatMap: (step, rest) => call(step, "record") + eachResult(step, `const ${step.next} = item; ${rest}`),
  flatMapValues: (step, rest) =>
    call(step, "value") + eachResult(step, `const ${step.next} = [${step.record}[0], item]; ${rest}`),
};

const SINKS: Record<Sink["kind"], (step: Names) => string> = {
  records: (step) => guarded(step, `if (${step.f(step.record)} === true) return true;`),
  pairs: (step) => guarded(step, `${checkPair(step)} ${step.f(`${step.record}[0], ${step.record}[1]`)};`),
  fold: (step) => guarded(step, `state.value = ${step.f(`state.value, task.keep(${step.record})`)};`),
  // A function may change its first argument, so an object from upstream is copied before it can become that.
  combine: (step) =>
    guarded(
      step,
      `${checkPair(step)}
      const id = state.keys.idOf(${step.record}[0], true), { values } = state;
      let value = ${step.record}[1];
      if (id === values.length) {
        values.push(state.create(typeof value === "object" ? state.own(value) : value));
      } else if (typeof value !== "object") {
        values[id] = ${step.f("values[id], value")};
      } else {
        const combined = ${step.f("values[id], (value = task.keep(value))")};
        values[id] = combined === value ? state.own(value) : combined;
      }
      if (--state.untilCheck === 0) state.checkMemory(id, value);`,
    ),
};

export function notIterable(result: unknown): Error {
  return new PermanentError(
    `The function must return an array or another iterable, but returned ${preview(result)}.`,
  );
}

function unawaited(promise: Promise<unknown>): Error {
  // The task is about to fail for a better reason than this promise's.
  promise.catch(() => undefined);
  return new PermanentError(PROMISE_AS_RECORD);
}
