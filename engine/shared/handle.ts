// A handle that is used in place of its `.value` would give `undefined` or `NaN` without a word.
import { inspect } from "node:util";
import { mistakenHandleMessage } from "../closure/messages";
import { TRAVEL, type Handle } from "../closure/contract";
import { PermanentError } from "../errors";
import { Task } from "../task/task";

/** What test runners and printers look for on any object, to tell what kind it is. */
const PROBE = /^(\$\$|@@|_|(asymmetricMatch|nodeType|tagName|hasAttribute|inspect)$)/;

/** The base of broadcasts, accumulators and `perWorker` values. A member that they lack is an error. */
export abstract class SharedHandle {
  abstract [TRAVEL](): Handle;

  [Symbol.toPrimitive](): unknown {
    return refuse(this);
  }

  hasOwnProperty(key: PropertyKey): boolean {
    return Task.current ? refuse(this, key) : Object.hasOwn(this, key);
  }

  /** @internal */
  [inspect.custom](): unknown {
    return `[${this[TRAVEL]().kind}]`;
  }
}

// Only what no class in the chain has comes as far as the proxy, so `.value` and `.add` pay nothing for it.
Object.setPrototypeOf(
  SharedHandle.prototype,
  new Proxy(
    {},
    {
      get: (base, key, handle: object): unknown =>
        key in base || !isMistake(key) ? Reflect.get(base, key, handle) : refuse(handle, key),
      set: (_, key, __, handle: object) => refuse(handle, key),
      has: (base, key) => key in base || (Task.current !== undefined && isMistake(key) && refuse({}, key)),
      ownKeys: () => (Task.current ? refuse({}) : []),
    },
  ),
);

/** Has `Object.entries` and a spread fail in a task, which would else take `value` for the only key. */
export function unlistable<Shared extends SharedHandle>(handle: Shared): Shared {
  return Object.defineProperty(handle, "<use .value>", LISTED);
}

const LISTED: PropertyDescriptor = {
  enumerable: true,
  get(this: object) {
    return refuse(this);
  },
};

function isMistake(key: string | symbol): boolean {
  if (typeof key === "symbol") return key === Symbol.iterator && Task.current !== undefined;
  // `await` asks any value for its `then`.
  return key !== "then" && (Task.current !== undefined || !PROBE.test(key));
}

function refuse(handle: object, key?: PropertyKey): never {
  const kind = handle instanceof SharedHandle ? handle[TRAVEL]().kind : undefined;
  throw new PermanentError(
    mistakenHandleMessage(kind, typeof key === "symbol" ? undefined : key?.toString()),
  );
}
