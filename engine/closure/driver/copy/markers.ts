// This file numbers the small objects that a variable holds. Any of them may be a marker that a later callback looks
// for, as in `row.state === States.OPEN`, and the number tells a worker that two copies stand for one object.
import { types } from "node:util";
import { tokenOf } from "../../census";
import { ownValue } from "../../values";
import { travelOf } from "../built-ins";

/** The most members of a marker, and the most markers that are looked for in one value. */
const MAX_MEMBERS = 32;

let lastId = 0;

export function markersIn(value: unknown): { path: readonly string[]; id: number }[] {
  const paths = new Map<object, readonly string[]>(mayBeMarker(value) ? [[value, []]] : []);
  for (const [marker, path] of paths) {
    for (const key of paths.size < MAX_MEMBERS ? Object.keys(marker) : []) {
      const member = ownValue(marker, key);
      if (mayBeMarker(member) && !paths.has(member)) paths.set(member, [...path, key]);
    }
  }
  return Array.from(paths, ([marker, path]) => ({ path, id: (tokenOf(marker).marker ??= ++lastId) }));
}

function mayBeMarker(value: unknown): value is object {
  if (typeof value !== "object" || value === null || types.isProxy(value) || travelOf(value)) return false;
  if (Array.isArray(value)) return value.length <= MAX_MEMBERS;
  return (
    Object.prototype.toString.call(value) === "[object Object]" && Object.keys(value).length <= MAX_MEMBERS
  );
}
