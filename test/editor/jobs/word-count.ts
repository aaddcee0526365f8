import { writeFileSync } from "node:fs";
import { Context } from "stagelight";

const sc = new Context();
const counts = sc
  .textFile(`${process.env.TYPESCRIPT_LIB}/*.d.ts`)
  .flatMap((line) => line.match(/[A-Za-z]+/g) ?? [])
  .map((word) => [word, 1])
  .reduceByKey((a, b) => a + b);

writeFileSync("word-count.json", JSON.stringify(await counts.collect()));
