// This file unpacks a file on a thread of its own, while the task's thread parses it. Readers are synchronous, so
// both threads block while they wait. The task reads the packed bytes, since only it has the file system.
import { join } from "node:path";
import {
  MessageChannel,
  receiveMessageOnPort,
  Worker,
  workerData,
  type MessagePort,
} from "node:worker_threads";
import { unpack, type Compression } from "./decompress";
import { KB } from "./limits";
import { messageOf } from "./messages";

/** Unpacked bytes come back in a ring of slots, which bounds how far the thread runs ahead. */
const SLOTS = 16;
/** A multiple of a text's block size, so that threads which share a file get the same blocks, however they unpack it. */
const SLOT_BYTES = 256 * KB;
const PIECES_AHEAD = 16;
/** A blocked thread hears no events, so only time can tell that the other has failed to start. */
const START_TIMEOUT_MS = 60_000;

const THREAD_SOURCE = `require(require("node:worker_threads").workerData.loader).load("./core.cjs").runUnpackThread();`;

/** `null` is the end of the file. */
type ToThread = Uint8Array | null;
/** The numbers are how many bytes the next slot has got, and how long they took to unpack. */
type FromThread =
  [bytes: number, milliseconds: number] | "started" | "tookPiece" | "done" | { readonly problem: string };

interface Setup {
  readonly compression: Compression;
  readonly port: MessagePort;
  readonly ring: Uint8Array;
  readonly sentToThread: Int32Array;
  readonly sentFromThread: Int32Array;
  readonly slotsRead: Int32Array;
}

/** The same as `unpack`. `onWork` is told the time that the other thread takes. */
export function* unpackOnThread(
  compression: Compression,
  pieces: Iterator<Uint8Array, void>,
  damaged: (cause: unknown) => Error,
  onWork: (milliseconds: number) => void,
): Generator<Uint8Array> {
  const { port1, port2 } = new MessageChannel();
  const ring = new Uint8Array(new SharedArrayBuffer(SLOTS * SLOT_BYTES));
  const counters = { sentToThread: counter(), sentFromThread: counter(), slotsRead: counter() };
  const setup: Setup = { compression, port: port2, ring, ...counters };
  const thread = new Worker(THREAD_SOURCE, {
    eval: true,
    execArgv: [],
    workerData: { ...setup, loader: join(__dirname, "load.cjs") },
    transferList: [port2],
  });
  thread.unref();
  const sendPiece = (): void => send<ToThread>(port1, setup.sentToThread, pieces.next().value ?? null);

  try {
    for (let count = 0; count < PIECES_AHEAD; count++) sendPiece();
    if (Atomics.wait(setup.sentFromThread, 0, 0, START_TIMEOUT_MS) === "timed-out")
      throw new Error("The thread that unpacks the file did not start.");
    for (let slot = 0, message; (message = receive<FromThread>(port1, setup.sentFromThread)) !== "done";) {
      if (message === "tookPiece") sendPiece();
      if (typeof message === "string") continue;
      if ("problem" in message) throw damaged(new Error(message.problem));
      onWork(message[1]);
      yield slotOf(ring, slot++).subarray(0, message[0]);
      increment(setup.slotsRead);
    }
  } finally {
    port1.close();
    void thread.terminate();
  }
}

export function runUnpackThread(): void {
  const { compression, port, ring, sentToThread, sentFromThread, slotsRead } = workerData as Setup;
  const report = (message: FromThread): void => send(port, sentFromThread, message);
  const waits = { milliseconds: 0 };
  function* pieces(): Generator<Uint8Array, void> {
    for (let piece; (piece = timed(waits, () => receive<ToThread>(port, sentToThread)));) {
      report("tookPiece");
      yield piece;
    }
  }

  report("started");
  try {
    let slot = 0;
    let busyUntil = performance.now();
    for (const bytes of unpack(compression, pieces(), (cause) => cause as Error)) {
      for (let at = 0; at < bytes.length; at += SLOT_BYTES) {
        while (Atomics.load(slotsRead, 0) === slot - SLOTS)
          timed(waits, () => Atomics.wait(slotsRead, 0, slot - SLOTS));
        const part = bytes.subarray(at, at + SLOT_BYTES);
        slotOf(ring, slot++).set(part);
        const before = busyUntil;
        busyUntil = performance.now() - waits.milliseconds;
        report([part.length, busyUntil - before]);
      }
    }
    report("done");
  } catch (error) {
    report({ problem: messageOf(error) });
  }
}

function timed<T>(total: { milliseconds: number }, work: () => T): T {
  const start = performance.now();
  const result = work();
  total.milliseconds += performance.now() - start;
  return result;
}

function slotOf(ring: Uint8Array, slot: number): Uint8Array {
  return ring.subarray((slot % SLOTS) * SLOT_BYTES);
}

function send<Message>(port: MessagePort, sent: Int32Array, message: Message): void {
  port.postMessage(message);
  increment(sent);
}

function receive<Message>(port: MessagePort, sent: Int32Array): Message {
  for (;;) {
    const count = Atomics.load(sent, 0);
    const received = receiveMessageOnPort(port);
    if (received) return received.message as Message;
    Atomics.wait(sent, 0, count);
  }
}

function counter(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(4));
}

function increment(count: Int32Array): void {
  Atomics.add(count, 0, 1);
  Atomics.notify(count, 0);
}
