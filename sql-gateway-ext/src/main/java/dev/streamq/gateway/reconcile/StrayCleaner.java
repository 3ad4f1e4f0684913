package dev.streamq.gateway.reconcile;

import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.registry.QueryStore;
import dev.streamq.job.cluster.Cluster;
import dev.streamq.job.graph.JobIds;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes this installation's jobs and files that the registry says should not exist: a job whose
 * submission arrived long after it was given up, or files that a stalled TaskManager wrote after a
 * DROP. Jobs and files of a query that the registry does not know are only reported, since the
 * registry may be out of date.
 */
public final class StrayCleaner {
  private static final Logger LOG = LoggerFactory.getLogger(StrayCleaner.class);

  /**
   * A copy of a snapshot that began before this, and whose query was never recorded, was
   * interrupted.
   */
  private static final Duration LONGEST_COPY = Duration.ofDays(2);

  private final String installationId;
  private final QueryStore store;
  private final Cluster cluster;
  private final QueryResources resources;
  private volatile Set<String> unknown = Set.of();

  public StrayCleaner(
      String installationId, QueryStore store, Cluster cluster, QueryResources resources) {
    this.installationId = installationId;
    this.store = store;
    this.cluster = cluster;
    this.resources = resources;
  }

  /** The ids of the queries that have a job or a checkpoint, and no record. */
  Set<String> unknownQueries() {
    return unknown;
  }

  void clean() {
    // The cluster is asked first: a job is on record before it is submitted, so one that is not on
    // record afterwards is a stray.
    Map<String, String> live = new HashMap<>(cluster.liveJobs());
    live.keySet().removeIf(jobId -> !jobId.startsWith(installationId));
    Set<String> found = new HashSet<>();
    live.forEach(
        (jobId, name) -> {
          String queryId = JobIds.queryId(jobId);
          Optional<Query> query = store.byId(queryId);
          if (query.isEmpty() && !store.wasDropped(queryId)) {
            report(queryId, "the job " + jobId + ", named " + name, found);
          } else if (query.filter(known -> known.jobIds().contains(jobId)).isEmpty()) {
            LOG.info("Cancelling job {}, which is not on record", jobId);
            cluster.cancel(jobId);
          }
        });
    for (String id : resources.directories()) {
      if (id.startsWith(installationId)
          && store.byId(id).isEmpty()
          && live.keySet().stream().noneMatch(jobId -> jobId.startsWith(id))) {
        Optional<Instant> copying = resources.copyingSince(id);
        if (store.wasDropped(id)
            || copying
                .filter(since -> since.plus(LONGEST_COPY).isBefore(Instant.now()))
                .isPresent()) {
          resources.deleteFiles(id);
        } else if (copying.isEmpty() && (unknown.contains(id) || resources.hasAnySnapshot(id))) {
          report(id, "a checkpoint in the state directory", found);
        }
      }
    }
    unknown = found;
  }

  private void report(String queryId, String what, Set<String> found) {
    if (found.add(queryId) && !unknown.contains(queryId)) {
      LOG.warn(
          "The registry has no record of query {}, which has {}. It is left alone. If the registry is from a backup, restore a newer one; otherwise cancel any job and delete the query's directory.",
          queryId,
          what);
    }
  }
}
