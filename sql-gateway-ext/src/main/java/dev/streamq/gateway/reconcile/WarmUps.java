package dev.streamq.gateway.reconcile;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.admin.BrokerException;
import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Job;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.query.Revision;
import dev.streamq.gateway.query.WarmUp;
import dev.streamq.gateway.registry.QueryStore;
import dev.streamq.job.cluster.Cluster;
import dev.streamq.job.cluster.JobView;
import dev.streamq.job.graph.JobIds;
import dev.streamq.job.state.handover.Advice;
import java.time.InstantSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out what the {@link WarmUpDecider} chooses. */
record WarmUps(QueryStore store, Cluster cluster, QueryResources resources, InstantSource clock) {
  private static final Logger LOG = LoggerFactory.getLogger(WarmUps.class);

  WarmUpDecider.Step observe(Query query) {
    WarmUp warmUp = query.warmUp();
    if (warmUp == null || warmUp.job() == null) {
      return WarmUpDecider.Step.NONE;
    }
    JobView job = cluster.observe(warmUp.job().id());
    return resources
        .newestOfWarmUp(query.id(), warmUp.generation())
        .map(newest -> new WarmUpDecider.Step(job, newest.id(), newest.parked()))
        .orElse(new WarmUpDecider.Step(job, 0, false));
  }

  void act(Query query, Action.WarmUpEffect effect) {
    switch (effect) {
      case BEGIN -> begin(query, requireNonNull(query.warmingRevision()));
      case STEP ->
          step(query, requireNonNull(query.warmUp()), requireNonNull(query.warmingRevision()));
      case RULE_OUT -> ruleOut(query, requireNonNull(query.warmUp()));
      case CANCEL -> cluster.cancel(requireNonNull(requireNonNull(query.warmUp()).job()).id());
      case END -> end(query, requireNonNull(query.warmUp()));
    }
  }

  private void ruleOut(Query query, WarmUp warmUp) {
    Job job = requireNonNull(warmUp.job());
    Job denied = job.denied(cluster.takeUp(job.id()), clock.millis());
    store.replace(query, query.edit(next -> next.warmUp = warmUp.withJob(denied)));
  }

  private void begin(Query query, Revision revision) {
    resources.deleteWarmUp(query.id(), revision.generation());
    boolean full =
        query.intent().upcoming() != null
            && cluster.freeSlots() < resources.slotsOf(query, revision);
    store.replace(
        query,
        query.edit(
            next -> {
              next.warmUp = WarmUp.of(revision, clock.millis());
              if (full) {
                WarmUpDecider.cutOver(next);
              }
            }));
  }

  private void step(Query query, WarmUp warmUp, Revision revision) {
    boolean last = query.intent().upcoming() == null;
    if (query.job() != null && query.job().phase() == Job.Phase.RUNNING) {
      cluster.checkpoint(query.job().id(), Timeouts.FINAL_CHECKPOINT);
    }
    String jobId = JobIds.warmUpId(query.id(), query.execution().warmUps() + 1);
    QueryResources.Launch launch;
    try {
      launch = resources.buildWarmUp(query, revision, jobId, last);
    } catch (RuntimeException e) {
      fail(query, warmUp, e);
      return;
    }
    try (launch) {
      Job job =
          new Job(
              jobId,
              revision,
              query.intent().restartRequests(),
              launch.restoredSnapshot(),
              Job.Phase.SUBMITTING,
              clock.millis(),
              0,
              0,
              0,
              Job.FORMAT);
      WarmUp stepping = warmUp.stepping(job, last, launch.messagesToReplay());
      Query recorded =
          query.edit(
              next -> {
                next.warmUps++;
                next.warmUp = stepping;
              });
      if (store.replace(query, recorded)) {
        submit(recorded, stepping, job, launch);
      }
    }
  }

  private void submit(Query query, WarmUp warmUp, Job job, QueryResources.Launch launch) {
    try {
      Job.Phase phase = launch.submit() ? Job.Phase.STARTING : Job.Phase.ABANDONED;
      store.replace(
          query,
          query.edit(next -> next.warmUp = warmUp.withJob(job.entering(phase, clock.millis()))));
    } catch (StreamQException e) {
      // Even a refusal may come from a cluster that went on to accept the job.
      fail(query, warmUp.withJob(job.entering(Job.Phase.ABANDONED, clock.millis())), e);
    }
  }

  private void fail(Query query, WarmUp warmUp, RuntimeException cause) {
    StreamQException.Code code = cause instanceof StreamQException known ? known.code() : null;
    boolean passing = code == StreamQException.Code.UNAVAILABLE || cause instanceof BrokerException;
    LOG.warn(
        "Query {}: cannot start a warm-up. {}",
        query.name(),
        Failures.describe(cause),
        code != null || passing ? null : cause);
    String reason =
        Failures.describe(cause)
            + (code == StreamQException.Code.MISSING ? Advice.IF_CHECKPOINT_IS_MISSING : "");
    store.replace(
        query,
        query.edit(
            next -> next.warmUp = WarmUpDecider.failed(warmUp, reason, !passing, clock.millis())));
  }

  private void end(Query query, WarmUp warmUp) {
    Query next = WarmUpDecider.ended(query, warmUp);
    boolean takenOver =
        query.execution().started().generation() == warmUp.generation()
            || (query.job() != null && query.job().revision().generation() == warmUp.generation());
    if (!takenOver) {
      resources.deleteWarmUp(query.id(), warmUp.generation());
    }
    if (query.intent().upcoming() != null && next.intent().upcoming() == null) {
      store.rejected(query, requireNonNull(warmUp.rejection()));
    }
    store.replace(query, next);
  }
}
