import { Context } from "stagelight";

const sc = new Context();
const pairs = sc.range(0, 100).map((n) => [n % 7, n]);
const sums = pairs.groupByKey().mapValues((all) => all.reduce((a, b) => a + b, 0));

console.log(await sums.collect());
