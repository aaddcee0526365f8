import type { JSX } from "preact";
import { failuresOf } from "../../run/failures";
import type { JobState } from "../../run/state";
import type { Observation } from "../model/observation";
import { Icon } from "../shell/icons";
import { SiteLink } from "./parts";

/** Everything that went wrong or was slow in the whole run, whichever job is on show. */
export function Findings({ observation }: { observation: Observation }): JSX.Element {
  if (countProblems(observation) === 0) {
    const quiet = observation.outcome === "running" ? "Nothing stands out so far" : "Nothing stood out";
    return <p class="hint">{quiet}: no skew, heavy spilling, lone task or flood of tiny tasks.</p>;
  }
  return (
    <>
      <Failures observation={observation} jobs={[...observation.run.jobs.values()]} />
      {observation.findings().map(({ kind, node, title, message, advice, site }) => (
        <article key={`${kind} ${node}`} class="finding" data-kind={kind}>
          <Icon name="warning" />
          <h2>
            {title} <SiteLink site={observation.locate(site)} />
          </h2>
          <p>{message}</p>
          <p class="muted">{advice}</p>
        </article>
      ))}
    </>
  );
}

/** The failures of some jobs, and that of the program. */
export function Failures({ observation, jobs }: { observation: Observation; jobs: JobState[] }): JSX.Element {
  const articles = failuresOf(observation.run, jobs).map(
    ({ name, message, site, partition, record }, index) => (
      <article key={index} class="failure">
        <Icon name="error" />
        <h2>
          {name} <SiteLink site={observation.locate(site)} />
        </h2>
        <p>{message}</p>
        {record !== undefined && (
          <p class="muted">
            The record{partition !== undefined && `, in partition ${partition}`}: <code>{record}</code>
          </p>
        )}
      </article>
    ),
  );
  return <>{articles}</>;
}

export function countProblems(observation: Observation): number {
  return failuresOf(observation.run).length + observation.findings().length;
}
