// Parent partitions above, the RDD's own below, an arrow for each flow, and records as balls.
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Flow, LineageNode } from "../../../engine/plan/graph";
import { fitText } from "../diagram/text";
import type { Point } from "../model/geometry";
import type { Ball, Picture, Side } from "../model/partitions";
import { describePartitions, titleOf } from "../model/words";
import { useSize } from "../shell/size";

const MOST_WIDTH = 640;
const BOX = { mostWidth: 84, gap: 12, heading: 15 };
const BALL = { radius: 7.5, pitch: 17, inRow: 3 };
const CAPTION_HEIGHT = 19;
const ARROW_HEIGHT = 46;
const KEY_COLOURS = 8;

const LESSONS: Record<Flow, string> = {
  "one-to-one": "Records that share a partition stay together, so this needs no stage of its own.",
  union: "Each partition is taken over as it is, so no record moves.",
  coalesce: "Partitions are merged whole, so records that share one stay together.",
  cartesian: "Each partition is read whole, once for each partition of the other side.",
  shuffle: "Records that shared a partition are pulled apart, so a new stage waits until all are written.",
};

/** Where the boxes of one RDD stand. */
interface Row {
  readonly side: Side;
  readonly centre: number;
  readonly room: number;
  readonly top: number;
  readonly boxWidth: number;
  readonly boxHeight: number;
}

export function PartitionView({ picture }: { picture: Picture }): JSX.Element {
  const { inputs, child, arrows, balls, real } = picture;
  const figure = useRef<HTMLElement>(null);
  const width = Math.min(useSize(figure).width, MOST_WIDTH);
  const [hovered, setHovered] = useState<string>();
  const { parents, own } = placeRows(picture, width);
  const keys = [...new Set(balls.map((ball) => ball.key))].sort((a, b) => (real ? 0 : a.localeCompare(b)));
  const height = own.top + own.boxHeight + CAPTION_HEIGHT;

  const ballAt = (ball: Ball, at: Point, origin?: Point): JSX.Element => (
    <g transform={`translate(${at.x} ${at.y})`}>
      <g
        class={`ball key-${keys.indexOf(ball.key) % KEY_COLOURS}${origin ? " arriving" : ""}`}
        data-faded={hovered !== undefined && hovered !== ball.key}
        style={origin && { "--from": `${origin.x - at.x}px, ${origin.y - at.y}px` }}
        onPointerEnter={() => setHovered(ball.key)}
        onPointerLeave={() => setHovered(undefined)}
      >
        <title>{ball.text}</title>
        <circle r={BALL.radius} />
        <text y={3.3}>{real ? letterOf(keys.indexOf(ball.key)) : ball.key}</text>
      </g>
    </g>
  );

  return (
    <figure class="partition-view" ref={figure}>
      <svg
        width={width}
        height={height}
        role="img"
        aria-label={`How the partitions of ${titleOf(child.node)} are made`}
      >
        {arrows.map(({ input, from, to }) => (
          <FlowArrow
            key={`${input} ${from} ${to}`}
            flow={inputs[input]!.flow}
            start={{
              x: boxCentre(parents[input]!, from),
              y: parents[input]!.top + parents[input]!.boxHeight,
            }}
            end={{
              x:
                boxCentre(own, to) +
                (input - (inputs.length - 1) / 2) * (inputs[input]!.flow === "union" ? 0 : 16),
              y: own.top,
            }}
          />
        ))}
        {parents.map((row, input) => (
          <Boxes key={input} row={row} captionY={row.top - 7} />
        ))}
        <Boxes row={own} captionY={height - 4} />
        {balls.map((ball) => {
          const { input, from, to } = ball;
          const siblings = balls.filter((each) => each.input === input && each.from === from);
          const origin =
            inputs[input]!.flow === "cartesian"
              ? ballPlace(parents[input]!, from, [ball], ball)
              : ballPlace(parents[input]!, from, siblings, ball);
          const arrivals = balls
            .filter((each) => each.to === to)
            .sort((a, b) => keys.indexOf(a.key) - keys.indexOf(b.key));
          return [ballAt(ball, origin), ballAt(ball, ballPlace(own, to, arrivals, ball), origin)];
        })}
      </svg>
      {real && (
        <ul class="keys" aria-label="Keys">
          {keys.map((key, index) => (
            <li
              key={key}
              title={key}
              onPointerEnter={() => setHovered(key)}
              onPointerLeave={() => setHovered(undefined)}
            >
              <span class={`dot key-${index % KEY_COLOURS}`}>{letterOf(index)}</span>
              <code>{key}</code>
            </li>
          ))}
        </ul>
      )}
      <figcaption>{describePicture(picture)}</figcaption>
    </figure>
  );
}

function Boxes({ row, captionY }: { row: Row; captionY: number }): JSX.Element {
  const { side, top, boxWidth, boxHeight } = row;
  const count = describePartitions(side.node) ?? "? partitions";
  const caption = `${titleOf(side.node)} · ${side.shown.length < side.count ? `${side.shown.length} of ` : ""}${count}`;
  return (
    <g>
      <text class="small muted middle" x={row.centre} y={captionY}>
        {fitText(caption, "small", row.room - 8)}
      </text>
      {side.shown.map((partition) => (
        <g key={partition} class="partition" transform={`translate(${boxCentre(row, partition)} ${top})`}>
          <rect x={-boxWidth / 2} width={boxWidth} height={boxHeight} rx={5} />
          <text class="number middle" y={12}>
            {partition}
          </text>
        </g>
      ))}
    </g>
  );
}

function FlowArrow({ flow, start, end }: { flow: Flow | null; start: Point; end: Point }): JSX.Element {
  const [bend, base] = [(start.y + end.y) / 2, end.y - 5];
  return (
    <g class={`flow ${flow === null ? "depends" : flow === "shuffle" ? "wide" : "narrow"}`}>
      <path
        class="line"
        d={`M${start.x} ${start.y}C${start.x} ${bend} ${end.x} ${bend - 5} ${end.x} ${base}`}
      />
      <path class="head" d={`M${end.x} ${end.y}l-3.5 -6h7z`} />
    </g>
  );
}

function placeRows({ inputs, child, balls }: Picture, width: number): { parents: Row[]; own: Row } {
  const rowOf = (side: Side, centre: number, room: number, top: number, mostBalls: number): Row => ({
    ...{ side, centre, room, top },
    boxWidth: Math.max(0, Math.min(BOX.mostWidth, room / Math.max(1, side.shown.length) - BOX.gap)),
    boxHeight: BOX.heading + 4 + BALL.pitch * Math.ceil(mostBalls / BALL.inRow),
  });
  const room = width / Math.max(1, inputs.length);
  const parents = inputs.map((side, input) =>
    rowOf(side, (input + 0.5) * room, room - (inputs.length > 1 ? 12 : 0), CAPTION_HEIGHT, 1),
  );
  const fullest = Math.max(
    1,
    ...child.shown.map((partition) => balls.filter(({ to }) => to === partition).length),
  );
  const top = parents[0] ? parents[0].top + parents[0].boxHeight + ARROW_HEIGHT : 1;
  return { parents, own: rowOf(child, width / 2, width, top, fullest) };
}

function boxCentre({ side: { shown }, centre, boxWidth }: Row, partition: number): number {
  return centre + (shown.indexOf(partition) - (shown.length - 1) / 2) * (boxWidth + BOX.gap);
}

function ballPlace(row: Row, partition: number, together: readonly Ball[], ball: Ball): Point {
  const index = together.indexOf(ball);
  const line = Math.floor(index / BALL.inRow);
  const inLine = Math.min(BALL.inRow, together.length - line * BALL.inRow);
  const pitch = Math.min(BALL.pitch, (row.boxWidth - 2) / BALL.inRow);
  return {
    x: boxCentre(row, partition) + ((index % BALL.inRow) - (inLine - 1) / 2) * pitch,
    y: row.top + BOX.heading + (line + 0.5) * BALL.pitch,
  };
}

/** Letters tell keys apart where colours repeat or cannot be seen. */
function letterOf(index: number): string {
  return String.fromCharCode("A".charCodeAt(0) + index);
}

function lessonOf(flows: readonly Flow[], { partitioner }: LineageNode): string {
  if (flows.length === 1 || !flows.includes("one-to-one")) return LESSONS[flows[0]!];
  if (flows.includes("shuffle")) return "One side stays in place; only the other is pulled apart to meet it.";
  if (partitioner === "none") return LESSONS["one-to-one"];
  return "Equal keys already sit in partitions of the same number, so they meet without a shuffle.";
}

function describePicture({ inputs, child, balls, real }: Picture): string {
  const flows = inputs.map((side) => side.flow);
  if (flows.length === 0) return "Each partition is read by one task.";
  if (flows.includes(null)) return "A run will show whether these records stay in place or are shuffled.";

  const lesson = lessonOf(flows as Flow[], child.node);
  const guessed = [child, ...inputs].some(({ node }) => node.partitions === null);
  const examples = guessed
    ? "The balls and the number of boxes are examples."
    : "The balls are examples, coloured by key.";
  return balls.length === 0 ? lesson : `${lesson} ${real ? "The balls are records from the run." : examples}`;
}
