// Prints the median milliseconds of a trivial job in a context that is already running.
import { Context } from "stagelight";

const sc = new Context();
const times: number[] = [];
for (let round = 0; round < 201; round++) {
  const started = performance.now();
  await sc
    .parallelize([1, 2, round])
    .map((x) => x * 2)
    .sum();
  times.push(performance.now() - started);
}
console.log(times.sort((a, b) => a - b)[times.length >> 1]);
