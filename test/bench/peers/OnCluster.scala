import org.apache.spark.SparkContext

/** The twin of `studies/on-cluster.ts`, for `spark-submit`. */
object OnCluster {
  def main(args: Array[String]): Unit = {
    val sc = new SparkContext()
    sc.parallelize(1 to 100, 2).map((_, 1)).reduceByKey(_ + _).count()
    val Array(job, data, rounds) = args
    for (_ <- 1 to rounds.toInt) {
      val start = System.nanoTime()
      val answer = SparkJobs.run(sc, job, data, "")
      println(s"""{"answer": $answer, "seconds": ${(System.nanoTime() - start) / 1e9}}""")
    }
    sc.stop()
  }
}
