import { existsSync } from "node:fs";
import { Context } from "stagelight";

const sc = new Context();
const lines = sc.textFile(process.argv[2] ?? import.meta.filename);
const counts = lines.map((line) => [line, 1]).reduceByKey((a, b) => a + b);
const lengths = [1, 2, 3].map((n) => n + 1);

console.log(existsSync("."), lengths, await counts.collect());

// The one error that TypeScript must find, which shows that the types are real.
export const mistake: string = await counts.count();
