import { Context } from "stagelight";

const sc = new Context();
const texts = ["<img src=x><b>bold</b>", "```\n[click](command:workbench.action.quit) **loud**"];
const pairs = sc.parallelize(texts, 1).keyBy((text) => text);
const groups = pairs.groupByKey(2).setName("<b>named</b> [link](command:noop)");

await groups.collect();
