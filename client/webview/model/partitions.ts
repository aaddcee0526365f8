// The partition view of one RDD: a few of its partitions, those that they read, and records on their way.
import type { RecordSample, ShuffleFacts } from "../../../engine/plan/events";
import { parentPartitions, span } from "../../../engine/plan/flows";
import type { Flow, LineageNode } from "../../../engine/plan/graph";
import type { Run } from "../../run/run";
import { sum } from "../../run/state";
import { groupBy } from "./collections";

const MOST_INPUTS = 4;
/** With three balls in each, this many boxes of inputs need no more keys than there are letters. */
export const MOST_BOXES = 8;
/** How many partitions stand for a count that is not known. */
const STAND_IN_COUNT = 3;
const BALLS_IN_A_PARENT = 3;
const MOST_BALLS_IN_A_CHILD = 9;

export interface Side {
  readonly node: LineageNode;
  /** Made up if the true count is not known. */
  readonly count: number;
  /** The partitions that are drawn, in order. */
  readonly shown: readonly number[];
}

export interface InputSide extends Side {
  readonly flow: Flow | null;
}

export interface Arrow {
  readonly input: number;
  readonly from: number;
  readonly to: number;
}

/** A record of an input, and the partition that it goes to. */
export interface Ball extends Arrow {
  readonly key: string;
  readonly text: string;
}

export interface Picture {
  readonly inputs: readonly InputSide[];
  readonly child: Side;
  /** Whether the second input stands below the child, so that the arrows of a join's two sides do not cross. */
  readonly facing: boolean;
  readonly arrows: readonly Arrow[];
  readonly balls: readonly Ball[];
  /** The balls' keys, each once. */
  readonly keys: readonly string[];
  /** Whether the balls are records of a run rather than examples. */
  readonly real: boolean;
}

/** With a `run`, the nodes must be that run's. `boxes` is how many partitions fit in a row. */
export function pictureOf(
  node: LineageNode,
  parents: readonly LineageNode[],
  run?: Run,
  boxes = MOST_BOXES,
): Picture {
  const flows = node.inputs.map((edge) => edge.flow);
  const { counts, count } = countsOf(node, parents);
  const reads = (input: number, partition: number): number[] =>
    parentPartitions(flows[input] ?? "shuffle", input, counts, count, partition);
  const drawn = parents.slice(0, MOST_INPUTS);
  const facing = drawn.length === 2 && flows[0] !== "union" && flows[0] !== "cartesian";
  const room = Math.floor((facing ? MOST_BOXES : boxes) / Math.max(1, drawn.length));

  const children = chooseChildren(node, counts.slice(0, MOST_INPUTS), count, { room, boxes }, run);
  const inputs = drawn.map((parent, input): InputSide => {
    const each = flows[input] === "coalesce" ? Math.floor(room / children.length) : room;
    const shown = new Set(children.flatMap((child) => reads(input, child).slice(0, each)));
    return { node: parent, count: counts[input]!, flow: flows[input] ?? null, shown: inOrder(shown) };
  });
  const arrows = inputs.flatMap(({ shown }, input) =>
    children.flatMap((to) => {
      const read = new Set(reads(input, to));
      return shown.filter((from) => read.has(from)).map((from) => ({ input, from, to }));
    }),
  );
  const outline = { inputs, child: { node, count, shown: children }, facing, arrows };
  const real = run ? realBalls(outline, run) : [];
  const balls = capped(real.length > 0 ? real : exampleBalls(outline));
  const keys = [...new Set(balls.map((ball) => ball.key))];
  return { ...outline, balls, keys: real.length > 0 ? keys : keys.sort(), real: real.length > 0 };
}

/** Letters tell keys apart where colours repeat or cannot be seen. */
export function letterOf(index: number): string {
  return String.fromCharCode("A".charCodeAt(0) + index);
}

/** Unknown counts are replaced by ones that fit the flows. */
function countsOf(node: LineageNode, parents: readonly LineageNode[]): { counts: number[]; count: number } {
  const flows = node.inputs.map((edge) => edge.flow);
  const paired = parents.find((parent, input) => flows[input] === "one-to-one" && parent.partitions !== null);
  const own = node.partitions ?? paired?.partitions ?? STAND_IN_COUNT;
  const standIns = { "one-to-one": own, coalesce: 2 * own, union: 2, cartesian: 2, shuffle: STAND_IN_COUNT };
  const counts = parents.map((parent, input) => parent.partitions ?? standIns[flows[input] ?? "shuffle"]);
  if (flows[0] === "union") return { counts, count: sum(counts) };
  if (flows[0] === "cartesian") return { counts, count: counts[0]! * counts[1]! };
  return { counts, count: flows[0] === "coalesce" ? Math.min(own, counts[0]!) : own };
}

function chooseChildren(
  node: LineageNode,
  counts: number[],
  count: number,
  { room, boxes }: Record<"room" | "boxes", number>,
  run?: Run,
): number[] {
  const flows = node.inputs.map((edge) => edge.flow);
  const first = (limit: number, most: number, start = 0): number[] =>
    span(start, start + Math.min(limit, most));
  if (flows[0] === "union")
    return counts.flatMap((each, input) => first(each, room, sum(counts.slice(0, input))));
  if (flows[0] === "cartesian")
    return first(counts[0]!, 2).flatMap((row) => first(counts[1]!, 3, row * counts[1]!));
  if (flows[0] === "coalesce") return first(count, Math.floor(room / 2));
  if (flows.includes("one-to-one")) return first(count, room);
  // Of many partitions, those that the sampled records went to have most to show.
  const reached = writtenFor(node, run).flatMap(({ moves }) => moves.map((move) => move.to));
  return inOrder([...new Set([...reached, ...first(count, boxes)])].slice(0, boxes));
}

type Outline = Omit<Picture, "balls" | "keys" | "real">;

function realBalls(outline: Outline, run: Run): Ball[] {
  const written = writtenFor(outline.child.node, run);
  const spread = groupBy(
    written.flatMap(({ moves }) => [...new Set(moves.map(keyOf))]),
    (key) => key,
  );
  return eachParentBox(outline, ({ node, flow }, input, from, targets) => {
    const shuffle = run.shufflesInto(outline.child.node.id)[input];
    const drawn = shuffle?.written.get(from)?.moves.filter(({ to }) => targets.includes(to)) ?? [];
    // Keys that several parents hold show records meeting, and unlike destinations show them parting.
    const ranked = drawn.sort((a, b) => spread.get(keyOf(b))!.length - spread.get(keyOf(a))!.length);
    const moves = new Set([
      ...[...groupBy(ranked, ({ to }) => to).values()].map(([first]) => first!),
      ...ranked,
    ]);
    const samples = run.contents.get(node.id)?.partitions.get(from)?.samples;
    const records =
      flow === "shuffle" ? [...moves] : samples?.map((sample) => ({ ...sample, to: targets[0]! }));
    return (records ?? []).map((record) => ({
      input,
      from,
      to: record.to,
      text: record.text,
      key: keyOf(record),
    }));
  });
}

function writtenFor({ id }: LineageNode, run: Run | undefined): ShuffleFacts[] {
  return run?.shufflesInto(id).flatMap((shuffle) => [...(shuffle?.written.values() ?? [])]) ?? [];
}

/** A record that is no pair stands for itself. */
function keyOf({ key, text }: RecordSample): string {
  return key ?? text;
}

/** Each drawn partition of a partitioned RDD owns one made-up key. */
function exampleBalls(outline: Outline): Ball[] {
  const { node: child, shown } = outline.child;
  const dealt = child.op === "repartition" || child.op === "coalesce";
  return eachParentBox(outline, ({ node, flow }, input, from, targets) => {
    if (flow === null) return [];
    const partitioned = flow !== "shuffle" && node.partitioner !== null && node.partitioner !== "none";
    const keys = flow === "shuffle" && !dealt ? Math.max(shown.length, 2) : 4;
    return span(0, partitioned ? 2 : BALLS_IN_A_PARENT).map((index) => {
      const place = outline.inputs[input]!.shown.indexOf(from);
      const number = partitioned ? place : (place * BALLS_IN_A_PARENT + index) % keys;
      const target =
        flow === "shuffle" ? (dealt ? place * (BALLS_IN_A_PARENT + 1) + index : number) % targets.length : 0;
      const key = letterOf(number);
      return { input, from, to: targets[target]!, key, text: `A record with key ${key}` };
    });
  });
}

/** In a cartesian product a partition is read by several, and so one record is shown going to them all. */
function eachParentBox(
  { inputs, arrows }: Outline,
  ballsOf: (side: InputSide, input: number, from: number, targets: number[]) => Ball[],
): Ball[] {
  return inputs.flatMap((side, input) =>
    side.shown.flatMap((from) => {
      const targets = arrows
        .filter((arrow) => arrow.input === input && arrow.from === from)
        .map(({ to }) => to);
      const balls = ballsOf(side, input, from, targets).slice(0, BALLS_IN_A_PARENT);
      if (side.flow !== "cartesian") return balls;
      return balls.slice(0, 1).flatMap((ball) => targets.map((to) => ({ ...ball, to })));
    }),
  );
}

function capped(balls: readonly Ball[]): Ball[] {
  const place = (ball: Ball): number => balls.filter(({ to }) => to === ball.to).indexOf(ball);
  return balls.filter((ball) => place(ball) < MOST_BALLS_IN_A_CHILD);
}

function inOrder(numbers: Iterable<number>): number[] {
  return [...numbers].sort((a, b) => a - b);
}
