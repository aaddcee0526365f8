// Checks on what users pass, for the mistakes that types do not catch or that plain JavaScript allows.
import { StagelightError } from "../errors";
import { preview } from "../records/preview";

export function checkWholeNumber(what: string, value: unknown, least: number): number {
  if (Number.isSafeInteger(value) && (value as number) >= least) return value as number;
  throw new StagelightError(`${what} must be a whole number of at least ${least}, but is ${preview(value)}.`);
}

/** Far beyond any real job, and low enough that a byte count passed by mistake is refused and not attempted. */
const MOST_PARTITIONS = 1_000_000;

export function checkPartitionCount(what: string, value: unknown): number {
  const count = checkWholeNumber(`${what}'s partition count`, value, 1);
  if (count <= MOST_PARTITIONS) return count;
  throw new StagelightError(`${what}'s partition count is ${count}; the most is ${MOST_PARTITIONS}.`);
}

export function checkFunction(what: string, value: unknown): void {
  if (typeof value !== "function")
    throw new StagelightError(`${what} takes a function, but got ${preview(value)}.`);
}

export function checkKeyFunction(what: string, key: unknown): void {
  if (key === undefined) return;
  checkFunction(what, key);
  if ((key as () => unknown).length < 2) return;
  throw new StagelightError(
    `${what} takes a function from a record to its sort key, not a comparator of two records. ` +
      `Write (r) => r.age in place of (a, b) => a.age - b.age, and (r) => desc(r.age) for the reverse.`,
  );
}

export function checkFraction(what: string, fraction: unknown, withReplacement: boolean): void {
  if (typeof fraction === "number" && fraction >= 0 && fraction <= (withReplacement ? Number.MAX_VALUE : 1))
    return;
  const range = withReplacement ? "at least 0" : "from 0 to 1";
  throw new StagelightError(`${what}'s fraction must be a number ${range}, but is ${preview(fraction)}.`);
}

export function checkBoolean(what: string, value: unknown): void {
  if (typeof value !== "boolean")
    throw new StagelightError(`${what} must be true or false, but is ${preview(value)}.`);
}

export function randomSeed(): number {
  return Math.floor(Math.random() * 2 ** 32);
}
