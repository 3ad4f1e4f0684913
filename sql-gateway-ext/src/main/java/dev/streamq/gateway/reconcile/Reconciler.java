package dev.streamq.gateway.reconcile;

import static java.util.Objects.requireNonNull;

import dev.streamq.connector.admin.BrokerException;
import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Halt;
import dev.streamq.gateway.query.Job;
import dev.streamq.gateway.query.OpenTransactions;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.query.Redrives;
import dev.streamq.gateway.query.Revision;
import dev.streamq.gateway.query.WarmUp;
import dev.streamq.gateway.registry.QueryStore;
import dev.streamq.job.cluster.Cluster;
import dev.streamq.job.cluster.ClusterUnreachableException;
import dev.streamq.job.cluster.JobView;
import dev.streamq.job.graph.JobIds;
import dev.streamq.job.state.checkpoint.SettledMark;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes one query one step towards what the registry says. It keeps nothing in memory that a step
 * depends on, so a crash between any two steps, or within one, changes nothing. The steps of one
 * query must not overlap.
 */
public final class Reconciler {
  private static final Logger LOG = LoggerFactory.getLogger(Reconciler.class);
  private static final Duration AT_ONCE = Duration.ZERO;
  private static final Duration SHORTLY = Duration.ofMillis(20);
  private static final Duration AFTER_TROUBLE = Duration.ofSeconds(1);

  private final QueryStore store;
  private final Cluster cluster;
  private final QueryResources resources;
  private final InstantSource clock;
  private final Timeouts timeouts;
  private final Decider decider;
  private final Observer observer;
  private final WarmUpDecider warmUpDecider;
  private final WarmUps warmUps;
  private final ObservedJobs observedJobs;

  /** By query, the last reason for waiting that was logged. */
  private final Map<String, String> waits = new ConcurrentHashMap<>();

  private volatile boolean draining;

  public Reconciler(
      QueryStore store,
      Cluster cluster,
      QueryResources resources,
      ObservedJobs observedJobs,
      InstantSource clock,
      Timeouts timeouts) {
    this.observedJobs = observedJobs;
    this.store = store;
    this.cluster = cluster;
    this.resources = resources;
    this.clock = clock;
    this.timeouts = timeouts;
    this.decider = new Decider(timeouts);
    this.warmUpDecider = new WarmUpDecider(timeouts);
    this.warmUps = new WarmUps(store, cluster, resources, clock);
    this.observer = new Observer(store, cluster, resources, observedJobs, clock);
  }

  /**
   * From now on every job stops after a last snapshot, and none starts. The queries resume with the
   * next reconciler.
   */
  public void drain() {
    draining = true;
  }

  /** Returns how long to wait before the next step; empty once the query is gone. */
  Optional<Duration> step(String queryId) {
    Query query = null;
    try {
      query = store.byId(queryId).orElse(null);
      if (query == null) {
        observedJobs.forget(queryId);
        waits.remove(queryId);
        return Optional.empty();
      }
      Observation seen = observer.observe(query, draining);
      boolean jobGone = query.job() != null && !seen.job().state().isLive();
      if (jobGone && cancelsUnrecordedJobs(query)) {
        return Optional.of(AFTER_TROUBLE);
      }
      Action action = choose(query, seen);
      boolean runsSteadily =
          action instanceof Action.Idle
              && query.warmUp() == null
              && isRunning(query)
              && seen.job().state() == JobView.State.RUNNING;
      Duration pause = act(query, action);
      waits.remove(queryId);
      return Optional.of(
          pause.multipliedBy(runsSteadily ? Timeouts.slowdown(observedJobs.count()) : 1));
    } catch (RuntimeException e) {
      if (e instanceof ClusterUnreachableException) {
        observedJobs.unreachable(queryId);
      }
      logWait(queryId, query, e);
      return Optional.of(AFTER_TROUBLE);
    }
  }

  private Action choose(Query query, Observation seen) {
    Action first = warmUpDecider.decide(query, seen, warmUps.observe(query));
    if (!(first instanceof Action.Idle waiting)) {
      return first;
    }
    Action second = decider.decide(query, seen);
    return second instanceof Action.Idle idle && idle.time().compareTo(waiting.time()) > 0
        ? first
        : second;
  }

  /** A step is tried again every second, so each cause is logged only when it is new. */
  private void logWait(String queryId, @Nullable Query query, RuntimeException cause) {
    String reason = Failures.describe(cause);
    if (!reason.equals(waits.put(queryId, reason))) {
      boolean foreseen =
          cause instanceof StreamQException || cause instanceof ClusterUnreachableException;
      LOG.warn(
          "Query {}, job {}: waits. {}",
          query == null ? queryId : query.name(),
          query == null || query.job() == null ? "none" : job(query).id(),
          reason,
          foreseen ? null : cause);
    }
  }

  /**
   * Cancels the query's live jobs that its record does not name, and returns whether there were
   * any. This happens after the registry is restored from a backup. The query's files and
   * transactions must not be touched while such a job runs.
   */
  private boolean cancelsUnrecordedJobs(Query query) {
    List<String> live =
        cluster.liveJobs().keySet().stream()
            .filter(id -> id.startsWith(query.id()) && !query.jobIds().contains(id))
            .toList();
    live.forEach(cluster::cancel);
    return !live.isEmpty();
  }

  private Duration act(Query query, Action action) {
    if (action instanceof Action.Idle idle) {
      return idle.time();
    }
    if (action instanceof Action.Save save) {
      return save(query, save.next());
    }
    if (action instanceof Action.WarmUpEffect effect) {
      if (effect != Action.WarmUpEffect.CANCEL && cancelsUnrecordedJobs(query)) {
        return AFTER_TROUBLE;
      }
      warmUps.act(query, effect);
      return effect == Action.WarmUpEffect.CANCEL ? SHORTLY : AT_ONCE;
    }
    return switch ((Action.Effect) action) {
      case START ->
          cancelsUnrecordedJobs(query)
              ? AFTER_TROUBLE
              : launch(query, JobIds.jobId(query.id(), query.execution().attempts() + 1));
      case RESUBMIT -> launch(query, job(query).id());
      case RULE_OUT -> {
        Job job = job(query).denied(cluster.takeUp(job(query).id()), clock.millis());
        yield save(query, query.edit(next -> next.job = job));
      }
      case REQUEST_CHECKPOINT -> {
        cluster.requestCheckpoint(job(query).id());
        yield SHORTLY;
      }
      case STOP ->
          cluster.stop(
                  job(query).id(),
                  resources.snapshotDirectory(query.id(), job(query).revision().generation()),
                  timeouts.stop())
              ? AT_ONCE
              : turnToCancelling(query);
      case FINAL_CHECKPOINT -> {
        cluster.checkpoint(job(query).id(), Timeouts.FINAL_CHECKPOINT);
        yield turnToCancelling(query);
      }
      case CANCEL -> {
        cluster.cancel(job(query).id());
        yield SHORTLY;
      }
      case SETTLE_TRANSACTIONS ->
          settleTransactions(query, requireNonNull(query.execution().transactions()));
      case AUDIT -> audit(query, job(query));
      case ROLL_BACK -> {
        store.rejected(query, requireNonNull(query.intent().rejection()));
        yield save(query, Transitions.rolledBack(query));
      }
      case DISCARD -> discard(query);
    };
  }

  private Duration launch(Query query, String jobId) {
    QueryResources.Launch launch;
    try {
      // Store the skipped ranges now, since the next job's checkpoints may no longer hold them.
      resources.absorbSkips(query);
      Optional<Redrives> ended = query.job() == null ? endedRedrive(query) : Optional.empty();
      if (ended.isPresent()) {
        return save(query, query.edit(next -> next.redrives = ended.get()));
      }
      launch = resources.build(query, jobId);
    } catch (RuntimeException e) {
      return cannotStart(query, e);
    }
    try (launch) {
      if (query.job() != null) {
        return submit(query, launch);
      }
      Revision revision = query.revision();
      try {
        resources.keepOnly(
            query.id(),
            withWarmUp(query, revision.generation(), query.execution().started().generation()));
        resources.sweep(query.id(), revision.generation());
      } catch (StreamQException e) {
        return cannotStart(query, e);
      }
      Query recorded =
          query.edit(
              next -> {
                next.attempts++;
                next.job =
                    new Job(
                        jobId,
                        revision,
                        query.intent().restartRequests(),
                        launch.restoredSnapshot(),
                        Job.Phase.SUBMITTING,
                        clock.millis(),
                        0,
                        0,
                        clock.millis() + Timeouts.AUDIT_INTERVAL.toMillis(),
                        Job.FORMAT);
              });
      return store.replace(query, recorded) ? submit(recorded, launch) : AT_ONCE;
    }
  }

  /**
   * Between two jobs, a redrive ends if it is done, or if the next job cannot restore its state.
   */
  private Optional<Redrives> endedRedrive(Query query) {
    Redrives redrives = query.intent().redrives();
    return Optional.ofNullable(redrives.active())
        .map(active -> resources.progressOf(query, active))
        .filter(mark -> mark.done() || redrives.activeIn(query.revision().generation()) == null)
        .map(redrives::endedAt);
  }

  private Duration submit(Query query, QueryResources.Launch launch) {
    try {

      boolean accepted = launch.submit();
      return save(
          query,
          Transitions.entering(
              query,
              job(query),
              accepted ? Job.Phase.STARTING : Job.Phase.ABANDONED,
              clock.millis()));
    } catch (StreamQException e) {
      return cannotStart(query, e);
    }
  }

  private Duration cannotStart(Query query, RuntimeException cause) {
    // The transition is logged with its reason. Only a failure that nobody foresaw needs its trace.
    if (!(cause instanceof StreamQException || cause instanceof BrokerException)) {
      LOG.warn("Query {}: cannot build a job", query.name(), cause);
    }
    return save(
        query,
        query.edit(
            next -> {
              // Even a refusal may come from a cluster that went on to accept the job.
              next.job =
                  next.job == null ? null : next.job.entering(Job.Phase.ABANDONED, clock.millis());
              Transitions.cannotStart(query, next, cause, clock.millis());
            }));
  }

  private Duration turnToCancelling(Query query) {
    return save(
        query, Transitions.entering(query, job(query), Job.Phase.CANCELLING, clock.millis()));
  }

  private Duration settleTransactions(Query query, OpenTransactions open) {
    SettledMark settled;
    try {
      settled =
          resources.settle(
              query.id(),
              open.generation(),
              Settling.clustersToAsk(query, open),
              Settling.needsSnapshot(query, open) ? open.snapshot() : 0);
    } catch (RuntimeException e) {
      return save(query, Settling.failed(query, open, Failures.describe(e), clock.millis()));
    }
    return save(query, Settling.done(query, settled));
  }

  private Duration audit(Query query, Job job) {
    if (job.auditAt() == Job.AFTER_FAILURE && job.revision().checkpointed()) {
      // Flink pauses a restarted source until the next checkpoint, and after a task's failure does
      // not take that checkpoint early.
      cluster.requestCheckpoint(job.id());
    }
    if (!job.revision().transactionalClusters().isEmpty()) {
      try {
        resources.retireOlderSnapshots(query.id(), job.revision().generation());
      } catch (StreamQException e) {
        LOG.debug("Query {}: cannot retire old snapshots now", query.name(), e);
      }
    }
    return save(
        query,
        query.edit(
            next ->
                next.job = job.withAuditAt(clock.millis() + Timeouts.AUDIT_INTERVAL.toMillis())));
  }

  private Duration discard(Query query) {
    store.discarded(query, resources.offsets(query));
    if (query.execution().transactions() != null) {
      // Its last snapshot says which of them to commit.
      return save(query, query.edit(next -> next.fate = Query.Fate.DROPPED));
    }
    resources.deleteFiles(query.id());
    store.remove(query.id());
    return AT_ONCE;
  }

  /**
   * Stores the next record. If a statement has changed the record meanwhile, nothing is stored and
   * the next step decides again.
   */
  private Duration save(Query query, Query next) {
    if (query.job() != null && next.job() == null && next.haltReason() == Halt.Reason.COMPLETED) {
      resources.absorbLastSkips(query.id(), query.job());
    }
    if (!store.replace(query, next)) {
      return AT_ONCE;
    }
    int generation = next.execution().started().generation();
    if (!next.execution().started().equals(query.execution().started())) {
      // The previous generation's files may be deleted only after the new generation is recorded.
      resources.keepOnly(query.id(), withWarmUp(next, generation));
    }
    if (isRunning(next) && !isRunning(query)) {
      resources.retireOlderSnapshots(query.id(), generation);
    }
    return AT_ONCE;
  }

  private static List<Integer> withWarmUp(Query query, Integer... generations) {
    return Stream.concat(
            Stream.of(generations), Stream.ofNullable(query.warmUp()).map(WarmUp::generation))
        .toList();
  }

  private static Job job(Query query) {
    return requireNonNull(query.job());
  }

  private static boolean isRunning(Query query) {
    return query.job() != null && query.job().phase() == Job.Phase.RUNNING;
  }
}
