import { Context } from "stagelight";
import { parse } from "./parse";

const sc = new Context();
const parsed = sc.parallelize(["1", "{oops"], 2).map(parse);
console.log(await parsed.count());
