// How the capture came to a value, and the messages that name it that way.
import type { Refusal } from "../contract";
import { displayName } from "../messages";
import type { Step } from "../syntax/tree";
import type { Gate } from "./reach";

export interface Trail {
  readonly gate: Gate;
  /** The expression for the value, starting at the last variable on the way. */
  readonly path: string;
  /** The variable whose function uses that variable, if it is not the captured function itself. */
  readonly through?: string;
  /** Whether a function's variable lies on the way. */
  readonly captured?: boolean;
  /** A package's object on the way: its insides mean nothing to the user, so it takes the blame. */
  readonly owner?: Owner;
}

export interface Owner {
  readonly trail: Trail;
  readonly refusal: Refusal;
  readonly isInstance: boolean;
  /** Something in it cannot travel, so the rest need not be looked at. */
  isRefused?: boolean;
}

export const BUILD_ON_WORKER =
  "Create it inside the function, or once on each worker with `perWorker(() => …)`.";

/** Thrown for a value that cannot travel. */
export class Obstacle extends Error implements Refusal {
  constructor(
    readonly is: string,
    readonly wayOut = BUILD_ON_WORKER,
  ) {
    super(is);
  }
}

export function leftBehind(): Obstacle {
  return new Obstacle("used only by a method that no code names", "Name that method in the function.");
}

/** Keeps the path through a long linked structure short. */
const LONGEST_PATH = 120;

export function toVariable(trail: Trail, name: string): Trail {
  return {
    ...trail,
    path: displayName(name),
    through: trail.captured ? trail.path : undefined,
    captured: true,
  };
}

export function toMember(trail: Trail, step: string, gate = trail.gate): Trail {
  const path = trail.path.length > LONGEST_PATH ? trail.path.replace(/…?$/, "…") : trail.path + step;
  return { ...trail, gate, path };
}

export function stepText(key: Step | symbol): string {
  if (key === undefined) return "[…]";
  if (typeof key === "symbol" || /^\d+$/.test(key)) return `[${String(key)}]`;
  return /^#?[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

export function explain(trail: Trail, refusal: Refusal): string {
  if (trail.owner) return explain(trail.owner.trail, trail.owner.refusal);
  return `${subjectOf(trail)} is ${refusal.is}, which cannot be sent to a worker. ${refusal.wayOut}`;
}

export function quote(path: string): string {
  return `\`${path.replace(/^\./, "")}\``;
}

function subjectOf({ path, through, captured }: Trail): string {
  if (captured) return through ? `${quote(path)}, used by ${quote(through)},` : quote(path);
  // The engine wraps a call's arguments in an array of its own.
  const inside = path.replace(/^(\[\d+\])+/, "");
  return inside ? `The field ${quote(inside)}` : "The value given here";
}
