import { writeFileSync } from "node:fs";
import { Context } from "stagelight";

const sc = new Context();
const stuck = sc.parallelize([1], 1).map(() => {
  writeFileSync("endless.pid", String(process.pid));
  for (;;);
});

await stuck.count();
