// This file makes the empty objects that a builder fills in.
import type { Shell } from "../graph";
import type { Watched } from "../monitor/monitor";
import { dropHeldBytes } from "../values";

export function makeShell(shell: Shell): object {
  switch (shell.type) {
    case "object":
      return {};
    case "array":
      return Object.assign([], { length: shell.length });
    case "map":
      return new Map();
    case "set":
      return new Set();
    case "weakMap":
      return new WeakMap();
    case "error":
      return new Error();
    case "url":
      return new URL(shell.text);
    case "searchParams":
      return new URLSearchParams(shell.text);
    case "encoder":
      return new TextEncoder();
    case "decoder":
      return new TextDecoder(shell.encoding, shell);
    case "buffer":
      return Buffer.from(shell.bytes.buffer);
    case "clone":
      return shell.value;
  }
}

/** Bytes that a decoder holds after a task belong to another partition's first record. */
export function watchDecoder(decoder: TextDecoder): Watched {
  let hasHeld = false;
  return { name: "TextDecoder", read: () => (hasHeld ||= dropHeldBytes(decoder)), isFleeting: true };
}

/** Stands for something that could not travel, and calls `refuse` if it is used after all. */
export function makePlaceholder(refuse: () => never): object {
  return new Proxy(function () {}, new Proxy({}, { get: () => refuse }));
}
