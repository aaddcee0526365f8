// A package that the driver has called is watched for counters, and only its own count.
import _ from "lodash";
import { expect, it } from "vitest";
import { sharedContext } from "../rdd/support";

const sc = sharedContext();
const options = { encoding: "utf8" as BufferEncoding };
_.merge(options, { encoding: "hex" });

it("a task may use Node's buffers, whose pool lodash leads to", async () => {
  const sizeOf = (text: string) => _.size(Buffer.from(text).toString(options.encoding));
  expect(await sc.parallelize(["a", "bc"]).map(sizeOf).collect()).toEqual([2, 4]);
});
