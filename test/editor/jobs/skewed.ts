import { Context } from "stagelight";

const sc = new Context();
const visits = sc.range(0, 200_000, 1, 4).map((n) => [n % 10 === 0 ? `user-${n}` : "guest", n]);
const byUser = visits.groupByKey(8);

await byUser.count();
