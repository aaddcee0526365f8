// Word count and join in one context, after a small job has warmed it up. Prints a line of JSON for each run.
// Arguments: Spark's settings as JSON, then the name and the input folder of each run.
import { Context } from "stagelight";

const [settings, ...runs] = process.argv.slice(2);
const sc = new Context({ sparkConf: JSON.parse(settings) });
const add = (a: number, b: number) => a + b;
const rowsOf = (file: string) => sc.textFile(file).map((line) => line.split(","));

const jobs = {
  wordcount: (data: string) =>
    sc
      .textFile(`${data}/words.txt`)
      .flatMap((line) => line.split(" "))
      .map((word) => [word, 1])
      .reduceByKey(add)
      .map(([word, n]) => word.length * n + 1),
  join: (data: string) => {
    const countries = rowsOf(`${data}/users.csv`).map(([id, country]) => [id, country]);
    const spending = rowsOf(`${data}/orders.csv`).map(([user, cents]) => [user, Number(cents)]);
    return countries
      .join(spending, 8)
      .values()
      .reduceByKey(add)
      .map(([, cents]) => cents % 1000);
  },
};

await sc
  .range(0, 100, 1, 2)
  .map((n) => [n, 1])
  .reduceByKey(add)
  .count();
while (runs.length > 0) {
  const [job, data] = runs.splice(0, 2);
  const started = performance.now();
  const answer = await jobs[job](data).sum();
  console.log(JSON.stringify({ job, answer, seconds: (performance.now() - started) / 1000 }));
}
