// Code that takes a partition for an array, as `records.length` or lodash's `chunk` does, would find it empty.

type Records = IterableIterator<unknown>;

/** Has an iterator hold its remaining records, by index too, once its `length` or its first index is read. */
export function arrayLike(records: Records): Records {
  return Object.defineProperties(records, MEMBERS_OF_AN_ARRAY);
}

const MEMBERS_OF_AN_ARRAY: PropertyDescriptorMap = {
  length: {
    configurable: true,
    get(this: Records) {
      return hold(this).length;
    },
  },
  0: {
    configurable: true,
    get(this: Records) {
      return hold(this)[0];
    },
  },
};

function hold(records: Records): unknown[] {
  const all = [...records];
  const rest = all.values();
  for (const name of Object.keys(MEMBERS_OF_AN_ARRAY)) Reflect.deleteProperty(records, name);
  // As with an array, each loop starts afresh.
  Object.assign(records, all, {
    length: all.length,
    next: () => rest.next(),
    [Symbol.iterator]: () => all.values(),
  });
  return all;
}
