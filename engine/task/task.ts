// This file holds the state of one running task.
import { AsyncLocalStorage } from "node:async_hooks";
import type { TaskMetrics } from "../plan/events";
import type { Codec } from "../records/codec";
import type { TallyScope } from "../shared/tally";
import type { TaskHost } from "./host";
import { Pieces } from "./pieces";
import { Place } from "./place";
import type { Program, TaskMemory, TaskSpec } from "./program";

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- The types were checked where the job was written.
export type UserFunction = (...args: any[]) => unknown;

export interface Culprit {
  readonly error: unknown;
  readonly place: Place;
  readonly record: string | undefined;
}

/** Calls that overlap with other work, as `mapAsync`'s do, carry their place with them. */
const asyncPlace = new AsyncLocalStorage<Place>();

/** The state of one running attempt. */
export class Task {
  readonly metrics: TaskMetrics = {
    recordsIn: 0,
    bytesIn: 0,
    recordsOut: 0,
    bytesOut: 0,
    shuffleBytesIn: 0,
    spilledBytes: 0,
    partitions: [],
  };
  readonly memory: TaskMemory;
  readonly places: Place[] = [];
  readonly pieces: Pieces | undefined;
  resultSize = 0;
  culprit: Culprit | undefined;
  /** Set once a user's generator has given a record: it may change that object and give it again. */
  recordsAreLent = false;
  private activePlace: Place | undefined;
  private readonly cleanups: (() => unknown)[] = [];

  constructor(
    readonly spec: TaskSpec,
    readonly program: Program,
    readonly host: TaskHost,
    readonly codec: Codec,
    private readonly closures: ReadonlyMap<string, { readonly value: unknown }>,
  ) {
    this.memory = program.memory;
    this.pieces = host.pieces && new Pieces(this, host.pieces);
  }

  /** The place whose code is running now. */
  get place(): Place | undefined {
    return asyncPlace.getStore() ?? this.activePlace;
  }

  newPlace(scope: TallyScope, closure: string | undefined): Place {
    const place = new Place(scope, closure);
    this.places.push(place);
    this.activePlace ??= place;
    return place;
  }

  /** The task's pieces, if it is this place's records that are cut. */
  piecesAt({ scope: [owner, id, part] }: Place): Pieces | undefined {
    const isCut = owner === "rdd" && part === 0 && id === this.host.pieces?.cut.nodes.at(-1);
    return isCut ? this.pieces : undefined;
  }

  /** The values that the driver captured under `digest`. */
  closure<Values extends unknown[]>(digest: string | undefined): Values {
    return (digest === undefined ? [] : this.closures.get(digest)!.value) as Values;
  }

  enter(place: Place): void {
    this.activePlace = place;
  }

  /** `f`, such that accumulators know where it runs. Without accumulators that is `f` itself, which V8 can inline. */
  placed<F extends UserFunction>(place: Place, f: F): F {
    if (!this.program.hasAccumulators) return f;
    return ((...args: unknown[]) => {
      this.activePlace = place;
      return f(...args);
    }) as F;
  }

  placedAsync(place: Place, f: UserFunction): UserFunction {
    return this.program.hasAccumulators ? (record: unknown) => asyncPlace.run(place, f, record) : f;
  }

  /** Notes where an error came from, unless a place further upstream already has. Returns the error. */
  blame(error: unknown, place: Place, ...record: [unknown?]): unknown {
    if (!this.culprit || this.culprit.error !== error) {
      const shown = record.length > 0 ? place.preview(record[0], this.getsPartialRecords(place)) : undefined;
      this.culprit = { error, place, record: shown };
    }
    return error;
  }

  /** A failing record is one that came in, and may lack fields even if those that go out do not. */
  private getsPartialRecords({ node, isPartial }: Place): boolean {
    const { nodes, head } = this.program;
    const inputs = node === undefined ? [{ node: head }] : (nodes.get(node)?.inputs ?? []);
    return isPartial || inputs.some((input) => nodes.get(input.node)?.isPartial);
  }

  /** A record that is safe to hold on to. */
  keep<T>(record: T): T {
    return this.recordsAreLent ? this.codec.copy(record) : record;
  }

  /** Runs `cleanup` when the task ends, however it ends. If it throws, the task fails. */
  defer(cleanup: () => unknown): void {
    this.cleanups.push(cleanup);
  }

  async cleanUp(): Promise<void> {
    const errors: unknown[] = [];
    for (let cleanup; (cleanup = this.cleanups.pop());) {
      try {
        await cleanup();
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
  }
}
