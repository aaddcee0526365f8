// Both sides have the same partitioner, so the join moves nothing:
// three stages. Turn mapValues into map, which forgets the partitioner,
// and a shuffle comes back.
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
