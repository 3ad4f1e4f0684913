package dev.streamq.gateway.reconcile;

import static java.util.stream.Collectors.toSet;

import dev.streamq.error.Failures;
import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.registry.Lease;
import dev.streamq.gateway.registry.QueryStore;
import dev.streamq.gateway.registry.Registry;
import dev.streamq.job.cluster.Cluster;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.flink.util.ExecutorUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reconciles while this gateway has the lease, and otherwise only watches the jobs. */
public final class Leadership implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);
  private static final Duration WATCH_PAUSE = Duration.ofMillis(250);
  private static final Duration OBSERVATION_AGE = Duration.ofSeconds(1);
  private static final int BEATS_PER_TIMEOUT = 10;

  private record ActiveTerm(
      Lease.Term term, Reconciler reconciler, ReconcileLoop loop, StrayCleaner cleaner) {}

  private final Registry registry;
  private final Lease lease;
  private final Cluster cluster;
  private final Function<Runnable, QueryResources> fencedResources;
  private final Timeouts timeouts;
  private final ObservedJobs observedJobs = new ObservedJobs();
  private final ScheduledExecutorService threads =
      Executors.newScheduledThreadPool(2, new ExecutorThreadFactory("streamq-lease"));
  private volatile @Nullable ActiveTerm active;

  /** The most recent term in which every query has been woken once. */
  private @Nullable ActiveTerm lastWokenTerm;

  private Map<String, Long> versions = Map.of();
  private long lookedAt = System.nanoTime() - OBSERVATION_AGE.toNanos();

  /**
   * {@code fencedResources} takes a check that throws once the lease is lost, and returns resources
   * that run the check before harmful actions.
   */
  public Leadership(
      Registry registry,
      Lease lease,
      Cluster cluster,
      Function<Runnable, QueryResources> fencedResources,
      Timeouts timeouts) {
    this.registry = registry;
    this.lease = lease;
    this.cluster = cluster;
    this.fencedResources = fencedResources;
    this.timeouts = timeouts;
  }

  public ObservedJobs observedJobs() {
    return observedJobs;
  }

  public boolean reconciles() {
    ActiveTerm held = active;
    return held != null && held.term().holds();
  }

  /**
   * How many queries have a job or a checkpoint and no record. Only the gateway that reconciles
   * looks.
   */
  public int unknownQueries() {
    ActiveTerm held = active;
    return held == null ? 0 : held.cleaner().unknownQueries().size();
  }

  public void start(Duration leaseTimeout) {
    renew();
    repeat(leaseTimeout.dividedBy(BEATS_PER_TIMEOUT), this::renew);
    repeat(WATCH_PAUSE, this::watch);
  }

  /**
   * Makes the query's next step come at once. Another gateway's reconciler finds the change by
   * itself.
   */
  public void wake(String queryId) {
    ActiveTerm held = active;
    if (held != null) {
      held.loop().wake(queryId);
    }
  }

  /** Has every job stop after a last snapshot. False if this gateway does not reconcile. */
  public boolean drain() {
    ActiveTerm held = active;
    if (held != null) {
      held.reconciler().drain();
      held.loop().wakeAll();
    }
    return held != null;
  }

  private void renew() {
    Lease.Term term;
    try {
      term = lease.renew().orElse(null);
    } catch (StreamQException e) {
      if (e.code() != StreamQException.Code.CONFLICT || active == null) {
        throw e;
      }
      term = null;
    }
    ActiveTerm held = active;
    if (held != null && !held.term().equals(term)) {
      LOG.warn("Another gateway has taken over reconciling");
      active = null;
      held.loop().close();
    } else if (held == null && term != null) {
      LOG.info("This gateway reconciles");
      QueryStore store = new FencedStore(registry, term::require);
      QueryResources resources = fencedResources.apply(term::require);
      Reconciler reconciler =
          new Reconciler(store, cluster, resources, observedJobs, InstantSource.system(), timeouts);
      StrayCleaner cleaner = new StrayCleaner(registry.installationId(), store, cluster, resources);
      ReconcileLoop loop = new ReconcileLoop(reconciler, cleaner, store);
      loop.start();
      active = new ActiveTerm(term, reconciler, loop, cleaner);
    }
  }

  private void watch() {
    Map<String, Long> now = registry.versions();
    Map<String, Long> before = versions;
    ActiveTerm held = active;
    if (held != null) {
      boolean isNew = !held.equals(lastWokenTerm);
      now.forEach(
          (id, version) -> {
            if (isNew || !version.equals(before.get(id))) {
              held.loop().wake(id);
            }
          });
      lastWokenTerm = held;
    } else if (!now.equals(before)
        || System.nanoTime() - lookedAt
            > OBSERVATION_AGE.toNanos() * Timeouts.slowdown(now.size())) {
      lookedAt = System.nanoTime();
      List<Query> all = registry.all();
      observedJobs.keepOnly(all.stream().map(Query::id).collect(toSet()));
      observedJobs.lookAt(all, cluster);
    }
    versions = now;
  }

  /**
   * Refreshes the observed state of the query's job, so that the status shows a statement's effect
   * at once on a gateway that does not reconcile.
   */
  public void lookAgain(String queryId) {
    if (active == null) {
      observedJobs.lookAt(registry.byId(queryId).stream().toList(), cluster);
    }
  }

  private void repeat(Duration pause, Runnable chore) {
    AtomicBoolean failing = new AtomicBoolean();
    var unused =
        threads.scheduleWithFixedDelay(
            () -> {
              try {
                chore.run();
                failing.set(false);
              } catch (RuntimeException e) {
                if (!failing.getAndSet(true) && !threads.isShutdown()) {
                  LOG.warn("{} The gateway keeps trying.", Failures.describe(e));
                }
              }
            },
            0,
            pause.toMillis(),
            TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    threads.shutdownNow();
    ExecutorUtils.gracefulShutdown(10, TimeUnit.SECONDS, threads);
    ActiveTerm held = active;
    if (held != null) {
      held.loop().close();
    }
    try {
      lease.close();
    } catch (StreamQException e) {
      LOG.warn("The lease will have to run out: {}", e.getMessage());
    }
  }
}
