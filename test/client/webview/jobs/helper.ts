import { Context } from "stagelight";

const sc = new Context({ master: "local[2]" });
const sum = (rdd) => rdd.keyBy((n) => n % 5).reduceByKey((a, b) => a + b, 2);
const [few, many] = [sc.range(0, 3, 1, 2), sc.range(0, 1000, 1, 3)];
const large = sum(many);
const small = sum(few);
const both = small.join(large);

async function report(rdd) {
  console.log(await rdd.count());
}
await report(large);
await report(both);
await report(small);
