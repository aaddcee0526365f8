// Prints the mean seconds of a round of logistic regression, after the first: DATA [storage level]
import { Context, type StorageLevel } from "stagelight";

const ROUNDS = 4;
const [data, level] = process.argv.slice(2);
const sc = new Context({ master: "local[2]" });
const points = sc.textFile(`${data}/points.txt`, 32).map((line) => line.split(" ").map(Number));
if (level) points.persist(level as StorageLevel);

const weights = new Array<number>(10).fill(0.1);
const round = () =>
  points
    .map(
      (point) => 1 / (1 + Math.exp(-point[0]! * weights.reduce((dot, w, i) => dot + w * point[i + 1]!, 0))),
    )
    .sum();

await round();
const started = performance.now();
for (let count = 0; count < ROUNDS; count++) await round();
console.log((performance.now() - started) / 1000 / ROUNDS);
