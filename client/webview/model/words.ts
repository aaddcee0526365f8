// How RDDs and stages are named, the same in the panel and its exports.
import type { LineageNode, Site } from "../../../engine/plan/graph";
import { countOf, formatCount } from "../../run/format";
import type { Card, Group } from "./diagram";
import type { Step } from "./steps";

export function titleOf(node: LineageNode): string {
  return node.name ?? node.op;
}

/** `4 partitions`, `n partitions`, or nothing if the count takes a phrase to describe. */
export function describePartitions({ partitions, partitionsText }: LineageNode): string | undefined {
  if (partitions !== null) return countOf(partitions, "partition");
  return partitionsText && !partitionsText.includes("partition count")
    ? `${partitionsText} partitions`
    : undefined;
}

/** `4 partitions · hash`, or for a repeated card where its RDD comes from. */
export function describeLayout({ step, original }: Card): string {
  const { summary } = step;
  if (original) {
    const where = describeStages(original.group).toLowerCase();
    return summary.storage ? `cached in ${where}` : `again, as in ${where}`;
  }
  const partitioner = summary.partitioner === "none" ? undefined : summary.partitioner;
  return [describePartitions(summary) ?? describeUnknownCount(step), partitioner].filter(Boolean).join(" · ");
}

function describeUnknownCount({ nodes, inputs }: Step): string {
  if (nodes.every(describePartitions)) return "partitions vary";
  return inputs[0]?.flow === "one-to-one" ? "same partitions" : "partitions not yet known";
}

/** What follows the title: the operator behind a name, or that no call of the user's made the RDD. */
export function asideOf({ name, op, kind }: LineageNode): string | undefined {
  if (name) return op;
  return kind === "internal" ? "internal" : undefined;
}

/** The word in a card's corner. */
export function tagOf({ label, summary: { kind, inputs } }: Step): string {
  if (kind === "unknown") return inputs.length > 0 ? "branches" : "untraced";
  return label ?? (kind === "source" ? "source" : "");
}

export function badgesOf({ summary, repeats }: Step): string[] {
  return [
    ...(summary.storage ? ["cached"] : []),
    ...(summary.checkpointed ? ["checkpoint"] : []),
    ...(repeats === 1 ? [] : [describeRepeats(repeats)]),
  ];
}

export function describeRepeats(repeats: number | null): string {
  return `×${repeats === null ? "n" : formatCount(repeats)}`;
}

/** `Stage 2`, `Stages 2–11`, or `Stages 2, 4…20`. */
export function describeStages({ numbers, cards }: Group): string {
  const [first, second, last] = [numbers[0], numbers[1], numbers.at(-1)!];
  if (first === undefined) return "Earlier stage";
  if (second === undefined) return `Stage ${first}`;
  if (cards.some((card) => card.step.repeats === null)) return `Stages ${first}, ${second}…`;
  if (last - first === numbers.length - 1) return `Stages ${first}–${last}`;
  return numbers.length === 2 ? `Stages ${first}, ${second}` : `Stages ${first}, ${second}…${last}`;
}

/** `textFile → flatMap → map`; a long chain keeps its ends. */
export function describeChain(ops: readonly string[]): string {
  return (ops.length > 3 ? [ops[0], "…", ops.at(-1)] : ops).join(" → ");
}

export function baseName(file: string): string {
  return file.split(/[\\/]/).at(-1)!;
}

/** `line 12`, with the file's name if it is not `home`. */
export function describeSite({ file, line }: Site, home: string): string {
  return file === home ? `line ${line}` : `${baseName(file)}:${line}`;
}

/** Users' text on one line, without the characters that XML cannot hold. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, " ");
}
