// A scheduler with a real store, whose workers are the test: it says how each task ends, one at a time.
import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { BlockWriter } from "../../../engine/local/block";
import { Eviction } from "../../../engine/local/eviction";
import { PAGE_BYTES, PagePool } from "../../../engine/local/page-pool";
import { Scheduler } from "../../../engine/local/scheduler";
import { Scratch } from "../../../engine/worker/scratch";
import { BlockStore } from "../../../engine/local/store";
import { Codec } from "../../../engine/records/codec";
import { temporaryFolder, upTo } from "../rdd/support";

const codec = new Codec({} as never);
let lastId = 0;

/** Without inputs it is a source. An input is an RDD, which is read one to one, or `shuffled(rdd)`. */
export function rdd(label: string, count: number, ...inputs) {
  const node = {
    id: ++lastId,
    label,
    count,
    inputs: inputs.map((input) => (input.flow ? input : { rdd: input, flow: "one-to-one", count })),
    storage: undefined as string | undefined,
    checkpoint: undefined as string | undefined,
    site: () => undefined,
    sourceData: () => undefined,
  };
  return Object.assign(node, { handle: new WeakRef(node) });
}

export function shuffled(parent) {
  return { rdd: parent, flow: "shuffle", count: parent.count };
}

export function persisted(node, storage = "MEMORY_AND_DISK") {
  return Object.assign(node, { storage });
}

/** Tasks go by their stage's last RDD and their partition, as `a0`. Each block takes one page, or one file. */
export class Rig {
  /** Every task that was started, in order. */
  readonly started: string[] = [];
  readonly running = new Map<string, { id; toStore; shuffleMemory; shuffles; stored; attempt }>();
  /** The running tasks that were told to stop. */
  readonly stopping = new Set<string>();
  waiting = 0;
  readonly store: BlockStore;
  readonly scheduler: Scheduler;
  private readonly scratch = new Scratch(temporaryFolder());
  private files = 0;

  constructor({ threads = 2, pages = 0 } = {}) {
    const { running, started, stopping } = this;
    this.store = new BlockStore(PagePool.create(pages * PAGE_BYTES), this.scratch);
    this.scheduler = new Scheduler(
      this.store,
      new Eviction(this.store, threads),
      {
        size: threads,
        get hasFreeWorker() {
          return running.size < threads;
        },
        start(task, { program }) {
          const name = `${program.id}${task.partition}`;
          expect([...running.keys()]).not.toContain(name);
          running.set(name, task);
          return started.push(name);
        },
        noteWaiting: (tasks) => void (this.waiting = tasks),
        stop: (id) => void stopping.add([...running].find(([, task]) => task.id === id)![0]),
      },
      4,
    );
  }

  get tasks() {
    return [...this.running.keys()];
  }

  submit(target, { partitions = upTo(target.count), onTaskStart = () => {} } = {}) {
    const controller = new AbortController();
    const accepted: number[] = [];
    const ignore = () => {};
    const done = this.scheduler.submit({
      target,
      partitions,
      consistency: {},
      signal: controller.signal,
      observer: {
        ...{ planned: ignore, stageStarted: ignore, stageEnded: ignore },
        taskStarted: () => (onTaskStart(), { ended: ignore, failed: ignore }),
      },
      bundle: ({ head }) => ({ program: { id: head.label } }) as never,
      accept: (partition, _, result) => void (result && accepted.push(partition)),
      explain: (_, { error }) => new Error(error.message, { cause: error }),
    });
    return {
      accepted,
      /** `"done"`, or the message of its error. */
      outcome: done.then(
        () => "done",
        (error) => error.message,
      ),
      cancel: () => controller.abort(new Error("cancelled")),
    };
  }

  /** Each `version` writes other records. Returns the way to report the same end again. */
  succeed(name: string, version = 0) {
    const { stored, output } = this.write(name, version);
    return this.end(name, { type: "succeeded", report: {}, stored, output });
  }

  /** The task leaves what it wrote behind, as a killed one does. */
  fail(name: string, { isPermanent = false, damagedFile = undefined, code = "" } = {}) {
    this.write(name, -1);
    const failure = { error: { message: `${name} failed`, code }, isPermanent };
    return this.end(name, { type: "failed", failure, damagedFile });
  }

  /** The task finds that the file number `index` of those that it reads is damaged. */
  failToRead(name: string, index: number) {
    return this.fail(name, { damagedFile: this.filesReadBy(name)[index] });
  }

  stop(name: string) {
    this.write(name, -1);
    return this.end(name, { type: "stopped" });
  }

  filesReadBy(name: string) {
    const { shuffles, stored } = this.running.get(name)!;
    return [...shuffles.values(), ...stored.values()].flat().flatMap(({ file }) => file ?? []);
  }

  /** Lets every task succeed, the oldest first, until none is left. Returns their names. */
  finish(version = 0) {
    const finished = [];
    for (let name; (name = this.tasks[0]); finished.push(name)) this.succeed(name, version);
    return finished;
  }

  /** Where each partition of a persisted RDD is. */
  placesOf(node) {
    return this.store
      .cacheOf(node)!
      .entries.map(({ block }) => (!block ? "none" : block.file ? "disk" : "memory"));
  }

  /** Nothing is held for a task or a run, and every page and file belongs to a block in the store. */
  expectNoBookkeeping() {
    const { store } = this;
    const outputs = [...store.outputs.values()];
    const entries = outputs.flatMap((output) => output.entries);
    const blocks = entries.flatMap((entry) => entry.block ?? []);
    expect(this.scheduler.isIdle).toBe(true);
    expect([this.tasks, this.waiting]).toEqual([[], 0]);
    for (const output of outputs) expect(output).toMatchObject({ pins: 0, readers: 0, dropped: [] });
    expect(entries.filter((entry) => entry.isBusy)).toEqual([]);
    const claimedBytes = PAGE_BYTES * store.pool.shared.owners.filter(Boolean).length;
    const heldBytes = blocks.reduce((bytes, block) => bytes + block.memoryBytes, 0);
    expect([claimedBytes, store.memoryBytes]).toEqual([heldBytes, heldBytes]);
    const files = blocks.flatMap(({ file }) => (file ? [path.basename(file)] : []));
    expect(fs.readdirSync(this.scratch.path).sort()).toEqual(files.sort());
  }

  private write(name: string, version: number) {
    expect(this.tasks).toContain(name);
    const { id, toStore, shuffleMemory } = this.running.get(name)!;
    const [batch] = codec.encodeAll([version]);
    const block = (memory: number, targets: number) => {
      const file = path.join(this.scratch.path, `${id}-${this.files++}`);
      const writer = new BlockWriter(this.store.pool, id, file, memory);
      for (const target of upTo(targets)) writer.write(target, batch);
      return writer.close();
    };
    // A worker finishes a parent's partition before its child's.
    const stored = new Map([...toStore].reverse().map(([key, memory]) => [key, block(memory, 1)]));
    return { stored, output: shuffleMemory === undefined ? [] : block(shuffleMemory, MOST_PARTITIONS) };
  }

  private end(name: string, end) {
    const { id } = this.running.get(name)!;
    this.running.delete(name);
    this.stopping.delete(name);
    const report = () => this.scheduler.taskEnded(id, end);
    report();
    return report;
  }
}

const MOST_PARTITIONS = 4;
