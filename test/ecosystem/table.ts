// This job runs each package's callback on a worker and on an array, and prints what came of it.
import { Context } from "stagelight";
import connections from "./packages/connections";
import datesAndDecimals from "./packages/dates-and-decimals";
import generators, { seededByRecord } from "./packages/generators";
import loggingAndUtilities from "./packages/logging-and-utilities";
import memos, { cache } from "./packages/memos";
import textAndHtml from "./packages/text-and-html";
import validation from "./packages/validation";
import writes from "./packages/writes";

const inputs = [0, 1, 2];
const sc = new Context({ master: "local[1]" });
const numbers = sc.parallelize(inputs, 2);

async function onWorker(callback, rdd = numbers) {
  try {
    return await rdd.map(callback).collect();
  } catch (error) {
    return error.message;
  }
}

const results = {};
results.seededByRecord = { fresh: await onWorker(seededByRecord), onArray: inputs.map(seededByRecord) };
const callbacks = { ...validation, ...datesAndDecimals, ...textAndHtml, ...loggingAndUtilities };
for (const [name, callback] of Object.entries(callbacks)) {
  const fresh = await onWorker(callback);
  const onArray = inputs.map(callback);
  results[name] = { fresh, onArray, afterUse: await onWorker(callback) };
}
for (const [name, callback] of Object.entries({ ...connections, ...generators, ...writes }))
  results[name] = await onWorker(callback);
results.memos = {};
for (const [name, memoised] of Object.entries(memos)) {
  const ask = (...rows) => onWorker((row) => memoised(row), sc.parallelize(rows, 1));
  const first = await ask({ team: "a", name: "Ann" }, { team: "a", name: "Bob" });
  const same = await ask({ team: "a", name: "Ann" }, { team: "b", name: "Cy" });
  results.memos[name] = { first, same, other: await ask({ team: "a", name: "Bob" }) };
}
results.cleared = [];
for (const name of ["Di", "Ed"]) {
  cache.clear();
  results.cleared.push(await onWorker(memos["lru-cache"], sc.parallelize([{ team: "a", name }])));
}
console.log(`RESULTS ${JSON.stringify(results)}`);
