// Masters other than the test cluster's.
import { randomUUID } from "node:crypto";
import { Context } from "stagelight";
import { expect, onTestFinished, test } from "vitest";
import { startCluster } from "./support/cluster.mjs";
import { SPARK_CONF } from "./support/spark";

test("a cluster with a secret runs the jobs that know it, here with Kryo, and tells others why not", async () => {
  const authentication = { "spark.authenticate": "true", "spark.authenticate.secret": randomUUID() };
  const { url, stop } = await startCluster(authentication);
  onTestFinished(stop);
  expect(() => new Context({ master: url, sparkConf: SPARK_CONF })).toThrow(
    /does not answer[^]*spark\.authenticate/,
  );

  const kryo = { "spark.serializer": "org.apache.spark.serializer.KryoSerializer" };
  const sc = new Context({ master: url, sparkConf: { ...SPARK_CONF, ...authentication, ...kryo } });
  onTestFinished(() => sc.stop());
  const remainders = sc.range(0, 100, 1, 4).map((n) => n % 7);
  expect(await remainders.cache().distinct().sum()).toBe(21);
});
