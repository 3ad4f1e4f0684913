package dev.streamq.job.test;

import dev.streamq.connector.memory.MemoryCluster;
import dev.streamq.connector.source.split.SkippedRange;
import dev.streamq.error.StreamQException;
import dev.streamq.job.graph.BuiltJob;
import dev.streamq.job.graph.JobBuilder;
import dev.streamq.job.graph.JobIds;
import dev.streamq.runtime.skip.Skip;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.jspecify.annotations.Nullable;

/**
 * A Flink SQL body, which runs as the job that it would be in production. A checkpoint pushes each
 * step through that job.
 */
final class TestedFlinkSql implements TestedJob {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Duration RETRY = Duration.ofMillis(10);

  private final CompiledQuery query;
  private final JobID jobId;
  private final Sandbox sandbox;
  private final JobBuilder jobs;
  private final MiniCluster flink;
  private @Nullable BuiltJob job;
  private CompletableFuture<JobResult> result = new CompletableFuture<>();
  private List<MemoryCluster.Reader> readers = List.of();

  TestedFlinkSql(
      CompiledQuery query, String jobId, Sandbox sandbox, JobBuilder jobs, MiniCluster flink) {
    this.query = query;
    this.jobId = JobID.fromHexString(jobId);
    this.sandbox = sandbox;
    this.jobs = jobs;
    this.flink = flink;
  }

  @Override
  public void start() throws Exception {
    job =
        jobs.withoutStart(
            jobId.toHexString(), query.name(), query.plan(), query.options(), sandbox.sources());
    job.graph().getJobConfiguration().set(RestartStrategyOptions.RESTART_STRATEGY, "none");
    flink.submitJob(job.graph()).get();
    result = flink.requestJobResult(jobId);
    // All tasks run once there is a checkpoint.
    checkpoint();
    readers = sandbox.takeReaders();
  }

  @Override
  public boolean catchUp() throws Exception {
    boolean any = false;
    for (MemoryCluster.Reader reader : readers) {
      CompletableFuture<Boolean> read = reader.catchUp();
      await(read);
      if (read.getNow(false)) {
        any = true;
        checkpoint();
      }
    }
    return any;
  }

  @Override
  public void settle() throws Exception {
    for (MemoryCluster.Reader reader : readers) {
      await(reader.settle());
    }
    checkpoint();
  }

  /** Flink refuses a checkpoint while tasks start, and while they fail. */
  private void checkpoint() throws Exception {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      try {
        await(flink.triggerCheckpoint(jobId));
        return;
      } catch (ExecutionException e) {
        if (System.nanoTime() - deadline > 0) {
          throw e;
        }
        await(
            new CompletableFuture<Boolean>()
                .completeOnTimeout(true, RETRY.toMillis(), TimeUnit.MILLISECONDS));
        if (result.isDone()) {
          return;
        }
      }
    }
  }

  /** Returns early if the job has finished, and throws if it has failed. */
  private void await(CompletableFuture<?> step) throws Exception {
    try {
      CompletableFuture.anyOf(result, step).get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw new StreamQException(
          StreamQException.Code.UNAVAILABLE,
          "One step has taken over " + PATIENCE.toMinutes() + " minutes.",
          e);
    }
    if (result.isDone()) {
      result.get().toJobExecutionResult(TestedFlinkSql.class.getClassLoader());
    }
  }

  @Override
  public Stream<SkippedRange> skipped() {
    return jobs.checkpoints(JobIds.queryId(jobId.toHexString())).progress(1).stream()
        .flatMap(progress -> progress.skipsByHolder().values().stream())
        .flatMap(List::stream)
        .map(Skip::range);
  }

  @Override
  public void close() {
    if (job != null) {
      // It may have ended, or never have been submitted.
      flink
          .cancelJob(jobId)
          .thenCompose(cancelled -> result)
          .handle((ended, refusal) -> true)
          .completeOnTimeout(false, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
          .join();
      job.close();
    }
  }
}
