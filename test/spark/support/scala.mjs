import { execFileSync } from "node:child_process";
import path from "node:path";

/** Compiles with the Scala that Spark ships. */
export function compileScala(jar, ...sources) {
  const compiler = ["scala.tools.nsc.Main", "-usejavacp", "-d", jar, ...sources];
  const classPath = path.join(process.env.SPARK_HOME, "jars", "*");
  execFileSync("java", ["-XX:TieredStopAtLevel=1", "-cp", classPath, ...compiler], { stdio: "inherit" });
  return jar;
}
