import { Context } from "stagelight";

const sc = new Context();
const prices = sc.parallelize(["12", "7", "twelve"], 1).map((text) => {
  if (Number.isNaN(Number(text))) throw new RangeError("not a price");
  return Number(text);
});

await prices.sum();
