// This file tells whether a stage's callbacks treat each record on its own, so that they cannot tell which thread gets it.
import { Packages } from "../reuse/packages";
import { Snapshots } from "../reuse/snapshots";
import type { Bundle } from "../task/delivery";

/** Nothing is kept between runs here, so it does not matter when a package was changed. */
const snapshots = new Snapshots(new Packages(Infinity));

/**
 * The rules are those by which Watch reuses a step, and one more: nothing that was captured is written to. The check
 * for lost writes lets a parser pass that ends a partition as it began it, but a piece may start in the middle.
 */
export function isStateless({ closures, classes }: Pick<Bundle, "closures" | "classes">): boolean {
  const identities = [...closures, ...classes].map((shipped) => snapshots.identify(shipped));
  const captures = classes.length > 0 || identities.some(({ isSelfContained }) => !isSelfContained);
  return identities.every(({ doubt, mayWrite }) => doubt === undefined && !(captures && mayWrite));
}
