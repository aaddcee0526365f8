import { siteKey, type LineageGraph, type LineageNode, type Site } from "../../../engine/plan/graph";

type Placed = Pick<LineageNode, "site" | "nameSite">;

/**
 * A test for the call that a place in the source is in or after, on its line. A line without a call
 * stands for the RDD that it names. Nothing if the line has neither.
 */
export function isAt({ nodes, jobs }: LineageGraph, place: Site): ((placed: Placed) => boolean) | undefined {
  const all: Placed[] = [...nodes, ...jobs];
  for (const field of ["site", "nameSite"] as const) {
    const sites = all
      .flatMap(({ [field]: site }) => (site?.file === place.file && site.line === place.line ? site : []))
      .sort((a, b) => a.column - b.column);
    const found = sites.findLast(({ column }) => column <= place.column) ?? sites[0];
    if (found) return ({ [field]: site }) => site !== undefined && siteKey(site) === siteKey(found);
  }
  return undefined;
}
