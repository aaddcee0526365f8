import { Context } from "stagelight";

const sc = new Context();
const visits = sc.range(0, 200_000, 1, 2).map((n): [string, number] => ["guest", n]);
await visits.partitionBy(4).foreach(() => {
  for (;;);
});
