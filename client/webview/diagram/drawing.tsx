import type { JSX } from "preact";
import type { Card, Group } from "../model/diagram";
import { overlaps, type Box } from "../model/geometry";
import type { Layout } from "../model/layout";
import type { Overlay } from "../model/overlay";
import { describeStages } from "../model/words";
import { CardView } from "./card";
import { EdgeView } from "./edge";
import { StageFrame } from "./stage";

interface DrawingProps {
  readonly layout: Layout;
  readonly overlay: Overlay | undefined;
  readonly selected?: Card;
  /** Only what touches this area is drawn, so a huge diagram costs no more than a small one. */
  readonly area: Box;
  readonly legible: boolean;
  readonly onPick?: (card: Card) => void;
  readonly onFold?: (group: Group) => void;
}

export function Drawing({
  layout,
  overlay,
  selected,
  area,
  legible,
  onPick,
  onFold,
}: DrawingProps): JSX.Element {
  const chosen = selected && layout.boxOf.get(selected);
  const groups = layout.groups.filter((box) => overlaps(box, area) || box.group === selected?.group);
  const cards = layout.cards.filter((box) => overlaps(box, area) || box === chosen);
  return (
    <g class={overlay?.observation.stale ? "drawing stale" : "drawing"}>
      <g aria-hidden="true">
        {groups.map((box) => (
          <StageFrame
            key={box.group.key}
            box={box}
            progress={overlay?.progressOf(box.group)}
            onFold={onFold}
          />
        ))}
        {layout.routes
          .filter((route) => overlaps(route.bounds, area))
          .map((route) => (
            <EdgeView key={route.key} route={route} overlay={overlay} />
          ))}
      </g>
      {groups.map(({ group }) => (
        <g key={group.key} role="group" aria-label={describeStages(group)}>
          {cards
            .filter(({ card }) => card.group === group)
            .map((box) => (
              <CardView key={box.card.key} {...{ box, legible, overlay, onPick }} selected={box === chosen} />
            ))}
        </g>
      ))}
    </g>
  );
}
