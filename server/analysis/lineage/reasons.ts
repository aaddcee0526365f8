// Says in words why a call is narrow or wide, or on what that depends.
import { dependencyOf, labelOf, type Dependency } from "../../../engine/plan/graph";
import type { Guarded } from "../symbolic/facts";
import type { Outcome, Rdd } from "./rdd";

export function labelOfOutcome({ flows }: Outcome): Dependency {
  return labelOf(flows.map(dependencyOf));
}

export function reasonOf({ role, outcomes, error }: Rdd): string {
  if (error) return `This call cannot run. ${error}`;
  if (role === "either") return "It is one of these, depending on which way the program goes.";
  const [first, ...others] = outcomes as [Guarded<Outcome>, ...Guarded<Outcome>[]];
  const wide = outcomes.find(({ value }) => labelOfOutcome(value) === "wide");
  const narrow = outcomes.find(({ value }) => labelOfOutcome(value) === "narrow");
  if (wide && narrow)
    return `It depends on ${whatDecides(wide, narrow)}. When wide: ${wide.value.reason} When narrow: ${narrow.value.reason}`;

  const shuffles = ({ value }: Guarded<Outcome>): string => value.flows.map(dependencyOf).join();
  const otherSide = others.find((other) => shuffles(other) !== shuffles(first));
  if (otherSide)
    return `There is always a shuffle, but of which side depends on ${whatDecides(first, otherSide)}. In one case: ${first.value.reason}`;
  const different = others.find(({ value }) => value.reason !== first.value.reason);
  return different
    ? `${first.value.reason} The details depend on ${whatDecides(first, different)}, but the label does not.`
    : first.value.reason;
}

function whatDecides(a: Guarded<Outcome>, b: Guarded<Outcome>): string {
  const earliest = [...a.facts.values()].find(
    ({ question, answer }) => (b.facts.get(question.key)?.answer ?? answer) !== answer,
  );
  return earliest?.question.describe() ?? "more cases than the analyser follows";
}
