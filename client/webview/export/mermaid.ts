import type { Dependency, LineageGraph } from "../../../engine/plan/graph";
import { diagramOf, type Card, type Diagram } from "../model/diagram";
import { slotPredicted } from "../model/slots";
import { wholeScope } from "../model/views";
import { badgesOf, describeLayout, describeRepeats, describeStages, printable } from "../model/words";

const ARROWS: Record<Dependency, string> = { narrow: "-->", wide: "==>", depends: "-.->" };
const CAPTIONS: Record<Dependency, string[]> = { narrow: [], wide: ["shuffle"], depends: ["depends"] };

/** A flowchart of every job of a graph, and of the RDDs that no job uses. */
export function toMermaid(graph: LineageGraph): string {
  const slotted = slotPredicted(graph);
  return diagramToMermaid(diagramOf(slotted, wholeScope(slotted)));
}

export function diagramToMermaid({ groups, loops }: Diagram): string {
  const cards = groups.flatMap((group) => group.cards);
  const ids = new Map(cards.map((card, index) => [card, `n${index + 1}`]));
  const edge = (from: Card, to: Card, dependency: Dependency, ...more: string[]): string => {
    const caption = [...CAPTIONS[dependency], ...more].join(", ");
    return `  ${ids.get(from)} ${ARROWS[dependency]}${caption && `|"${caption}"|`} ${ids.get(to)}`;
  };
  return [
    "flowchart TD",
    ...groups.flatMap((group, index) => [
      `  subgraph s${index + 1}["${describeStages(group)}"]`,
      ...group.cards.map((card) => `    ${ids.get(card)}${shape(card)}`),
      "  end",
    ]),
    ...cards.flatMap((card) => card.inputs.map(({ from, dependency }) => edge(from, card, dependency))),
    ...loops.map(({ from, to, dependency, rounds }) =>
      edge(from, to, dependency, `next round ${describeRepeats(rounds)}`),
    ),
    "",
  ].join("\n");
}

function shape(card: Card): string {
  const { summary, job } = card.step;
  if (job) return `(["${escape(summary.op)}"])`;
  const title = summary.name ? `${summary.name}: ${summary.op}` : summary.op;
  const details = [describeLayout(card), ...(card.original ? [] : badgesOf(card.step))].join(" · ");
  return `["${escape(title)}<br>${escape(details)}"]`;
}

/** Mermaid reads labels as Markdown, HTML, formulas and icons, so nearly all punctuation becomes an entity. */
function escape(text: string): string {
  return printable(text).replace(/[^\p{L}\p{N} ,.?·×–…:]|:(?! )/gu, (sign) => `#${sign.codePointAt(0)};`);
}
