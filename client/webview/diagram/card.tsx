import type { JSX } from "preact";
import { describeFacts, describeRecords } from "../../run/facts";
import { countOf } from "../../run/format";
import type { Card } from "../model/diagram";
import { grow } from "../model/geometry";
import type { CardBox } from "../model/layout";
import type { Overlay } from "../model/overlay";
import { asideOf, badgesOf, describeChain, describeLayout, printable, tagOf, titleOf } from "../model/words";
import { ICONS } from "../shell/icons";
import { fitText, textWidth } from "./text";

const INSET = 11;
const WORD_GAP = 8;
/** Badges keep clear of the corner, where a second input enters. */
const BADGE_MARGIN = 24;

interface CardProps {
  readonly box: CardBox;
  readonly selected: boolean;
  /** Whether the zoom leaves text large enough to read. */
  readonly legible: boolean;
  readonly overlay: Overlay | undefined;
  readonly onPick?: (card: Card) => void;
}

export function cardId(card: Card): string {
  return `card-${encodeURIComponent(printable(card.key))}`;
}

export function CardView({ box, selected, legible, overlay, onPick }: CardProps): JSX.Element {
  const { card, folded, width, height } = box;
  const { summary, job, label } = card.step;
  const kind = folded ? "folded" : job ? "action" : card.original ? "echo" : (label ?? "source");
  const description = legible || selected ? describeCard(box, overlay) : undefined;
  const radius = kind === "action" ? height / 2 : 5;
  const Face = folded ? FoldedFace : job ? ActionFace : RddFace;
  return (
    <g
      id={cardId(card)}
      class={`card ${kind}`}
      role="option"
      aria-selected={selected}
      aria-label={description}
      data-op={summary.op}
      transform={`translate(${box.x} ${box.y})`}
      onClick={() => onPick?.(card)}
    >
      <title>{description}</title>
      {selected && <rect class="halo" {...grow({ x: 0, y: 0, width, height }, 1.5)} rx={radius + 1.5} />}
      <rect class="backing" width={width} height={height} rx={radius} />
      <rect class="face" width={width} height={height} rx={radius} />
      {legible && <Face box={box} overlay={overlay} />}
    </g>
  );
}

type FaceProps = Pick<CardProps, "box" | "overlay">;

function RddFace({ box: { card, width }, overlay }: FaceProps): JSX.Element {
  const { summary } = card.step;
  const right = width - INSET;
  const tag = card.original ? "" : tagOf(card.step);
  const records = (overlay && !card.original && describeRecords(overlay.factsOf(card))) || "";
  const room = right - INSET - textWidth(tag, "caption") - WORD_GAP;
  const title = fitText(titleOf(summary), "title", room);
  const titleWidth = textWidth(title, "title") + WORD_GAP;
  // The operator moves to the card's edge to make room for a long name.
  const aside = asideOf(summary);
  const crowded = aside !== undefined && titleWidth + textWidth(aside, "code") > room;
  const badges = card.original ? [] : [...(crowded ? [aside] : []), ...badgesOf(card.step)];
  return (
    <>
      <text class="title" x={INSET} y={21}>
        {title}
      </text>
      {aside && !crowded && (
        <text class="code muted" x={INSET + titleWidth} y={21}>
          {aside}
        </text>
      )}
      <text class="caption tag end" x={right} y={21}>
        {tag}
      </text>
      <text class="small muted" x={INSET} y={38}>
        {fitText(describeLayout(card), "small", right - INSET - textWidth(records, "small") - WORD_GAP)}
      </text>
      <text class="small fact end" x={right} y={38}>
        {records}
      </text>
      <Badges
        texts={badges}
        troubled={!card.original && !!overlay?.findingAt(card)}
        end={width - BADGE_MARGIN}
      />
    </>
  );
}

/** From right to left, for as long as there is room. */
function Badges({ texts, troubled, end }: { texts: string[]; troubled: boolean; end: number }): JSX.Element {
  let x = end;
  const badges = [...(troubled ? [""] : []), ...texts.toReversed()].map((whole) => {
    const text = fitText(whole, "small", x - BADGE_MARGIN - 16);
    if (whole && !text) return null;
    const width = text ? textWidth(text, "small") + 12 : 24;
    x -= width + 4;
    return (
      <g key={text} class={text ? "badge" : "badge trouble"} transform={`translate(${x + 4} -8)`}>
        <rect width={width} height={15} rx={7.5} />
        {text ? (
          <text class="small middle" x={width / 2} y={11}>
            {text}
          </text>
        ) : (
          <path class="glyph" d={ICONS.warning} transform="translate(6 1.2) scale(.75)" />
        )}
      </g>
    );
  });
  return <>{badges}</>;
}

function ActionFace({ box: { card, width } }: FaceProps): JSX.Element {
  return (
    <>
      <path class="play" d="M16.5 12v10l8-5z" />
      <text class="title" x={33} y={21.5}>
        {fitText(card.step.summary.op, "title", width - 95)}
      </text>
      <text class="caption tag end" x={width - 15} y={21}>
        action
      </text>
    </>
  );
}

function FoldedFace({ box: { card, width } }: FaceProps): JSX.Element {
  const { cards } = card.group;
  return (
    <>
      <text class="code" x={INSET} y={21}>
        {fitText(describeChain(cards.map(({ step }) => step.summary.op)), "code", width - 2 * INSET)}
      </text>
      <text class="small muted" x={INSET} y={38}>
        {countOf(cards.length, "step")} folded
      </text>
    </>
  );
}

/** For the tooltip and for screen readers, with nothing cut short. */
function describeCard({ card, folded }: CardBox, overlay: Overlay | undefined): string {
  const { summary, job, label } = card.step;
  if (folded) return `${countOf(card.group.cards.length, "step")} folded`;
  if (job) return `${summary.op}, action`;
  const parts = [
    summary.name,
    summary.op,
    label,
    describeLayout(card),
    ...badgesOf(card.step),
    overlay && describeFacts(overlay.factsOf(card)),
    overlay?.findingAt(card),
  ];
  return printable(parts.filter(Boolean).join(", "));
}
