// Runs a file of SQL on two threads, and prints the first value of its last result: duckdb.mjs FILE DATA OUT SCALE
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

// An `import` would scan the package for its exports, which adds to DuckDB's time.
const { DuckDBInstance } = createRequire(import.meta.url)("@duckdb/node-api");
const [file, DATA, OUT, SCALE] = process.argv.slice(2);
const sql = readFileSync(file, "utf8").replace(
  /\$(DATA|OUT|SCALE)/g,
  (_, name) => ({ DATA, OUT, SCALE })[name],
);
const database = await DuckDBInstance.create(":memory:", {
  threads: "2",
  autoinstall_known_extensions: "false",
});
const result = await (await database.connect()).runAndReadAll(sql);
console.log(String(result.getRows()[0][0]));
