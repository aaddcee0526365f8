// Gets code and captured values to executors, each no more than once.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { serialize } from "node:v8";
import type { Shipped } from "../../closure/contract";
import type { Bundle } from "../../task/delivery";
import type { LargeValue, StageDescription } from "../protocol";
import type { Bridge, Remote } from "./bridge";
import { timeZone, variablesNamedIn } from "./environment";
import { ModuleFiles, readEntries, type Entry } from "./module-files";

/** Above this, a value is worth a broadcast of its own; a smaller one travels with each task. */
const LARGE_BYTES = 16 * 1024;

export interface Cargo {
  readonly description: Uint8Array;
  readonly largeValues: number[];
  readonly parcels: number[];
}

export class Courier {
  private readonly largeValues = new WeakMap<Uint8Array, Remote>();
  /** Those that workers should keep, by their id, each with its value if that is large. */
  private readonly broadcasts = new Map<number, Remote | undefined>();
  private readonly moduleFiles = new ModuleFiles();
  private readonly parcels: Remote[] = [];

  /** `isRemote` is false if workers can load the driver's own files. */
  constructor(
    private readonly bridge: Bridge,
    private readonly isRemote: boolean,
  ) {}

  get wantedBroadcasts(): number[] {
    return [...this.broadcasts.keys()];
  }

  /** Gives the ids of the parcels that hold it. */
  sendEngine(): number[] {
    const bundles = readdirSync(__dirname).filter((name) => /\.[cm]js$/.test(name));
    return this.sendParcel(() => bundles.map((name) => ({ path: join(__dirname, name) })));
  }

  pack({ program, closures, classes, modules }: Bundle): Cargo {
    const largeValues: number[] = [];
    const lighten = (shipped: Shipped): Shipped | LargeValue => {
      const { digest, bytes } = shipped;
      if (bytes.length < LARGE_BYTES) return { digest, bytes };
      if (!this.largeValues.has(bytes))
        this.largeValues.set(bytes, this.bridge.define({ type: "largeValue" }, [bytes]));
      const { id } = this.largeValues.get(bytes)!;
      largeValues.push(id);
      return { digest, id };
    };
    const description: StageDescription = {
      program,
      closures: closures.map(lighten),
      classes: classes.map(lighten),
      environment: {
        ...variablesNamedIn([
          ...closures.filter(({ digest }) => program.closures.includes(digest)),
          ...classes,
        ]),
        TZ: timeZone(),
      },
    };
    for (const [id, digest] of program.broadcasts)
      this.broadcasts.set(
        id,
        this.largeValues.get(closures.find((closure) => closure.digest === digest)!.bytes),
      );
    const parcels = this.sendParcel(() => this.moduleFiles.newFilesFor(modules));
    return { description: serialize(description), largeValues, parcels };
  }

  releaseBroadcast(id: number): void {
    const value = this.broadcasts.get(id);
    if (value) this.bridge.send({ type: "evict", id: value.id });
    this.broadcasts.delete(id);
  }

  /** A parcel holds only what earlier ones did not, so whoever needs one needs them all. */
  private sendParcel(list: () => Entry[]): number[] {
    const listed = this.isRemote ? list() : [];
    if (listed.length > 0) {
      const { entries, contents } = readEntries(listed);
      this.parcels.push(this.bridge.define({ type: "parcel", entries }, contents));
    }
    return this.parcels.map(({ id }) => id);
  }
}
