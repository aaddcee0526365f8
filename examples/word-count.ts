// Counts words. Only reduceByKey has to move records,
// so the job has two stages.
import { Context, desc } from "stagelight";

const sc = new Context();
const book = `${import.meta.dirname}/data/lighthouse.txt`;

const counts = sc
  .textFile(book, 4)
  .flatMap((line) => line.toLowerCase().split(/\W+/))
  .filter((word) => word.length > 3)
  .map((word) => [word, 1])
  .reduceByKey((a, b) => a + b);

console.log(await counts.top(5, ([word, n]) => [n, desc(word)]));
