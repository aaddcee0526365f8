import { Context } from "stagelight";

console.log(
  await new Context()
    .parallelize([1, 2, 3])
    .map((x) => x * 2)
    .sum(),
);
