// Each changes a package's value, which only a worker's copy would show.
import * as cheerio from "cheerio";
import Fuse from "fuse.js";
import moment from "moment";

const index = new Fuse<string>([]);
const $ = cheerio.load("<ul></ul>");
const day = moment("2024-01-01");

export default {
  index: (n) => {
    index.add(`word${n}`);
    return n;
  },
  $: (n) => {
    $("ul").append(`<li>${n}</li>`);
    return n;
  },
  day: () => day.add(1, "day").date(),
};
