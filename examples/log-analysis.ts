// Asks a web server's log several questions. The parsed lines are cached, so the file
// is read once, and an accumulator counts the lines that are broken.
import { Context } from "stagelight";

const LINE = /^(\S+) \[.+\] "GET (\S+)" (\d+) (\d+)$/;

const sc = new Context();
const brokenLines = sc.accumulator(0);

function parse(line: string) {
  const [, visitor, page, status, bytes] = LINE.exec(line) ?? [];
  if (!visitor || !page) {
    brokenLines.add(1);
    return [];
  }
  return [{ visitor, page, status: Number(status), bytes: Number(bytes) }];
}

const lines = sc.textFile(`${import.meta.dirname}/data/access.log`);
const hits = lines.flatMap(parse).cache();

const visitors = hits.map((hit) => hit.visitor).distinct();

const traffic = hits
  .map((hit) => [hit.page, hit.bytes])
  .reduceByKey((a, b) => a + b)
  .sortBy(([, bytes]) => bytes, false);

const failures = hits
  .filter((hit) => hit.status >= 400)
  .map((hit) => [hit.status, hit.page]);

console.log("Hits:", await hits.count());
console.log("Broken lines:", brokenLines.value);
console.log("Visitors:", await visitors.count());
console.log("Most bytes:", await traffic.take(3));
console.log("Failures:", [...(await failures.countByValue())].sort());
