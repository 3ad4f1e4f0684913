package dev.streamq.reconcile;

import dev.streamq.cluster.Cluster;
import dev.streamq.job.JobIds;
import dev.streamq.query.Query;
import dev.streamq.registry.QueryStore;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes what this installation has on the cluster or on disk without a record: a job whose
 * submission arrived long after it was given up, or files that a stalled TaskManager wrote after a
 * DROP.
 */
public final class Janitor {
  private static final Logger LOG = LoggerFactory.getLogger(Janitor.class);

  private final String installationId;
  private final QueryStore store;
  private final Cluster cluster;
  private final Workshop workshop;
  private final Set<String> hadStrayJobs = new HashSet<>();

  public Janitor(String installationId, QueryStore store, Cluster cluster, Workshop workshop) {
    this.installationId = installationId;
    this.store = store;
    this.cluster = cluster;
    this.workshop = workshop;
  }

  void tidy() {
    // The cluster is asked first: a job is on record before it is submitted, so one that is not on
    // record afterwards is a stray.
    List<String> live =
        cluster.liveJobs().keySet().stream().filter(id -> id.startsWith(installationId)).toList();
    for (String jobId : live) {
      String queryId = JobIds.queryId(jobId);
      if (store.byId(queryId).map(Query::job).filter(job -> job.id().equals(jobId)).isEmpty()) {
        LOG.info("Cancelling job {}, which is not on record", jobId);
        hadStrayJobs.add(queryId);
        cluster.cancel(jobId);
      }
    }
    List<String> quiet =
        hadStrayJobs.stream()
            .filter(id -> live.stream().noneMatch(jobId -> jobId.startsWith(id)))
            .toList();
    quiet.stream().filter(this::isUnknown).forEach(workshop::deleteFiles);
    quiet.forEach(hadStrayJobs::remove);
    // Any other directory with a snapshot stays: the registry may have been restored from an older
    // backup.
    workshop
        .directoriesWithoutSnapshot(id -> id.startsWith(installationId) && isUnknown(id))
        .forEach(workshop::deleteFiles);
  }

  private boolean isUnknown(String queryId) {
    return store.byId(queryId).isEmpty();
  }
}
