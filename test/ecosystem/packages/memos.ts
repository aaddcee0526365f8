// Each is keyed by a row's team, and gives a name.
import fastMemoize from "fast-memoize";
import _ from "lodash";
import { LRUCache } from "lru-cache";
import memoize from "memoize";
import memoizee from "memoizee";
import { memoize as micro } from "micro-memoize";
import * as R from "ramda";
import underscore from "underscore";

const shout = (name) => name.toUpperCase();
const label = (row) => shout(row.name);

const byResolver = _.memoize(label, (row) => row.team);
const byFirstArgument = underscore.memoize((_team, name) => shout(name));
const byKeyFunction = R.memoizeWith((row) => row.team, label);
const byCacheKey = memoize(label, { cacheKey: ([row]) => row.team });
const byLength = memoizee((_team, name) => shout(name), { length: 1 });
const byTransformKey = micro(label, { maxSize: 10, transformKey: ([row]) => [row.team] });
const bySerializer = fastMemoize(label, { serializer: (row) => row.team });
export const cache = new LRUCache({ max: 10, memoMethod: (_team, _stale, { context }) => label(context) });

export default {
  lodash: (row) => byResolver(row),
  underscore: (row) => byFirstArgument(row.team, row.name),
  ramda: (row) => byKeyFunction(row),
  memoize: (row) => byCacheKey(row),
  memoizee: (row) => byLength(row.team, row.name),
  "micro-memoize": (row) => byTransformKey(row),
  "fast-memoize": (row) => bySerializer(row),
  "lru-cache": (row) => cache.memo(row.team, { context: row }),
};
