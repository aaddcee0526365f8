// Both sides have the same partitioner, so the join moves nothing:
// three stages. A map forgets the partitioner, so a shuffle comes back if
// mapValues becomes .map(([id, cents]) => [id, cents / 100]).
import { Context, HashPartitioner } from "stagelight";

const sc = new Context();
const data = `${import.meta.dirname}/data`;
const byCustomer = new HashPartitioner(4);

const names = sc
  .csvFile(`${data}/customers.csv`)
  .map((customer) => [customer.id, customer.name])
  .partitionBy(byCustomer);

const columns = { customer: "string", cents: "number" } as const;
const spending = sc
  .csvFile(`${data}/orders.csv`, { columns })
  .map((order) => [order.customer, order.cents ?? 0])
  .reduceByKey((a, b) => a + b, byCustomer)
  .mapValues((cents) => cents / 100);

const joined = names.join(spending);
const customers = joined.values();

console.log(await customers.top(3, ([, spent]) => spent));
