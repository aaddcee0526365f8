import { availableParallelism } from "node:os";
import { StagelightError } from "../../internals";

/** As on threads, and as is Spark's default on a cluster. Its plain `local[N]` would never retry. */
const ATTEMPTS = 4;
const MOST_THREADS = 1024;
const LOOPBACK = /^(localhost|127(\.\d+){3})$/;

export interface Master {
  /** What the user wrote. */
  readonly name: string;
  /** What `spark-submit` is given. */
  readonly url: string;
  /** Whether Spark's driver is also its only executor. */
  readonly isLocal: boolean;
  /** The address that Spark's ports are bound to, if all of the cluster is on this machine. */
  readonly loopback?: string;
  /** The addresses of a standalone master and its standbys. */
  readonly addresses: readonly Address[];
}

export interface Address {
  readonly host: string;
  readonly port: number;
}

export function parseMaster(name: string): Master {
  const threads = /^spark-local(?:\[(\*|\d+)\])?$/.exec(name);
  const count = threads?.[1] === "*" ? availableParallelism() : Number(threads?.[1] ?? 1);
  if (threads && count >= 1 && count <= MOST_THREADS)
    return { name, url: `local[${count},${ATTEMPTS}]`, isLocal: true, loopback: "127.0.0.1", addresses: [] };

  if (/^spark:\/\/[^,/]+:\d+(,[^,/]+:\d+)*$/.test(name)) {
    const addresses = name.slice("spark://".length).split(",").map(parseAddress);
    const loopback = addresses.every(({ host }) => LOOPBACK.test(host)) ? "127.0.0.1" : undefined;
    return { name, url: name, isLocal: false, loopback, addresses };
  }
  if (/^(yarn$|k8s:\/\/.)/.test(name)) return { name, url: name, isLocal: false, addresses: [] };
  throw new StagelightError(
    `The master ${JSON.stringify(name)} should be "local[*]", "local[N]", "spark-local[N]", ` +
      `"spark://host:port", "yarn" or "k8s://https://host:port".`,
  );
}

function parseAddress(address: string): Address {
  const colon = address.lastIndexOf(":");
  return { host: address.slice(0, colon).replace(/^\[|\]$/g, ""), port: Number(address.slice(colon + 1)) };
}
