// This file gives each output the key under which runs keep it: a digest of everything that decides its content.
import { basename } from "node:path";
import type { Captured, Definitions, PlannedRdd } from "../backend/contract";
import { digestOf, digestOfData } from "../closure/digest";
import { remember } from "../closure/values";
import type { Split } from "../formats/contract";
import { span } from "../plan/flows";
import type { SourceData } from "../task/program";
import type { Doubt } from "./built-ins";
import { versionOf } from "./file-version";
import { Packages } from "./packages";
import { Snapshots } from "./snapshots";

/** Each key covers a whole lineage, so the keys of a loop take quadratic time. */
const MAX_LINEAGE = 1000;

/** The variables that choose the time zone and the locale. */
const LOCALE_VARIABLES = /^(TZ|LANG|LANGUAGE|LC_\w+)$/;

export interface Key {
  readonly digest: string;
  /** The ids of the lineage's RDDs. Ids differ between runs, but under one digest their places in this list do not. */
  readonly rdds: readonly number[];
  /** Likewise for accumulators and other numbered objects, each written as `accumulator 3`. */
  readonly numbered: readonly string[];
}

/** A key, or a sentence that says why there can be none. */
export type Keyed = Key | { readonly whyComputed: string };

/** One RDD's own share in a key. */
interface KeyPart {
  readonly digest: string;
  readonly numbered: readonly string[];
  readonly whyComputed?: string;
}

export class Keys {
  private readonly snapshots = new Snapshots(new Packages(Date.now()));
  private readonly steps = new WeakMap<PlannedRdd, KeyPart>();
  /** What stands for the lineage that a checkpoint has cut off. */
  private readonly checkpoints = new WeakMap<PlannedRdd, KeyPart>();
  private readonly engine: unknown[];

  /** `settings` are those of the back end that can change the order of records. */
  constructor(settings: unknown) {
    this.engine = [settings, process.version, versionOf(__filename)?.id];
  }

  ofCache(rdd: PlannedRdd, definitions: Definitions): Keyed {
    return this.combine(rdd, definitions, { digest: "cache", numbered: [] });
  }

  /** The reader's functions are part of it, since they combine and route records before the shuffle. */
  ofShuffle(reader: PlannedRdd, input: number, definitions: Definitions): Keyed {
    const step = this.stepOf(reader, definitions);
    const last = { ...step, digest: `shuffle ${input} ${step.digest}` };
    const key = this.combine(reader.inputs[input]!.rdd, definitions, last);
    return "digest" in key ? { ...key, rdds: [...key.rdds, reader.id] } : key;
  }

  /** For what a helper job finds out about `rdd`. `task` is plain data. */
  ofResults(rdd: PlannedRdd, task: unknown, closure: Captured | undefined, definitions: Definitions): Keyed {
    return this.combine(rdd, definitions, this.describe("Its function", task, [closure], definitions));
  }

  /** Whether the functions of `rdd` can give nothing of their own, such as a marker that a copy would not equal. */
  isSelfContained(rdd: PlannedRdd, definitions: Definitions): boolean {
    const [closure] = definitions.of(rdd).closures;
    const identity = closure && this.snapshots.identify(closure.shipped);
    return !identity || (identity.isSelfContained && identity.classes.length === 0);
  }

  /** To be called just before a checkpoint cuts the lineage of `rdd`. */
  noteCheckpoint(rdd: PlannedRdd, definitions: Definitions): void {
    this.checkpoints.set(rdd, { digest: "", ...this.ofCache(rdd, definitions), numbered: [] });
  }

  /**
   * The address of each numbered class that is a package's. Batches name classes by number. A key covers the user's
   * classes, but a package may make instances of one that only some other lineage has had numbered.
   */
  packageClasses({ classes }: Definitions): (string | undefined)[] {
    return classes().map(({ shipped }) => this.snapshots.identify(shipped).classAddress);
  }

  private combine(head: PlannedRdd, definitions: Definitions, last: KeyPart): Keyed {
    const places = new Map([[head, 0]]);
    const parents: number[][] = [];
    for (const { inputs } of places.keys()) {
      if (places.size > MAX_LINEAGE) return { whyComputed: `Its lineage has more than ${MAX_LINEAGE} RDDs.` };
      parents.push(inputs.map(({ rdd }) => remember(places, rdd, () => places.size)));
    }
    const steps = [last, ...Array.from(places.keys(), (rdd) => this.stepOf(rdd, definitions))];
    const whyComputed = steps.findLast((step) => step.whyComputed)?.whyComputed;
    if (whyComputed) return { whyComputed };

    const numbers = new Map<string, number>();
    const renumber = (name: string): number => remember(numbers, name, () => numbers.size);
    const described = steps.map(({ digest, numbered }) => [digest, numbered.map(renumber)]);
    return {
      digest: digestOf(JSON.stringify([this.engine, parents, described])),
      rdds: Array.from(places.keys(), ({ id }) => id),
      numbered: [...numbers.keys()],
    };
  }

  private stepOf(rdd: PlannedRdd, definitions: Definitions): KeyPart {
    if (rdd.checkpoint === "written") return this.checkpoints.get(rdd)!;
    return remember(this.steps, rdd, () => {
      const { op, counted, closures } = definitions.of(rdd);
      const site = rdd.site();
      const subject = site ? `${rdd.label} at ${basename(site.file)}:${site.line}` : rdd.label;
      const sources = rdd.inputs.length > 0 ? [] : span(0, rdd.count).map((index) => rdd.sourceData(index));
      const files = versionsOfFiles(sources);
      const doubt =
        doubtAboutOperator(op) ?? (files ? undefined : "reads a file that could change unnoticed");
      if (doubt) return { digest: "", numbered: [], whyComputed: `${subject} ${doubt}.` };

      const layout = rdd.inputs.map(({ flow, count }) => [flow, count]);
      const data = [
        op,
        rdd.count,
        layout,
        counted,
        sources.map(withDigestsForBatches),
        files,
        surroundings(),
      ];
      // Nobody notes which classes are among the records of `parallelize`.
      const classes = op === "records" ? definitions.classes() : [];
      return this.describe(subject, data, closures, definitions, classes);
    });
  }

  /** Covers the closures, and the broadcasts and classes that they lead to. `checked` must only be pure. */
  private describe(
    subject: string,
    data: unknown,
    closures: readonly (Captured | undefined)[],
    definitions: Definitions,
    checked: readonly Captured[] = [],
  ): KeyPart {
    const reached = new Set([...closures.filter((closure) => closure !== undefined), ...checked]);
    const identities = [];
    for (const { shipped, broadcasts } of reached) {
      const identity = this.snapshots.identify(shipped);
      identities.push(identity);
      for (const broadcast of broadcasts()) reached.add(broadcast);
      for (const id of identity.classes) reached.add(definitions.classes()[id]!);
    }
    const doubt = identities.find((identity) => identity.doubt)?.doubt;
    return {
      digest: digestOfData([data, closures.map(Boolean), identities.map(({ digest }) => digest)]),
      numbered: identities.flatMap(({ numbered }) => numbered),
      whyComputed: doubt && `${subject} ${doubt}.`,
    };
  }
}

function doubtAboutOperator(op: string): Doubt | undefined {
  if (op === "pipe") return "runs another program";
  return op === "custom" ? "is a source of your own, which may read anything" : undefined;
}

/** `undefined` if a file has no sure version, or is no longer as it was when it was listed. */
function versionsOfFiles(sources: readonly SourceData[]): string[] | undefined {
  const splits = sources.flatMap((data): readonly Split[] => (data && "splits" in data ? data.splits : []));
  const ids: string[] = [];
  for (const { path, size, modified } of new Set(splits.map(({ file }) => file))) {
    const version = versionOf(path);
    if (version?.size !== size || version.modified !== modified) return undefined;
    ids.push(version.id);
  }
  return ids;
}

function withDigestsForBatches(data: SourceData): unknown {
  return data && "batches" in data ? data.batches.map((batch) => digestOf(batch)) : data;
}

/** What even pure functions depend on. */
function surroundings(): unknown[] {
  const locale = Object.entries(process.env).filter(([name]) => LOCALE_VARIABLES.test(name));
  return [process.cwd(), locale.sort(), new Date().getTimezoneOffset()];
}
