// This file notices when a task draws from a seeded generator or a counter, which would give the same sequence on
// every worker. A cache gains entries as it is used, a parser keeps text, and a logger the time.
// A generator changes only its numbers. Any change counts in a value that the task's code edits.
import { types } from "node:util";
import { PermanentError } from "../../../support/errors";
import { urlOf } from "../../inspector";
import type { Watched } from "../../monitor/monitor";
import { contentOf, countersOf, isRecentTime, keysOf, scopesOf, type ObjectState } from "../../state";
import { lostWriteMessage } from "../../syntax/write-messages";
import { isObject, ownValue, remember } from "../../values";
import type { Comparison } from "./differences";

type Change = [before: unknown, after: unknown];

/** The objects of each comparison as they were when it was first watched, since later tasks find a cache filled. */
const watches = new WeakMap<Comparison, (() => Change[])[]>();

/** Compares with what the worker had, since the driver may have drawn from its own generator. */
export function watchForAdvance(
  name: string,
  comparisons: readonly Comparison[],
  isEdited?: () => boolean,
): Watched {
  const parts = comparisons.map((each) => remember(watches, each, () => [...each.pairs].map(watchPart)));
  const hasAdvanced = (part: (() => Change[])[]): boolean => {
    const changes = part.flatMap((changesSoFar) => changesSoFar());
    if (changes.length > 0 && isEdited?.())
      throw new PermanentError(lostWriteMessage(`A task changed \`${name}\``));
    return changes.some((change) => change.every(isCount)) && !changes.flat().some(isContent);
  };
  const read = (): void => {
    if (!parts.some(hasAdvanced)) return;
    throw new PermanentError(
      `A task changed \`${name}\`, which counts or draws random numbers. Each worker has its own copy, and would repeat ` +
        "the same ones. Create or seed it inside `mapPartitionsWithIndex`, with the index in its seed.",
    );
  };
  return { name, read };
}

function watchPart([state, object]: [ObjectState, object]): () => Change[] {
  // Only the inspector shows hidden variables, and it is slow, so we pass over those that held no number.
  const counts = typeof object === "function" && countersOf(object).some((name) => state.hidden.has(name));
  const holdsNumber = counts || [...state.hidden.values()].some(isCount);
  const hidden = holdsNumber && !isNodesFunction(object) ? [...state.hidden.keys()] : [];
  const keys = [...keysOf(object).values()];
  const read = (): unknown[] => {
    const scopes = hidden.length > 0 ? scopesOf(object) : [];
    return [
      // Other bytes count as another number, and another size as other content.
      ArrayBuffer.isView(object) ? BigInt(`0x${contentOf(object)}`) : `${sizeOf(object)} members`,
      types.isDate(object) && BigInt(object.getTime() || 0),
      ...keys.map((key) => ownValue(object, key)),
      ...hidden.map((name) => ownValue(scopes.find((scope) => Object.hasOwn(scope, name)) ?? {}, name)),
    ];
  };
  const before = read();
  return () => read().flatMap((now, at): Change[] => (Object.is(now, before[at]) ? [] : [[before[at], now]]));
}

/** Its numbers are not the package's: every `Buffer.from` on the thread moves the offset that `allocUnsafe` holds. */
function isNodesFunction(object: object): boolean {
  return typeof object === "function" && urlOf(object).startsWith("node:");
}

function sizeOf(object: object): number {
  return types.isMap(object) || types.isSet(object) ? object.size : keysOf(object).size;
}

function isCount(value: unknown): boolean {
  return typeof value === "bigint" || typeof value === "number";
}

function isContent(value: unknown): boolean {
  return isObject(value) || typeof value === "string" || isRecentTime(value);
}
