// Finds the centres of three clusters. Each round is one job over the cached points,
// and takes the centres of the round before along in a closure.
import { Context } from "stagelight";

interface Point {
  x: number;
  y: number;
}

const CLUSTERS = 3;
const MOST_ROUNDS = 20;

function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

function nearest(point: Point, centres: Point[]): number {
  const distances = centres.map((centre) => distance(point, centre));
  return distances.indexOf(Math.min(...distances));
}

const sc = new Context();
const points = sc
  .csvFile(`${import.meta.dirname}/data/points.csv`)
  .map((row) => ({ x: Number(row.x), y: Number(row.y) }))
  .cache();

let centres = await points.take(CLUSTERS);
for (let round = 0; round < MOST_ROUNDS; round++) {
  const means = await points
    .map((point) => [nearest(point, centres), { ...point, n: 1 }])
    .reduceByKey((a, b) => ({ x: a.x + b.x, y: a.y + b.y, n: a.n + b.n }))
    .mapValues(({ x, y, n }) => ({ x: x / n, y: y / n }))
    .collectAsMap();

  const moves = centres.map((old, index) => distance(old, means.get(index) ?? old));
  centres = centres.map((old, index) => means.get(index) ?? old);
  if (Math.max(...moves) < 0.001) break;
}

for (const { x, y } of centres) console.log(x.toFixed(2), y.toFixed(2));
