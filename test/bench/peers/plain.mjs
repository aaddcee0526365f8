// The six jobs as a careful programmer writes them with no engine: one thread, everything in memory.
import fs from "node:fs";

const [job, data, out] = process.argv.slice(2);

async function eachLine(file, visit) {
  let rest = "";
  for await (const chunk of fs.createReadStream(`${data}/${file}`, {
    encoding: "utf8",
    highWaterMark: 1 << 16,
  })) {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop();
    for (const line of lines) visit(line);
  }
}
const add = (map, key, n) => map.set(key, (map.get(key) ?? 0) + n);
const total = (map, f) => [...map].reduce((sum, entry) => sum + f(entry), 0);

const jobs = {
  async wordcount() {
    const counts = new Map();
    await eachLine("words.txt", (line) => {
      for (const word of line.split(" ")) add(counts, word, 1);
    });
    return total(counts, ([word, n]) => word.length * n + 1);
  },
  async logs() {
    const traffic = new Map();
    await eachLine("logs.jsonl", (line) => {
      const hit = JSON.parse(line);
      if (hit.status === 200) add(traffic, hit.path, hit.bytes);
    });
    return total(traffic, ([, bytes]) => bytes % 1000);
  },
  async pagerank() {
    const links = new Map();
    await eachLine("links.txt", (line) => {
      const [from, to] = line.split(" ").map(Number);
      const targets = links.get(from);
      if (targets) targets.push(to);
      else links.set(from, [to]);
    });
    let ranks = new Map([...links.keys()].map((page) => [page, 1]));
    for (let round = 0; round < 10; round++) {
      const next = new Map();
      for (const [page, rank] of ranks) {
        const targets = links.get(page) ?? [];
        for (const to of targets) add(next, to, rank / targets.length);
      }
      for (const [page, sum] of next) next.set(page, 0.15 + 0.85 * sum);
      ranks = next;
    }
    return Math.round(total(ranks, ([, rank]) => rank * rank));
  },
  async sort() {
    const records = [];
    await eachLine("records.txt", (line) => records.push([line.slice(0, 10), line.slice(10)]));
    records.sort((a, b) => (a[0] < b[0] ? -1 : a[0] > b[0] ? 1 : 0));
    fs.mkdirSync(out);
    for (let i = 0; i < records.length; i += 10_000) {
      fs.appendFileSync(
        `${out}/part-00000`,
        records
          .slice(i, i + 10_000)
          .map(([key, rest]) => `${key}${rest}\n`)
          .join(""),
      );
    }
    return "";
  },
  async join() {
    const [users, revenue] = [new Map(), new Map()];
    await eachLine("users.csv", (line) => {
      const [id, country] = line.split(",");
      users.set(id, country);
    });
    await eachLine("orders.csv", (line) => {
      const [user, cents] = line.split(",");
      add(revenue, users.get(user), Number(cents));
    });
    return total(revenue, ([, cents]) => cents % 1000);
  },
  async regression() {
    const points = [];
    await eachLine("points.txt", (line) => points.push(line.split(" ").map(Number)));
    let weights = new Array(10).fill(0);
    for (let round = 0; round < 30; round++) {
      const sum = new Array(10).fill(0);
      for (const point of points) {
        let dot = 0;
        for (let i = 0; i < 10; i++) dot += weights[i] * point[i + 1];
        const scale = (1 / (1 + Math.exp(-point[0] * dot)) - 1) * point[0];
        for (let i = 0; i < 10; i++) sum[i] += scale * point[i + 1];
      }
      weights = weights.map((w, i) => w - sum[i] / points.length);
    }
    return Math.round(1000 * weights.reduce((a, b) => a + b));
  },
};
console.log(await jobs[job]());
