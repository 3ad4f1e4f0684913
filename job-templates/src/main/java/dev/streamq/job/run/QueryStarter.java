package dev.streamq.job.run;

import dev.streamq.error.StreamQException;
import dev.streamq.job.cluster.JobSubmitter;
import dev.streamq.job.cluster.JobView;
import dev.streamq.job.graph.BuiltJob;
import dev.streamq.job.graph.JobBuilder;
import dev.streamq.job.graph.JobIds;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.job.options.GivenOptions;
import dev.streamq.job.state.checkpoint.Fallbacks;
import dev.streamq.job.state.checkpoint.QueryCheckpoints;
import dev.streamq.job.state.checkpoint.SettledMark;
import dev.streamq.job.state.checkpoint.Snapshot;
import dev.streamq.job.state.checkpoint.StoreProbe;
import dev.streamq.job.state.handover.Changes;
import dev.streamq.job.state.handover.StartOffsets;
import dev.streamq.job.state.replay.Predecessor;
import dev.streamq.job.state.transaction.Settlement;
import dev.streamq.job.state.transaction.TransactionIds;
import dev.streamq.yql.ast.QueryStatement;
import dev.streamq.yql.ast.Quoting;
import dev.streamq.yql.plan.QueryPlan;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Starts or resumes the query of one state directory, and returns once its job has a checkpoint.
 */
final class QueryStarter {
  private static final Duration POLL = Duration.ofMillis(100);
  static final Duration SLOT_TIMEOUT = Duration.ofMinutes(1);

  private final JobSubmitter cluster;
  private final JobBuilder jobs;
  private final ManifestStore store;
  private final DataSources sources;
  private final PrintStream out;

  QueryStarter(
      JobSubmitter cluster,
      JobBuilder jobs,
      ManifestStore store,
      DataSources sources,
      PrintStream out) {
    this.cluster = cluster;
    this.jobs = jobs;
    this.store = store;
    this.sources = sources;
    this.out = out;
  }

  void start(QueryStatement.Create statement, GivenOptions given, QueryPlan plan, String command)
      throws InterruptedException {
    Manifest last = store.load().orElse(null);
    requireNoLiveJob(statement.name(), last);
    WarmUpRun warmUp = new WarmUpRun(cluster, jobs, sources, out);
    if (last != null) {
      warmUp.cancelAll(last.queryId());
    }
    Manifest next =
        (last == null
                ? Manifest.first(statement.name(), given, plan)
                : after(wrapUp(last), given, plan))
            .pinned(new StartOffsets(sources, (kafka, topic) -> false), last)
            .from(command);
    QueryCheckpoints checkpoints = jobs.checkpoints(next.queryId());
    int generation = next.lineage().generation();
    if (next.lineage().needsWarmUp(next.started())) {
      store.save(next);
      warmUp.run(next.spec(JobIds.warmUpId(next.queryId(), next.attempt()), given.lasting()));
      store.requireCurrent();
    }
    try (BuiltJob job = jobs.build(next.spec(next.jobId(), given.lasting()), sources)) {
      store.save(next);
      // Asked again: another command may have been about to submit. If it does so later still, it
      // finds our manifest and withdraws.
      requireNoLiveJob(statement.name(), last);
      checkpoints.sweep(generation, () -> {});
      if (!cluster.submit(job.graph())) {
        throw liveJob(next.name(), next.jobId());
      }
      out.println("Job has been submitted with JobID " + next.jobId());
      try {
        store.requireCurrent();
        awaitStart(
            next.jobId(),
            checkpoints.directory(generation),
            () ->
                plan.checkpointsDisabled()
                    || (checkpoints
                            .newest(generation)
                            .filter(newest -> newest.id() > job.restoredSnapshot())
                            .isPresent()
                        && cluster.recordedCheckpoint(next.jobId()) > job.restoredSnapshot()));
        store.save(next.afterStart(!plan.checkpointsDisabled()));
      } catch (StreamQException e) {
        cluster.cancel(next.jobId());
        throw e;
      }
      checkpoints.keepOnly(List.of(generation), () -> {});
      new Fallbacks(checkpoints, generation).retireNeedless();
      out.println(
          "Query "
              + next.name()
              + (job.restoredSnapshot() == 0
                  ? " has started."
                  : " has resumed from checkpoint " + job.restoredSnapshot() + "."));
      plan.notes().forEach(out::println);
    }
  }

  private Manifest after(Manifest last, GivenOptions given, QueryPlan plan) {
    return last.next(
        given,
        plan,
        new Changes(
            sources,
            () ->
                new Predecessor(
                    last.planStarted().orElse(null),
                    jobs.checkpoints(last.queryId()).required(last.started().generation()))));
  }

  private void requireNoLiveJob(String name, @Nullable Manifest last) {
    if (last != null && !last.name().equals(name)) {
      throw StreamQException.invalid(
          "The state directory belongs to the query "
              + Quoting.name(last.name())
              + ". Give each query its own.");
    }
    if (last != null && cluster.observe(last.jobId()).state().isLive()) {
      throw liveJob(name, last.jobId());
    }
    cluster
        .liveJobs()
        .forEach(
            (jobId, jobName) -> {
              if (jobName.equals(name)) {
                throw liveJob(name, jobId);
              }
            });
  }

  /**
   * Commits or aborts the transactions that the last job left open. Also records that the job
   * started, if it took a checkpoint after the command that submitted it had died.
   */
  private Manifest wrapUp(Manifest last) {
    int generation = last.lineage().generation();
    QueryCheckpoints checkpoints = jobs.checkpoints(last.queryId());
    long snapshot = checkpoints.newest(generation).map(Snapshot::id).orElse(0L);
    if (snapshot == 0
        && last.started().checkpointed()
        && !checkpoints.hasFinished(generation, last.jobId())) {
      // Throws if the checkpoint is missing, since going on would abort the transactions that it
      // covers.
      checkpoints.required(last.started().generation());
    }
    if (!last.transactionalClusters().isEmpty()) {
      SettledMark settled =
          Settlement.settle(
              new TransactionIds(last.queryId(), generation),
              checkpoints,
              last.transactionalClusters().stream().map(sources::clientProperties).toList(),
              snapshot,
              () -> {});
      if (settled.outcome() != SettledMark.Outcome.COMMITTED) {
        out.println(settled.report());
      }
    }
    return snapshot == 0 ? last : last.afterStart(true);
  }

  private void awaitStart(String jobId, Path directory, BooleanSupplier durable)
      throws InterruptedException {
    long slotDeadline = System.nanoTime() + SLOT_TIMEOUT.toNanos();
    while (true) {
      JobView job = cluster.observe(jobId);
      boolean running = job.state() == JobView.State.RUNNING;
      if (job.state() == JobView.State.FINISHED || (running && durable.getAsBoolean())) {
        return;
      }
      boolean noSlots =
          job.state() == JobView.State.WAITING_FOR_SLOTS && System.nanoTime() > slotDeadline;
      if (noSlots || !job.state().isLive() || !job.failures().isEmpty()) {
        throw StreamQException.invalid(
            "The job did not start, and is cancelled: "
                + job.failures().stream()
                    .map(failed -> StoreProbe.explained(failed.failure(), directory).message())
                    .findFirst()
                    .orElse("it was " + job.state()));
      }
      if (running) {
        cluster.requestCheckpoint(jobId);
      }
      Thread.sleep(POLL.toMillis());
    }
  }

  private static StreamQException liveJob(String name, String jobId) {
    return new StreamQException(
        StreamQException.Code.CONFLICT,
        "The query "
            + Quoting.name(name)
            + " already has the live job "
            + jobId
            + ". End it first: flink cancel "
            + jobId);
  }
}
