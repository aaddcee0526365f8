// This file picks the environment variables that executors get. The rest may hold secrets, and stay on the driver.
import type { Shipped } from "../../closure/contract";
import { outOfHeap, threadLimits } from "../../entry/internals";
import { OPTIONS_VARIABLE, type EnvironmentVariables, type WorkerOptions } from "../protocol";

const LOCALE_VARIABLES = ["LANG", "LC_MESSAGES", "LC_ALL"];
const S3_VARIABLES = [
  ...["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_REGION", "AWS_DEFAULT_REGION"],
  ...["AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_MAX_ATTEMPTS", "AWS_EC2_METADATA_DISABLED"],
];
const NAMES_A_VARIABLE = [
  /\benv(?:\??\.|(?:\?\.)?\[["'`])(\w+)/g,
  /\{([^{}]{1,1000})\}\s*=\s*[\w.]*\benv\b/g,
];

/** What a worker's process starts with. Dates and numbers must be read and written there as they are here. */
export function workerEnvironment(heapBytes: number): EnvironmentVariables {
  const options: WorkerOptions = {
    limits: threadLimits(heapBytes),
    outOfHeap: outOfHeap(heapBytes),
  };
  return {
    ...valuesOf(LOCALE_VARIABLES),
    TZ: timeZone(),
    [OPTIONS_VARIABLE]: JSON.stringify(options),
  };
}

export function timeZone(): string {
  return process.env.TZ ?? new Intl.DateTimeFormat().resolvedOptions().timeZone;
}

/** Spark itself passes the same three credentials on, to Hadoop's connector. */
export function s3Settings(): EnvironmentVariables {
  return valuesOf(S3_VARIABLES);
}

/** Those that the code spells out: `env.NAME`, `env["NAME"]` or `{ NAME } = process.env`. */
export function variablesNamedIn(closures: readonly Shipped[]): EnvironmentVariables {
  return valuesOf(
    closures.flatMap(({ bytes }) => {
      const stored = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
      // Source text is stored with one byte for each character, or with two.
      const text = stored.toString("latin1").replaceAll("\0", "");
      return NAMES_A_VARIABLE.flatMap((pattern) =>
        Array.from(text.matchAll(pattern), ([, names]) => names!.match(/\w+/g) ?? []).flat(),
      );
    }),
  );
}

function valuesOf(names: readonly string[]): EnvironmentVariables {
  return Object.fromEntries(
    names.filter((name) => Object.hasOwn(process.env, name)).map((name) => [name, process.env[name]!]),
  );
}
