// What outlasts a job: the cache, the accumulators and the count of skipped records.
import type { JSX } from "preact";
import { countOf, formatBytes, formatCount } from "../../run/format";
import type { Overlay } from "../model/overlay";
import { titleOf } from "../model/words";
import { SiteLink } from "./parts";

export function Totals({ overlay: { observation, observed } }: { overlay: Overlay }): JSX.Element {
  const { cache, accumulators, skippedRecords } = observation.run;
  return (
    <>
      {cache.length > 0 && (
        <table class="cache" aria-label="Cache">
          <thead>
            <tr>
              <th>Cache</th>
              <th>Partitions</th>
              <th>Memory</th>
              <th>Disk</th>
            </tr>
          </thead>
          <tbody>
            {cache.map(({ node: id, partitions, memoryBytes, diskBytes }) => {
              const node = observed.nodes.find((each) => each.id === id);
              return (
                <tr key={id}>
                  <th>
                    <code>{node && titleOf(node)}</code> <SiteLink site={node?.site} />
                  </th>
                  <td>
                    {formatCount(partitions)} of {formatCount(node?.partitions ?? partitions)}
                  </td>
                  <td>{formatBytes(memoryBytes)}</td>
                  <td>{formatBytes(diskBytes)}</td>
                </tr>
              );
            })}
          </tbody>
        </table>
      )}
      {accumulators.length > 0 && (
        <table class="accumulators" aria-label="Accumulators">
          <thead>
            <tr>
              <th>Accumulator</th>
              <th>Value</th>
            </tr>
          </thead>
          <tbody>
            {accumulators.map(({ id, site, value }, index) => (
              <tr key={id}>
                <th>
                  #{index + 1} <SiteLink site={observation.locate(site)} />
                </th>
                <td>
                  <code>{value}</code>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {skippedRecords > 0 && <p class="hint">Skipped {countOf(skippedRecords, "malformed record")}.</p>}
    </>
  );
}
