package org.apache.spark.deploy.stagelight

import scala.collection.concurrent.TrieMap
import scala.collection.mutable
import scala.concurrent.ExecutionContext
import scala.util.{Failure, Success, Try}

import org.apache.spark
import org.apache.spark.{ExceptionFailure, FutureAction, SparkContext, TaskFailedReason, TaskKilled}
import org.apache.spark.scheduler._

/** Submits each of the engine's runs as one Spark job, and tells Node how it goes. */
final class Runs(sc: SparkContext, graph: Graph, channel: Channel) extends SparkListener {
  private val jobs = TrieMap.empty[Int, FutureAction[Unit]]
  // Only the listener's thread uses these two.
  private val runsByJob = mutable.Map.empty[Int, Int]
  private val activeStages = mutable.Map.empty[(Int, Int), Seq[(String, Any)]]

  def submit(message: Message): Unit = {
    val run = message.int("run")
    val partitions = message.ints("partitions")
    def deliver(index: Int, batches: Array[Array[Byte]]): Unit =
      channel.send(Outgoing.of("result", "run" -> run, "partition" -> partitions(index)).carrying(batches.toSeq))

    sc.setLocalProperty(Runs.RunProperty, run.toString)
    sc.setLocalProperty(Runs.BroadcastsProperty, message.text("broadcasts"))
    val stage = graph.stage(message.int("stage"))
    Try(graph.at(message.child("origin"))(sc.submitJob(stage, Runs.Gather, partitions, deliver, ()))) match {
      case Success(job) =>
        jobs(run) = job
        job.onComplete(finish(run, _))(ExecutionContext.parasitic)
      case failure =>
        channel.send(Outgoing.of("eventsEnded", "run" -> run))
        finish(run, failure)
    }
  }

  def cancel(run: Int): Unit = jobs.get(run).foreach(_.cancel())

  private def finish(run: Int, outcome: Try[_]): Unit = {
    jobs -= run
    val event = Outgoing.of("runEnded", "run" -> run)
    channel.send(outcome match {
      case Failure(error) => TaskFailed.attach(event, error)
      case _ => event
    })
  }

  override def onJobStart(event: SparkListenerJobStart): Unit =
    for (run <- runOf(event.properties)) runsByJob(event.jobId) = run

  override def onJobEnd(event: SparkListenerJobEnd): Unit =
    for (run <- runsByJob.remove(event.jobId)) channel.send(Outgoing.of("eventsEnded", "run" -> run))

  override def onStageSubmitted(event: SparkListenerStageSubmitted): Unit = {
    val info = event.stageInfo
    for (run <- runOf(event.properties); stage <- graph.stageEndingWith(info.rddInfos.head.id)) {
      val names = Seq("run" -> run, "stage" -> stage)
      activeStages((info.stageId, info.attemptNumber())) = names
      channel.send(Outgoing.of("stageStarted", names :+ ("tasks" -> info.numTasks): _*))
    }
  }

  override def onStageCompleted(event: SparkListenerStageCompleted): Unit = {
    val info = event.stageInfo
    for (names <- activeStages.remove((info.stageId, info.attemptNumber())) if info.failureReason.isEmpty)
      channel.send(Outgoing.of("stageEnded", names: _*))
  }

  override def onTaskStart(event: SparkListenerTaskStart): Unit =
    for (names <- activeStages.get((event.stageId, event.stageAttemptId))) {
      val info = event.taskInfo
      val fields = Seq("task" -> info.taskId, "partition" -> info.partitionId, "attempt" -> info.attemptNumber)
      channel.send(Outgoing.of("taskStarted", names ++ fields: _*))
    }

  override def onTaskEnd(event: SparkListenerTaskEnd): Unit = {
    val succeeded = event.reason == spark.Success
    val ended = Outgoing.of("taskEnded", "task" -> event.taskInfo.taskId, "succeeded" -> succeeded)
    channel.send(event.reason match {
      case failure: ExceptionFailure if failure.exception.nonEmpty => TaskFailed.attach(ended, failure.exception.get)
      case _: TaskKilled | spark.Success => ended
      case other: TaskFailedReason => TaskFailed.attach(ended, other.toErrorString, isPermanent = false)
    })
  }

  private def runOf(properties: java.util.Properties): Option[Int] =
    Option(properties).flatMap(all => Option(all.getProperty(Runs.RunProperty))).map(_.toInt)
}

object Runs {
  val RunProperty = "stagelight.run"
  val BroadcastsProperty = "stagelight.broadcasts"

  /** Not a lambda, whose bytecode Spark would inspect for every job. */
  private object Gather extends (Iterator[(BatchKey, Array[Byte])] => Array[Array[Byte]]) with Serializable {
    def apply(output: Iterator[(BatchKey, Array[Byte])]): Array[Array[Byte]] = output.map(_._2).toArray
  }
}
