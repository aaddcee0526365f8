import { createHash } from "node:crypto";

/** Choices that are the same for the same seed. */
export function randomSource(seed) {
  let draws = 0;
  const next = () => createHash("md5").update(`${seed} ${draws++}`).digest().readUInt32LE() / 2 ** 32;
  return {
    chance: (probability) => next() < probability,
    between: (least, most) => least + Math.floor(next() * (most - least + 1)),
    pick: (choices) => choices[Math.floor(next() * choices.length)],
  };
}
