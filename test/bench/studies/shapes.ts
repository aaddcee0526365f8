// Jobs whose keys and values are not short strings and numbers, each also in plain Node: NAME stagelight|plain
import { Context, desc } from "stagelight";

const ROWS = 4_000_000;
const row = (index: number) => {
  const mixed = Math.imul(index, 0x9e3779b1) >>> 0;
  return { shop: mixed % 500, product: `product-${(mixed >>> 9) % 400}`, cents: index % 997 };
};
type Row = ReturnType<typeof row>;

const uneven = ({ shop, product, cents }: Row) => ({
  product,
  ...(shop % 2 ? { coupon: shop % 3 ? `coupon-${shop}` : null } : {}),
  ...(cents % 5 ? {} : { refund: { cents } }),
  cents,
});
const byProductAndPrice = (a: Omit<Row, "shop">, b: Omit<Row, "shop">) =>
  a.product < b.product ? -1 : a.product > b.product ? 1 : b.cents - a.cents;

function* plainRows(): Generator<Row> {
  for (let index = 0; index < ROWS; index++) yield row(index);
}

function plainTotals<Total>(
  keyOf: (row: Row) => string,
  add: (total: Total | undefined, row: Row) => Total,
): Total[] {
  const totals = new Map<string, Total>();
  for (const each of plainRows()) {
    const key = keyOf(each);
    totals.set(key, add(totals.get(key), each));
  }
  return [...totals.values()];
}

const rows = () => new Context({ master: "local[2]" }).range(ROWS).map(row);
const shopAndProduct = ({ shop, product }: Row) => `${shop}|${product}`;
const plainSums = () =>
  plainTotals<number>(shopAndProduct, (sum = 0, { cents }) => sum + cents).filter((sum) => sum % 2).length;

const jobs: Record<string, Record<string, () => unknown>> = {
  "long string keys": {
    stagelight: () =>
      rows()
        .map((each) => [shopAndProduct(each), each.cents])
        .reduceByKey((a, b) => a + b)
        .filter(([, sum]) => sum % 2)
        .count(),
    plain: plainSums,
  },
  "tuple keys": {
    stagelight: () =>
      rows()
        .map(({ shop, product, cents }) => [[shop, product], cents])
        .reduceByKey((a, b) => a + b)
        .filter(([, sum]) => sum % 2)
        .count(),
    plain: plainSums,
  },
  "object keys": {
    stagelight: () =>
      rows()
        .map(({ shop, product, cents }) => [{ shop, product }, cents])
        .reduceByKey((a, b) => a + b)
        .filter(([, sum]) => sum % 2)
        .count(),
    plain: plainSums,
  },
  "object values": {
    stagelight: () =>
      rows()
        .map((each) => [shopAndProduct(each), { count: 1, most: each.cents }])
        .reduceByKey((a, b) => ({ count: a.count + b.count, most: Math.max(a.most, b.most) }))
        .map(([, { count, most }]) => count * most)
        .sum(),
    plain: () =>
      plainTotals<{ count: number; most: number }>(shopAndProduct, (total, { cents }) => ({
        count: (total?.count ?? 0) + 1,
        most: Math.max(total?.most ?? 0, cents),
      })).reduce((sum, { count, most }) => sum + count * most, 0),
  },
  "grouping objects": {
    stagelight: () =>
      rows()
        .groupBy((each) => each.product, 8)
        .map(([, group]) => group[group.length >> 1]!.cents)
        .sum(),
    plain: () =>
      plainTotals<Row[]>(
        (each) => each.product,
        (group = [], each) => (group.push(each), group),
      ).reduce((sum, group) => sum + group[group.length >> 1]!.cents, 0),
  },
  "sorting objects": {
    stagelight: () =>
      rows()
        .sortBy((each) => [each.product, desc(each.cents)], true, 8)
        .filter((each) => each.shop === 7)
        .map((each) => each.cents)
        .collect()
        .then(checksum),
    plain: () =>
      checksum(
        [...plainRows()]
          .sort(byProductAndPrice)
          .filter((each) => each.shop === 7)
          .map((each) => each.cents),
      ),
  },
  "sorting uneven objects": {
    stagelight: () =>
      rows()
        .map(uneven)
        .sortBy((each) => [each.product, desc(each.cents)], true, 8)
        .filter((each) => each.coupon === "coupon-7")
        .map((each) => each.cents)
        .collect()
        .then(checksum),
    plain: () =>
      checksum(
        Array.from(plainRows(), uneven)
          .sort(byProductAndPrice)
          .filter((each) => each.coupon === "coupon-7")
          .map((each) => each.cents),
      ),
  },
};

function checksum(numbers: number[]): number {
  return numbers.reduce((sum, number) => (31 * sum + number) % 1_000_003, 0);
}

const [name, system] = process.argv.slice(2);
console.log(name ? await jobs[name]![system!]!() : Object.keys(jobs).join("\n"));
