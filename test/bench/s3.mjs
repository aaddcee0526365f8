// How much longer a scan takes from MinIO, with a delay before each request, than from the disk.
import { existsSync } from "node:fs";
import { startMinio } from "../engine/s3/minio.ts";
import { inputFor } from "./data.mjs";
import { startDelay } from "./delay.mjs";
import { inTurn, measure, medianOf, printTable, stagelight } from "./measure.mjs";
import { checkAnswers } from "./systems.mjs";

const DELAY_MS = 20;
const SCALE = Number(process.env.SCALE ?? 4);

const scan = (paths, env) => measure(stagelight("studies/scan.ts", [], ...paths), { env });

const logs = await inputFor("logs", SCALE);
const minio = await startMinio();
const proxy = await startDelay(minio.env.AWS_ENDPOINT_URL, DELAY_MS);
try {
  const rows = {};
  for (const format of ["parquet", "json", "json-gzip"]) {
    const [onDisk, onS3] = [`${logs}-${format}`, `s3://lake/${format}`];
    if (!existsSync(onDisk)) await scan([logs, onDisk]);
    await scan([logs, onS3]);
    const results = await inTurn(9, {
      disk: () => scan([onDisk]),
      s3: () => scan([onS3], { AWS_ENDPOINT_URL: proxy.url }),
    });
    checkAnswers(format, results);
    const [disk, s3] = [medianOf(results.disk), medianOf(results.s3)];
    rows[format] = { "disk s": disk, "S3 s": s3, "S3 / disk": s3 / disk };
  }
  printTable(
    `A scan of ${2 * SCALE} million rows, with ${DELAY_MS} ms added to each request; median of 9`,
    rows,
  );
} finally {
  proxy.stop();
  await minio.stop();
}
