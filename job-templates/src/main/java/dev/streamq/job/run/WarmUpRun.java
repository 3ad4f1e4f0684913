package dev.streamq.job.run;

import dev.streamq.error.StreamQException;
import dev.streamq.job.cluster.JobSubmitter;
import dev.streamq.job.cluster.JobView;
import dev.streamq.job.graph.BuiltJob;
import dev.streamq.job.graph.JobBuilder;
import dev.streamq.job.graph.JobIds;
import dev.streamq.job.graph.JobSpec;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.state.checkpoint.Progress;
import dev.streamq.job.state.checkpoint.QueryCheckpoints;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Runs the warm-up of a replay for {@code flink run}, where no other job of the query is left, and
 * waits for it.
 */
record WarmUpRun(JobSubmitter cluster, JobBuilder jobs, DataSources sources, PrintStream out) {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration BETWEEN_REPORTS = Duration.ofSeconds(10);

  /** Ends those that an interrupted command has left. */
  void cancelAll(String queryId) throws InterruptedException {
    for (String jobId : cluster.liveJobs().keySet()) {
      if (jobId.startsWith(queryId) && JobIds.isWarmUp(jobId)) {
        cancel(jobId);
      }
    }
  }

  void run(JobSpec spec) throws InterruptedException {
    QueryCheckpoints checkpoints = jobs.checkpoints(JobIds.queryId(spec.jobId()));
    checkpoints.deleteWarmUp(spec.lineage().generation());
    try (BuiltJob job = jobs.buildWarmUp(spec, sources, true)) {
      cluster.submit(job.graph());
      out.println(
          "The job "
              + spec.jobId()
              + " builds the state from earlier messages, and writes nothing.");
      awaitArrival(spec.jobId(), () -> checkpoints.progressOfWarmUp(spec.lineage().generation()));
    } finally {
      cancel(spec.jobId());
    }
  }

  private void awaitArrival(String jobId, Supplier<Optional<Progress>> newest)
      throws InterruptedException {
    long began = System.nanoTime();
    long reported = began;
    for (Optional<Progress> progress = newest.get();
        progress.filter(Progress::parked).isEmpty();
        progress = newest.get()) {
      JobView job = cluster.observe(jobId);
      long now = System.nanoTime();
      if (!job.state().isLive()
          || (job.state() == JobView.State.WAITING_FOR_SLOTS
              && now - began > QueryStarter.SLOT_TIMEOUT.toNanos())) {
        throw StreamQException.invalid(
            "The replay failed, and the query's state is as it was: "
                + job.failures().stream()
                    .map(failed -> failed.failure().message())
                    .findFirst()
                    .orElse("its job was " + job.state()));
      }
      if (progress.isPresent() && now - reported > BETWEEN_REPORTS.toNanos()) {
        reported = now;
        out.println(progress.get().replayLeft() + " messages are left to read again.");
      }
      Thread.sleep(POLL.toMillis());
    }
  }

  private void cancel(String jobId) throws InterruptedException {
    cluster.cancel(jobId);
    while (cluster.observe(jobId).state().isLive()) {
      Thread.sleep(POLL.toMillis());
    }
  }
}
