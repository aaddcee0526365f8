// This file works out which objects each callback of a lineage may meet copies of. An object gets into records from
// `parallelize` or from a callback, and is copied by a shuffle, a join, the cache or an action.
import {
  ANY_CAPTURED,
  ANY_RECORD,
  ANY_SHAPE,
  censusOfResults,
  combined,
  isEmpty,
  isExact,
  mayHold,
  NO_OBJECTS,
  OTHER_SNAPSHOTS,
  UNEQUAL,
  unequalTo,
  type Census,
  type Copies,
} from "../../closure/census";
import type { Snapshot } from "../../closure/contract";
import { operatorNamed } from "../../plan/operators";
import type { Callback } from "../../plan/traits";
import { argumentUse } from "../../usage/argument-use";
import { mayRepeatObjects } from "../../usage/repeats";
import type { Driver } from "../driver";
import { lineageOf, type RddNode } from "./node";

/** What the records of an RDD may hold. */
export interface Holdings {
  /** The objects that `parallelize` was given. */
  readonly given: Census;
  /** The objects that callbacks have captured. */
  readonly captured: Census;
  readonly copies: Copies;
  /** Set if a callback may have changed the records: what they held copies of by then. */
  readonly changed?: Copies;
  /** Whether a record may hold one object twice. A copy of the record does so too. */
  readonly repeatsInRecord?: boolean;
  /** Whether two records may hold one object, of which their copies would have one each. */
  readonly repeatsAcrossRecords?: boolean;
  readonly sources: ReadonlySet<RecordSource>;
}

/** Stands for the RDD in which some records began. */
interface RecordSource {
  /** What actions have given the driver from it. */
  returned: Census;
}

const NOTHING: Holdings = { given: NO_OBJECTS, captured: NO_OBJECTS, copies: new Set(), sources: new Set() };

/** For the RDDs whose records are all copies. What is cached above them later makes no difference to these. */
const settled = new WeakMap<RddNode, Holdings>();

export function noteGiven(source: RddNode, given: Census): void {
  settled.set(source, { ...ofNewSource(), given, copies: given.repeated });
}

/** For a source whose records are the results of another job. */
export function noteResults(source: RddNode, holdings: Holdings): void {
  settled.set(source, holdings);
}

/** From now on, a callback may capture these copies of the RDD's records. */
export function noteReturned(rdd: RddNode, values: readonly unknown[]): void {
  const results = censusOfResults(values);
  if (isEmpty(results)) return;
  for (const source of new LineageHoldings().of(rdd).sources)
    source.returned = combined(source.returned, results);
}

/** The holdings of an RDD, and of its ancestors in the same stage. */
export class LineageHoldings {
  readonly #known = new Map<RddNode, Holdings>();

  /** They include what its own callback may meet. */
  of(rdd: RddNode): Holdings {
    const isOpen = (node: RddNode): boolean => !settled.has(node) && !this.#known.has(node);
    for (const node of isOpen(rdd) ? lineageOf(rdd, isOpen) : []) {
      const operator = operatorNamed(node.op);
      // A reducer's arguments are copies of their own, whatever it does to them.
      const callback = operator?.parameters.includes("merge") ? undefined : operator?.callback;
      const output = afterCallback(node, callback ?? undefined, this.#entering(node));
      if (operator?.copies === false && !node.checkpoint) this.#known.set(node, output);
      else settled.set(node, copied(output));
    }
    return settled.get(rdd) ?? this.#known.get(rdd)!;
  }

  /** What the function of an action may meet. All but `foreach` copy the records that they keep. */
  inAction(rdd: RddNode, action: string, snapshot: Snapshot | undefined): Holdings {
    const input = this.#leaving(rdd);
    if (action.startsWith("foreach"))
      return withCaptures(rdd.driver, withChanges(input, snapshot, 1), snapshot);
    // A zero value is copied, with the numbers of its markers.
    const zeros = action === "aggregate" && snapshot?.mayCompare ? [OTHER_SNAPSHOTS] : [];
    return withCopies(withCaptures(rdd.driver, copied(input), snapshot), zeros);
  }

  /** Where two inputs have a source in common, as in a self-join, a record may meet a copy of itself. */
  #entering(node: RddNode): Holdings {
    const inputs = node.parents.map((parent) => this.#leaving(parent));
    if (inputs.length === 0) return ofNewSource();
    const all = inputs.reduce(merged);
    if (all.sources.size === inputs.reduce((sum, { sources }) => sum + sources.size, 0)) return all;
    // A task of a plain union reads only one of the inputs.
    if (node.plan.flows.some((flow) => flow !== "union")) return withCopies(all, [ANY_RECORD]);
    return {
      ...all,
      copies: new Set(inputs.flatMap(({ copies }) => [...copies])),
      repeatsAcrossRecords: true,
    };
  }

  /** As the next operator gets them. */
  #leaving(rdd: RddNode): Holdings {
    return rdd.storage ? copied(this.of(rdd)) : this.of(rdd);
  }
}

export function copied(holdings: Holdings): Holdings {
  const { shapes, isComplete, growsOnWorker } = holdings.captured;
  return withCopies(holdings, [
    ...shapes.values(),
    ...(isComplete && !growsOnWorker ? [] : [ANY_CAPTURED, ANY_RECORD]),
    ...(holdings.repeatsAcrossRecords ? [ANY_RECORD] : []),
  ]);
}

function ofNewSource(): Holdings {
  return { ...NOTHING, sources: new Set([{ returned: NO_OBJECTS }]) };
}

function afterCallback(
  { driver, snapshot }: RddNode,
  callback: Callback | undefined,
  input: Holdings,
): Holdings {
  if (!callback) return withCaptures(driver, input, snapshot);
  const own = withCaptures(driver, withChanges(input, snapshot, callback.arity), snapshot);
  // What a predicate has captured or made does not get into the records.
  if (callback.returns === "verdict") return { ...own, captured: input.captured };
  if (own.repeatsAcrossRecords) return own;
  const [fn] = snapshot!.functions;
  const repeatsInRecord = own.repeatsInRecord === true || !fn || mayRepeatObjects(fn);
  const splits = callback.returns === "records" || callback.returns === "values";
  return { ...own, repeatsInRecord, repeatsAcrossRecords: splits && repeatsInRecord };
}

function withChanges(input: Holdings, snapshot: Snapshot | undefined, arity: number): Holdings {
  if (input.changed === input.copies) return input;
  const fn = snapshot?.functions[0];
  if (fn && ![0, 1].slice(0, arity).some((index) => argumentUse(fn, index).changes)) return input;
  // The copies of one object may have got another shape.
  const reshaped = withCopies(input, input.given.repeated.size > 0 ? [ANY_RECORD] : []);
  return { ...reshaped, changed: reshaped.copies };
}

function withCaptures(driver: Driver, input: Holdings, snapshot: Snapshot | undefined): Holdings {
  const snapshots = new Set(snapshot ? [snapshot] : []);
  for (const each of snapshots)
    for (const broadcast of driver.shared.broadcastsIn(each)) snapshots.add(broadcast.snapshot);
  const captured = [...snapshots].map(({ objects }) => objects).reduce(combined, NO_OBJECTS);
  // Looking for literals takes time, so a callback that compares does it for the earlier ones too.
  const compares = [...snapshots].some(({ mayCompare }) => mayCompare);
  const met = compares ? combined(input.captured, captured) : captured;
  if (isEmpty(met)) return input;

  const { given, changed, sources } = input;
  const results = [...sources].map(({ returned }) => returned);
  // The driver may have changed one of its own objects since it was copied, so these need no callback to differ.
  const unequal = [given, ...results].flatMap((originals) =>
    unequalAmong(met, originals, !!changed, compares),
  );
  if (changed) {
    const shapes = new Map([...input.captured.shapes].filter(([, shape]) => changed.has(shape)));
    const isComplete = input.captured.isComplete || !changed.has(ANY_CAPTURED);
    unequal.push(...unequalAmong(captured, { ...NO_OBJECTS, shapes, isComplete }, true, compares));
  }
  const copies = new Set([
    ...results.flatMap((returned) => sharedBy(returned, met, compares)),
    ...(unequal.length > 0 ? [UNEQUAL, ...unequal] : []),
  ]);
  return merged(input, { ...NOTHING, captured, copies });
}

/** The entries for the captured objects that may be among `originals`. */
function unequalAmong(
  captured: Census,
  originals: Census,
  isChanged: boolean,
  readsSource: boolean,
): string[] {
  if (isEmpty(originals)) return [];
  // A literal that may lie past the list is suspected if it looks like the records.
  const shapes = new Set(isChanged && !isExact(originals) ? originals.shapes.values() : []);
  const shared = [...captured.shapes].filter(
    ([token, shape]) => shapes.has(shape) || mayHold(originals, token, readsSource),
  );
  return [
    ...shared.flatMap(([{ marker }, shape]) => [unequalTo(shape, marker), unequalTo(shape, undefined)]),
    ...(captured.isComplete ? [] : [unequalTo(ANY_SHAPE, undefined)]),
  ];
}

function withCopies(holdings: Holdings, more: readonly string[]): Holdings {
  const isKnown = more.every((shape) => holdings.copies.has(shape));
  return isKnown ? holdings : { ...holdings, copies: new Set([...holdings.copies, ...more]) };
}

function merged(a: Holdings, b: Holdings): Holdings {
  const shareMemo = a.captured.growsOnWorker === true && b.captured.growsOnWorker === true;
  const both: Holdings = {
    given: combined(a.given, b.given),
    captured: combined(a.captured, b.captured),
    copies: a.copies,
    changed: a.changed && b.changed ? new Set([...a.changed, ...b.changed]) : (a.changed ?? b.changed),
    repeatsInRecord: a.repeatsInRecord === true || b.repeatsInRecord === true,
    repeatsAcrossRecords: a.repeatsAcrossRecords === true || b.repeatsAcrossRecords === true,
    sources: b.sources.size > 0 ? new Set([...a.sources, ...b.sources]) : a.sources,
  };
  return withCopies(both, [
    ...b.copies,
    // Any two records may be one if that cannot be told object by object.
    ...sharedBy(a.given, b.given).map((shape) => (shape === ANY_CAPTURED ? ANY_RECORD : shape)),
    ...sharedBy(a.given, b.captured),
    ...sharedBy(b.given, a.captured),
    ...(shareMemo || sharedBy(a.captured, b.captured).length > 0 ? [OTHER_SNAPSHOTS] : []),
  ]);
}

/** The shapes of the objects that may be in both. */
function sharedBy(a: Census, b: Census, readsSource = false): string[] {
  const listsNothing = ({ shapes }: Census): boolean => shapes.size === 0;
  if (listsNothing(a) || listsNothing(b)) return [];
  const shared = [...b.shapes]
    .filter(([token]) => (isExact(a) ? mayHold(a, token, readsSource) : a.shapes.has(token)))
    .map(([, shape]) => shape);
  return isExact(a) && b.isComplete ? shared : [...shared, ANY_CAPTURED];
}
