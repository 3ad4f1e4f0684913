package dev.streamq.gateway.statement;

import dev.streamq.error.StreamQException;
import dev.streamq.gateway.query.Job;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.reconcile.Leadership;
import dev.streamq.gateway.reconcile.QueryResources;
import dev.streamq.gateway.registry.Registry;
import dev.streamq.gateway.status.StatusReader;
import dev.streamq.job.cluster.Cluster;
import dev.streamq.job.graph.JobBuilder;
import dev.streamq.job.kafka.DataSources;
import dev.streamq.yql.ast.Quoting;
import java.time.Duration;
import java.time.InstantSource;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The parts that statements work with. */
public record Services(
    Registry registry,
    DataSources sources,
    JobBuilder jobs,
    Cluster cluster,
    QueryResources resources,
    Leadership leadership,
    StatusReader status,
    InstantSource clock) {
  /** How long a statement waits for the reconciler. */
  public static final Duration MAX_WAIT = Duration.ofMinutes(3);

  /** A copy that uses other data sources. */
  public Services with(DataSources others) {
    return new Services(registry, others, jobs, cluster, resources, leadership, status, clock);
  }

  public Services by(@Nullable String author) {
    return new Services(
        registry.by(author), sources, jobs, cluster, resources, leadership, status, clock);
  }

  /** The query that an ALTER names. Null if there is none and the statement has IF EXISTS. */
  public @Nullable Query toAlter(String name, boolean ifExists) {
    Query query = registry.byName(name).filter(Query::isKept).orElse(null);
    if (query == null && !ifExists) {
      throw noSuchQuery(name);
    }
    return query;
  }

  boolean isUnreachable(Query query) {
    return leadership.observedJobs().isUnreachable(query);
  }

  /**
   * Waits until the query is gone or meets the condition. Returns false if the cluster is
   * unreachable or the wait times out.
   */
  public boolean await(String queryId, Predicate<Query> condition) throws InterruptedException {
    return registry.await(
            () ->
                registry
                    .byId(queryId)
                    .map(query -> condition.test(query) || isUnreachable(query))
                    .orElse(true),
            MAX_WAIT)
        && registry
            .byId(queryId)
            .map(query -> condition.test(query) || !isUnreachable(query))
            .orElse(true);
  }

  /**
   * Whether the reconciler has done what it can for now: the query runs as it should, is at rest,
   * or has failed to start.
   */
  public static boolean isSteady(Query query) {
    Job job = query.job();
    if (query.isPending()) {
      return query.intent().fate() == Query.Fate.DROPPED || query.replayingRevision() != null;
    }
    if (job == null) {
      return !query.shouldRun()
          || query.trouble().failures() > 0
          || (query.execution().transactions() != null
              && query.execution().transactions().retryAt() > 0);
    }
    return job.restartRequests() == query.intent().restartRequests()
        && !job.isEnding()
        && (job.phase() == Job.Phase.RUNNING || job.lastFailureAt() > 0);
  }

  public static StreamQException noSuchQuery(String name) {
    return new StreamQException(
        StreamQException.Code.NOT_FOUND,
        "The streaming query "
            + Quoting.name(name)
            + " does not exist. SHOW STREAMING QUERIES lists those that do.");
  }
}
