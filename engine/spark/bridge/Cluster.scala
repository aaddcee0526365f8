package org.apache.spark.deploy.stagelight

import scala.util.Try

import org.apache.spark.SparkContext
import org.apache.spark.deploy.DeployMessages.{MasterStateResponse, RequestMasterState}
import org.apache.spark.deploy.master.Master
import org.apache.spark.rpc.RpcAddress

/** How much there is to run on. */
final case class Cluster(parallelism: Int, coresPerExecutor: Int)

object Cluster {
  private val PollMillis = 50L

  /** Waits for the first executor, unless executors are only started on demand. Node sets the deadline. */
  def await(sc: SparkContext): Cluster = {
    if (sc.isLocal) return Cluster(sc.defaultParallelism, SparkContext.numDriverCores(sc.master))
    val conf = sc.getConf
    def setting(name: String) = conf.getOption(name).map(_.toInt)
    if (!conf.getBoolean("spark.dynamicAllocation.enabled", false)) {
      while (!sc.isStopped && sc.getExecutorIds().isEmpty) Thread.sleep(PollMillis)
    }
    sc.assertNotStopped()

    // Spark's own default counts only the executors that happen to be up, and partitions must not depend on timing.
    val workers = standaloneCores(sc)
    val offered = Option.when(workers.nonEmpty)((workers.sum +: setting("spark.cores.max").toSeq).min)
    Cluster(
      setting("spark.default.parallelism").orElse(offered).getOrElse(sc.defaultParallelism),
      setting("spark.executor.cores").orElse(workers.maxOption).getOrElse(1)
    )
  }

  /** The cores of each of a standalone master's workers. A standby master knows none. */
  private def standaloneCores(sc: SparkContext): Seq[Int] =
    if (!sc.master.startsWith("spark://")) Nil
    else
      sc.master.stripPrefix("spark://").split(',').toSeq.flatMap { address =>
        Try {
          val master = sc.env.rpcEnv.setupEndpointRef(RpcAddress.fromSparkURL(s"spark://$address"), Master.ENDPOINT_NAME)
          master.askSync[MasterStateResponse](RequestMasterState).workers.toSeq.filter(_.isAlive()).map(_.cores)
        }.getOrElse(Nil)
      }
}
