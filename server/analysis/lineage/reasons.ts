// Says in words why a call is narrow or wide, or on what that depends.
import { dependencyOf, labelOf, type Dependency } from "../../../engine/plan/graph";
import type { Guarded } from "../symbolic/facts";
import type { Outcome, Rdd } from "./rdd";

type Way = Guarded<Outcome>;

export function labelOfOutcome({ flows }: Outcome): Dependency {
  return labelOf(flows.map(dependencyOf));
}

export function reasonOf(rdd: Rdd): string {
  if (rdd.error) return `This call cannot run. ${rdd.error}`;
  if (rdd.role === "either") return "It is one of these, depending on which way the program goes.";
  const [wide, narrow] = contrast(rdd) ?? [];
  if (wide && narrow) {
    return `It depends on ${whatDecides(wide, narrow)}. When wide: ${wide.value.reason} When narrow: ${narrow.value.reason}`;
  }

  const first = rdd.outcomes[0]!;
  const { reason } = first.value;
  const sides = ({ value }: Way): string => value.flows.map(dependencyOf).join();
  const otherSides = rdd.outcomes.find((other) => sides(other) !== sides(first));
  if (otherSides) {
    return `There is always a shuffle, but which sides move depends on ${whatDecides(first, otherSides)}. In one case: ${reason}`;
  }
  const otherWords = rdd.outcomes.find(({ value }) => value.reason !== reason);
  return otherWords
    ? `${reason} The details depend on ${whatDecides(first, otherWords)}, but the label does not.`
    : reason;
}

/** What an undecided label depends on, in words that can follow "on". */
export function decisiveQuestion(rdd: Rdd): string | undefined {
  const ways = contrast(rdd);
  return ways && whatDecides(...ways);
}

/** A way in which the call is wide, and one in which it is narrow. */
function contrast({ outcomes }: Rdd): [Way, Way] | undefined {
  const [wide, narrow] = ["wide", "narrow"].map((label) =>
    outcomes.find(({ value }) => labelOfOutcome(value) === label),
  );
  return wide && narrow && [wide, narrow];
}

function whatDecides(a: Way, b: Way): string {
  const earliest = [...a.facts.values()].find(
    ({ question, answer }) => (b.facts.get(question.key)?.answer ?? answer) !== answer,
  );
  return earliest?.question.describe() ?? "more cases than the analyser follows";
}
