// The selected RDD: why it is narrow or wide, how its partitions are made, and what a run found in it.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { span } from "../../../engine/plan/flows";
import { labelOfNode, type LineageNode } from "../../../engine/plan/graph";
import { describeRecords, describeShuffled, factsOf } from "../../run/facts";
import { formatExact } from "../../run/format";
import type { Run } from "../../run/run";
import type { Scene } from "../model/session";
import { titleOf } from "../model/words";
import { PartitionView } from "./partition-view";
import { SiteLink, SizeBars } from "./parts";

const STORAGE = {
  MEMORY_ONLY: "in memory",
  MEMORY_AND_DISK: "in memory, then on disk",
  DISK_ONLY: "on disk",
};

export function Selection({ scene }: { scene: Scene }): JSX.Element {
  return <SelectedStep key={scene.selected.step.key} scene={scene} />;
}

function SelectedStep({ scene: { selected, graph, overlay } }: { scene: Scene }): JSX.Element {
  const { step } = selected;
  const [wantedRound, setRound] = useState(0);
  // A run's own RDDs have the true counts and labels, for as long as the source is unchanged.
  const observed = overlay && !overlay.observation.stale ? overlay.nodesOf(selected) : [];
  const run = observed.length > 0 ? overlay?.observation.run : undefined;
  const [evaluations, lineage] = run ? [observed, overlay!.observed] : [step.nodes, graph];
  const round = Math.min(wantedRound, evaluations.length - 1);
  const node = evaluations[round]!;
  const parents = node.inputs.flatMap(({ from }) => lineage.nodes.find(({ id }) => id === from) ?? []);
  const label = step.job ? "action" : step.label && labelOfNode(node);
  const pictured = node.partitions !== 0 && node.kind !== "unknown";

  return (
    <section class="selection">
      <header>
        <h2>
          <code>{titleOf(node)}</code> {node.name && <code class="muted">{node.op}</code>}
        </h2>
        {label && <span class={`label ${label}`}>{label}</span>}
        {evaluations.length > 1 && (
          <label class="round">
            round
            <input
              type="number"
              min={1}
              max={evaluations.length}
              value={round + 1}
              onChange={({ currentTarget }) =>
                setRound(Math.max(0, Math.floor(currentTarget.valueAsNumber || 1) - 1))
              }
            />
          </label>
        )}
        <SiteLink site={node.site} />
      </header>
      <p class="reason">{node.reason}</p>
      {!step.job && (
        <>
          {pictured && <PartitionView key={round} node={node} parents={parents} run={run} />}
          <Properties node={node} run={run} />
          {run && <Contents node={node} run={run} />}
        </>
      )}
    </section>
  );
}

function Properties({ node, run }: { node: LineageNode; run: Run | undefined }): JSX.Element {
  const facts = run && factsOf(run, [node]);
  const rows = {
    Partitions:
      node.partitions === null ? (node.partitionsText ?? "known once it runs") : formatExact(node.partitions),
    Partitioner: node.partitioner ?? "known once it runs",
    Cached: node.storage && STORAGE[node.storage],
    Checkpoint: node.checkpointed && "later jobs start here",
    Output: facts && describeRecords(facts),
    Shuffled: facts && describeShuffled(facts),
  };
  return (
    <dl class="properties">
      {Object.entries(rows)
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

function Contents({ node, run }: { node: LineageNode; run: Run }): JSX.Element {
  const partitions = run.contents.get(node.id)?.partitions;
  const { samples } = factsOf(run, [node]);
  return (
    <>
      <SizeBars sizes={span(0, node.partitions ?? 0).map((index) => partitions?.get(index)?.records)} />
      {samples.length > 0 && (
        <>
          <h3>First records</h3>
          <ul class="samples">
            {samples.map(({ text }, index) => (
              <li key={index}>{text}</li>
            ))}
          </ul>
        </>
      )}
    </>
  );
}
