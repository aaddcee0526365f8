// Checks on what users pass, for the mistakes that types do not catch or that plain JavaScript allows.
import { captureSite } from "../closure";
import type { LazySite } from "../closure/contract";
import { blame, StagelightError } from "../errors";
import { preview } from "../records/preview";

/** Far beyond any real job, and low enough that a byte count passed by mistake is refused and not attempted. */
const MOST_PARTITIONS = 1_000_000;

/** Does the work of a call from the user's code, whose line is to blame for what the engine refuses. */
export function atCallSite<T>(work: (site: LazySite) => T): T {
  const site = captureSite();
  try {
    return work(site);
  } catch (error) {
    if (error instanceof StagelightError) blame(error, site());
    throw error;
  }
}

export function checkWholeNumber(what: string, value: unknown, least: number, most = Infinity): number {
  if (typeof value !== "number" || !Number.isSafeInteger(value) || value < least) {
    throw new StagelightError(
      `${what} must be a whole number of at least ${least}, but is ${preview(value)}.`,
    );
  }
  if (value > most) throw new StagelightError(`${what} is ${value}; the most is ${most}.`);
  return value;
}

export function checkPartitionCount(what: string, value: unknown): number {
  return checkWholeNumber(`${what}'s partition count`, value, 1, MOST_PARTITIONS);
}

export function checkBoolean(what: string, value: unknown): boolean {
  if (typeof value === "boolean") return value;
  throw new StagelightError(`${what} must be true or false, but is ${preview(value)}.`);
}

export function checkFunction<F>(what: string, value: F): F {
  if (typeof value === "function") return value;
  throw new StagelightError(`${what} takes a function, but got ${preview(value)}.`);
}

export function checkKeyFunction<F>(what: string, key: F): F {
  if (key === undefined || (checkFunction(what, key) as () => unknown).length < 2) return key;
  throw new StagelightError(
    `${what} takes a function from a record to its sort key, not a comparator of two records. ` +
      `Write (r) => r.age in place of (a, b) => a.age - b.age, and (r) => desc(r.age) for the reverse.`,
  );
}

export function checkArgv(argv: unknown): string[] {
  if (Array.isArray(argv) && argv[0] && argv.every((part) => typeof part === "string")) return argv;
  throw new StagelightError(
    `pipe takes a program and its arguments, as in ["sort", "-u"], but got ${preview(argv)}.`,
  );
}
