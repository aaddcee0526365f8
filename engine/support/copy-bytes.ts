// This file copies bytes to or from shared memory.
import { notInlined } from "./not-inlined";

/** As `target.set(source, offset)`, which copies shared memory several times more slowly. */
export const copyBytes = notInlined((source: Uint8Array, target: Uint8Array, offset = 0): void => {
  Buffer.from(target.buffer, target.byteOffset + offset, source.length).fill(source);
});
