// This file words the errors for lost writes and for comparisons by identity. The editor shows the same ones.
import type { Write } from "./writes";

const KEEP_STATE =
  "State belongs in an accumulator, in `perWorker(() => …)`, or in a local variable of `mapPartitions`.";

const MEMO_ADVICE =
  "A memo computes its value from its key alone. To give each key one value, use `reduceByKey`, or `distinct` and `zipWithIndex`.";

export function lostWriteMessage(deed: string, advice?: string): string {
  const sentences = [
    `${deed}, but each worker has its own copy, so the change would be lost.`,
    advice,
    KEEP_STATE,
  ];
  return sentences.filter(Boolean).join(" ");
}

/** For a write that the source shows. `subject` is the function, and `target` what it changes. */
export function visibleWriteMessage(subject: string, target: string, { method, flaw }: Write): string {
  const deed = method ? `calls \`${method}\` on ${target}` : `assigns to ${target}`;
  const advice = flaw ? `It is no memo, because it ${flaw}. ${MEMO_ADVICE}` : adviceFor(method);
  return lostWriteMessage(`${subject} ${deed}`, advice);
}

export function flawedMemoMessage(name: string, flaw: string, advice = ""): string {
  return lostWriteMessage(
    `A task fills ${name}`,
    `It is no memo, because it ${flaw}. ${MEMO_ADVICE} ${advice}`.trim(),
  );
}

export function largeMemoMessage(name: string, limit: number): string {
  const flaw = `may use more than its key, which can be checked for only ${limit.toLocaleString("en")} entries`;
  return flawedMemoMessage(`\`${name}\``, flaw);
}

export function statefulPatternMessage(pattern: string, flag: string): string {
  return (
    `${pattern} has the \`${flag}\` flag, so a match starts at the \`lastIndex\` that the previous record left, ` +
    "and each worker has its own copy of that. Leave the flag out, use `matchAll`, or set `lastIndex = 0` first."
  );
}

/** `captured` names the captured object or collection, where that is known. */
export function identityMessage(captured = "a captured object"): string {
  return (
    `A record is compared with ${captured} by identity, but a worker has a separate copy of each, so they never match. ` +
    "Compare a field such as an id (`a.id === b.id`, or a `Set` of ids), or use a string for a constant."
  );
}

export const COPIED_RECORDS_IDENTITY =
  "Two equal objects are compared by identity, but they may be copies of one, which never match: each record from " +
  "`parallelize`, a shuffle, a join or the cache has its own. Compare a field such as an id (`a.id !== b.id`), or " +
  "number the records with `zipWithIndex`.";

export function bigintLookupMessage(key: bigint): string {
  return `\`${key}n\` is looked up in a captured \`Map\` whose key is the number ${key}, so it would not be found. Look it up as \`Number(key)\`.`;
}

function adviceFor(method: string | undefined): string {
  if (method === "add") return "To drop duplicates, use `distinct`.";
  if (method === "push") return "To gather records, return them and use `collect`.";
  if (method === "sort" || method === "reverse") return "Change a copy, or do it before the transformation.";
  return "To count or number records, use `reduce`, `countByValue` or `zipWithIndex`.";
}
