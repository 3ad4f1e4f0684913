package dev.streamq.gateway.reconcile;

import dev.streamq.gateway.query.Job;
import dev.streamq.gateway.query.OpenTransactions;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.registry.QueryStore;
import dev.streamq.job.cluster.Cluster;
import dev.streamq.job.cluster.JobView;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;

/** Looks at a query's job and files. It changes nothing. */
record Observer(
    QueryStore store,
    Cluster cluster,
    QueryResources resources,
    ObservedJobs observedJobs,
    InstantSource clock) {

  Observation observe(Query query, boolean draining) {
    Job job = query.job();
    if (job == null) {
      observedJobs.forget(query.id());
      OpenTransactions open = query.execution().transactions();
      long snapshot =
          open != null && open.unseen() ? resources.newestSnapshot(query, open.generation()) : 0;
      return new Observation(
          JobView.of(JobView.State.MISSING), snapshot, false, false, clock.millis(), draining);
    }
    JobView view = cluster.observe(job.id());
    observedJobs.saw(query.id(), job.id(), view.state());
    boolean live = view.state().isLive();
    boolean failed =
        !view.failures().isEmpty() && view.failures().get(0).at() > job.lastFailureAt();
    return new Observation(
        failed ? explained(query, job, view) : view,
        live
            ? snapshotOfLive(query, job)
            : resources.newestSnapshot(query, job.revision().generation()),
        !live && job.revision().bounded() && resources.hasFinished(query.id(), job),
        // Flink would go on trying the password that the job was built with.
        live
            && ((failed && resources.secretsChanged(query.id()))
                || (job.isOutdated() && isNextToRestart(query))),
        clock.millis(),
        draining);
  }

  /**
   * The snapshot that shows a job to have started lets the earlier ones be deleted. So it counts
   * only once Flink has recorded it. Until then, Flink may discard it and restore the earlier one.
   */
  private long snapshotOfLive(Query query, Job job) {
    if (job.phase() != Job.Phase.STARTING) {
      return 0;
    }
    long newest = resources.newestSnapshot(query, job.revision().generation());
    boolean unrecorded =
        newest > job.restoredSnapshot()
            && cluster.recordedCheckpoint(job.id()) <= job.restoredSnapshot();
    return unrecorded ? job.restoredSnapshot() : newest;
  }

  private JobView explained(Query query, Job job, JobView view) {
    List<JobView.Failed> failures = new ArrayList<>(view.failures());
    JobView.Failed newest = failures.get(0);
    failures.set(
        0, new JobView.Failed(newest.at(), resources.explain(query.id(), job, newest.failure())));
    return new JobView(view.state(), failures);
  }

  /**
   * Whether it is this query's turn to replace a job that an earlier release built. Queries take
   * turns, so that at most one is paused at a time.
   */
  private boolean isNextToRestart(Query query) {
    return store.all().stream()
        .filter(other -> other.shouldRun() && !other.id().equals(query.id()))
        .noneMatch(
            other ->
                isStarting(other)
                    || (other.job() != null
                        && other.job().isOutdated()
                        && other.id().compareTo(query.id()) < 0));
  }

  /**
   * Whether the query is on its way to running. A query that has failed does not count, since it
   * may never run and must not hold up the others.
   */
  private static boolean isStarting(Query query) {
    Job job = query.job();
    if (job == null) {
      return query.trouble().failures() == 0
          && (query.execution().transactions() == null
              || query.execution().transactions().retryAt() == 0);
    }
    return job.isEnding()
        || (job.phase() != Job.Phase.RUNNING && !job.isOutdated() && job.lastFailureAt() == 0);
  }
}
