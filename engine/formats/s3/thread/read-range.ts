// This file reads ranges of one version of an object. The SDK signs one request, which then serves for many ranges.
import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { GetObjectCommand } from "@aws-sdk/client-s3";
import { fetchRange, type SignedGet } from "./range-connection";
import { send } from "./send";

/** S3 takes a signature for 15 minutes, and the SDK renews credentials 5 minutes before they expire. */
const SIGNATURE_LIFE_MS = 60_000;

/** The fields that we use of the SDK's request. */
interface HttpRequest extends Pick<SignedGet, "path" | "headers"> {
  readonly protocol: string;
  readonly hostname: string;
  readonly port?: number;
  readonly query: Record<string, string>;
}

const signedGets = new Map<string, Promise<SignedGet>>();

/** Returns how far it has filled `target`. */
export async function fillWithRange(
  path: string,
  version: string,
  start: number,
  target: Uint8Array,
): Promise<number> {
  const key = `${version} ${path}`;
  if (!signedGets.has(key)) {
    signedGets.set(key, signGet(path, version));
    setTimeout(() => signedGets.delete(key), SIGNATURE_LIFE_MS);
  }
  const isFilled = await signedGets.get(key)!.then(
    (get) => fetchRange(get, start, target),
    () => false,
  );
  if (isFilled) return target.length;

  // The SDK tells what is wrong. It may also learn of another region or clock, which needs a new signature.
  return send(path, async (s3, at) => {
    const Range = `bytes=${start}-${start + target.length - 1}`;
    const { Body } = await s3.send(new GetObjectCommand({ ...at, Range, IfMatch: version }));
    let filled = 0;
    await finished((Body as Readable).on("data", (chunk: Buffer) => (filled += chunk.copy(target, filled))));
    return filled;
  }).finally(() => signedGets.delete(key));
}

/** Takes the request from the SDK in the step that would send it. */
function signGet(path: string, version: string): Promise<SignedGet> {
  return send(path, async (s3, at) => {
    let request!: HttpRequest;
    const command = new GetObjectCommand({ ...at, IfMatch: version });
    command.middlewareStack.add(
      () => (signed) => {
        request = signed.request as HttpRequest;
        return Promise.resolve({ response: {}, output: { $metadata: {} } });
      },
      { step: "deserialize", priority: "high" },
    );
    await s3.send(command);
    const { protocol, hostname, port = "", query, headers } = request;
    const search = new URLSearchParams(query).toString();
    return {
      origin: new URL(`${protocol}//${hostname}:${port}`),
      path: `${request.path}?${search}`,
      headers,
    };
  });
}
