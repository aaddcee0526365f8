// This file makes the function that stands for one `===` in the user's code. Each gets code of its own, so that V8
// learns the types at that place and inlines it. One shared function made tight loops up to ten times slower.
import { isObject, ownValue } from "../values";

export type Comparer = (a: unknown, b: unknown) => boolean;

interface Judge {
  readonly mayMeetCopies: boolean;
  readonly mayMeetUnequal: boolean;
  leftToNote: number;
  areOneOnDriver(a: object, b: object): boolean;
}

/** Most copies have equal contents, so one field that differs settles most comparisons of objects. */
const SOURCE = `
  let field;
  return (a, b) => {
    if (a === b) return true;
    if (typeof a === "function") return typeof b === "function" && judge.areOneOnDriver(a, b);
    if (!judge.mayMeetCopies) return false;
    if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return false;
    if (field === undefined) { field = fieldThatDiffers(a, b); judge.leftToNote = Infinity; }
    const value = a[field];
    const differs = value !== b[field] && value === value && typeof value !== "object" && typeof value !== "function";
    return (!differs || judge.mayMeetUnequal) && judge.areOneOnDriver(a, b);
  };`;

let made = 0;

export function createComparer(judge: Judge): Comparer {
  // The number keeps V8 from sharing what it has learnt among equal sources.
  // eslint-disable-next-line @typescript-eslint/no-implied-eval -- the source is ours
  const create = new Function("judge", "fieldThatDiffers", `${SOURCE} // ${made++}`);
  return (create as (...helpers: unknown[]) => Comparer)(judge, fieldThatDiffers);
}

/** Failing that, it gives a field that no object has. */
function fieldThatDiffers(a: object, b: object): PropertyKey {
  const differs = (name: string): boolean => {
    const value = ownValue(a, name);
    return value !== undefined && !isObject(value) && value !== ownValue(b, name);
  };
  return Object.keys(a).find(differs) ?? Symbol();
}
