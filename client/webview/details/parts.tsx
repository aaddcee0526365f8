// Small pieces that several tabs use.
import type { JSX } from "preact";
import type { Site } from "../../../engine/plan/graph";
import { countOf, formatCount, formatExact } from "../../run/format";
import { largest, type JobState } from "../../run/state";
import type { Observation } from "../model/observation";
import { describeSite } from "../model/words";
import { usePanel } from "../shell/context";

/** More partitions than this share bars, each of which shows the largest of its partitions. */
const MOST_BARS = 96;

export function SiteLink({ site }: { site: Site | undefined }): JSX.Element | null {
  const { session, host } = usePanel();
  if (!site) return null;
  const text = describeSite(site, session.file);
  if (!host.isEditor) return <span class="site">{text}</span>;
  const reveal = (): void => {
    session.selectAt(site);
    host.send({ type: "reveal", site, focus: true });
  };
  return (
    <button class="site link" onClick={reveal}>
      {text}
    </button>
  );
}

export function JobTitle({ job, observation }: { job: JobState; observation: Observation }): JSX.Element {
  return (
    <>
      <code>{job.info.action}</code> <SiteLink site={observation.locate(job.info.site)} />
    </>
  );
}

/** The records of each partition as bars. A partition that was not computed is `undefined`. */
export function SizeBars({ sizes }: { sizes: readonly (number | undefined)[] }): JSX.Element | null {
  const known = sizes.filter((size) => size !== undefined).sort((a, b) => a - b);
  const most = known.at(-1);
  if (most === undefined || sizes.length < 2) return null;
  const each = Math.ceil(sizes.length / MOST_BARS);
  const bars = Array.from({ length: Math.ceil(sizes.length / each) }, (_, bar) => {
    const slice = sizes.slice(bar * each, (bar + 1) * each);
    return bar * each + largest(slice.keys(), (index) => slice[index] ?? -1)!;
  });
  const median = known[Math.floor((known.length - 1) / 2)]!;
  const spread = `smallest ${formatCount(known[0]!)} · median ${formatCount(median)} · largest ${formatCount(most)}`;
  return (
    <figure class="sizes">
      <div class="bars" role="img" aria-label={`Records in each partition: ${spread}`}>
        {bars.map((partition) => {
          const size = sizes[partition];
          const records = size === undefined ? "not computed" : `${formatExact(size)} records`;
          return (
            <span key={partition} title={`Partition ${partition}: ${records}`}>
              <span style={{ height: `${(100 * (size ?? 0)) / (most || 1)}%` }} />
            </span>
          );
        })}
      </div>
      <figcaption>
        Records in {countOf(sizes.length, "partition")}: {spread}
      </figcaption>
    </figure>
  );
}
