// Builds dist/. Each file in build/parts makes one part; name some to build only those.
import { readdirSync } from "node:fs";
import path from "node:path";
import { writeNotices } from "./build/notices.mjs";

const folder = new URL("build/parts/", import.meta.url);
const named = process.argv.slice(2);
const parts = named.length > 0 ? named : readdirSync(folder).map((file) => path.parse(file).name);

await Promise.all(parts.map(async (part) => (await import(new URL(`${part}.mjs`, folder))).default()));
await writeNotices();
