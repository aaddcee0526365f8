// Loading these takes about 25 ms on each thread, which most jobs can do without. `import()` will not do, since
// listing and reading cannot wait.
/* eslint-disable @typescript-eslint/no-require-imports */
import type * as Fflate from "fflate";
import type Picomatch from "picomatch";

export const loadFflate = (): typeof Fflate => require("fflate") as typeof Fflate;
export const loadPicomatch = (): typeof Picomatch => require("picomatch") as typeof Picomatch;
