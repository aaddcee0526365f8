// Neither side has a partitioner, so the join shuffles both: four stages.
// join-copartitioned.ts gives the same answer with one shuffle fewer.
import { Context } from "stagelight";

const sc = new Context();
const data = `${import.meta.dirname}/data`;

const names = sc
  .csvFile(`${data}/customers.csv`)
  .map((customer) => [customer.id, customer.name]);

const columns = { customer: "string", cents: "number" } as const;
const spending = sc
  .csvFile(`${data}/orders.csv`, { columns })
  .map((order) => [order.customer, order.cents ?? 0])
  .reduceByKey((a, b) => a + b, 4)
  // stagelight-ignore lost-partitioner -- the point of this example
  .map(([id, cents]) => [id, cents / 100]);

const joined = names.join(spending);
const customers = joined.values();

console.log(await customers.top(3, ([, spent]) => spent));
