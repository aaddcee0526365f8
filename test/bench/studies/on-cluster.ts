// Word count or join, some times in one context, after a small job has started its executors.
// Prints a line of JSON for each run.
import { Context } from "stagelight";

const [job, data, rounds, settings] = process.argv.slice(2);
const sc = new Context({ sparkConf: JSON.parse(settings) });
const add = (a: number, b: number) => a + b;
const rowsOf = (file: string) => sc.textFile(file).map((line) => line.split(","));

const jobs = {
  wordcount: () =>
    sc
      .textFile(`${data}/words.txt`)
      .flatMap((line) => line.split(" "))
      .map((word) => [word, 1])
      .reduceByKey(add)
      .map(([word, n]) => word.length * n + 1),
  join: () => {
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
for (let round = 0; round < Number(rounds); round++) {
  const started = performance.now();
  const answer = await jobs[job]().sum();
  console.log(JSON.stringify({ answer, seconds: (performance.now() - started) / 1000 }));
}
