// Neither side has a partitioner, so the join shuffles both: four stages.
// join-copartitioned.ts gives the same answer with one shuffle fewer.
import { Context } from "stagelight";

const sc = new Context();
const data = `${import.meta.dirname}/data`;

const names = sc
  .csvFile(`${data}/customers.csv`, { columns: { id: "string", name: "string" } })
  .map((customer) => [customer.id, customer.name]);

const spending = sc
  .csvFile(`${data}/orders.csv`, { columns: { customer: "string", cents: "number" } })
  .map((order) => [order.customer, order.cents ?? 0])
  .reduceByKey((a, b) => a + b, 4)
  // stagelight-ignore lost-partitioner -- the point of this example
  .map(([id, cents]) => [id, cents / 100]);

const joined = names.join(spending);

console.log(await joined.values().top(3, ([, spent]) => spent));
