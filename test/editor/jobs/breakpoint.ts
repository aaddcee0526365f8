import { Context } from "stagelight";

interface Order {
  quantity: number;
}

const sc = new Context();
const price: number = 7;
const totals = sc.parallelize<Order>([{ quantity: 6 }], 1).map((order: Order) => {
  const total = order.quantity * price;
  return total;
});

console.log(await totals.collect());
