package dev.streamq.gateway.status;

import dev.streamq.gateway.query.Halt;
import dev.streamq.gateway.query.Job;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.reconcile.ObservedJobs;
import dev.streamq.job.cluster.JobView;

/** The {@code status} column. */
public enum Status {
  CREATED,
  STARTING,
  RUNNING,
  SUSPENDED,
  STOPPING,
  STOPPED,
  COMPLETED,
  FAILED,
  UNKNOWN;

  public static Status of(Query query, ObservedJobs observedJobs) {
    Job job = query.job();
    if (job == null) {
      return withoutJob(query);
    }
    JobView.State seen = observedJobs.jobState(query).orElse(null);
    if (seen == null && observedJobs.isUnreachable(query)) {
      return UNKNOWN;
    }
    if (job.isEnding() || !query.shouldRun()) {
      return STOPPING;
    }
    if (seen == null) {
      return job.phase() == Job.Phase.RUNNING ? UNKNOWN : STARTING;
    }
    if (seen == JobView.State.RUNNING) {
      return job.phase() == Job.Phase.RUNNING ? RUNNING : STARTING;
    }
    return job.phase() == Job.Phase.RUNNING || seen == JobView.State.RESTARTING
        ? SUSPENDED
        : STARTING;
  }

  private static Status withoutJob(Query query) {
    if (!query.isKept()) {
      return STOPPING;
    }
    if (query.haltReason() != null) {
      return query.haltReason() == Halt.Reason.COMPLETED ? COMPLETED : FAILED;
    }
    if (!query.revision().run()) {
      return query.execution().attempts() == 0 && !query.execution().started().checkpointed()
          ? CREATED
          : STOPPED;
    }
    boolean waiting =
        query.trouble().failures() > 0
            || (query.execution().transactions() != null
                && query.execution().transactions().retryAt() > 0);
    return waiting ? SUSPENDED : STARTING;
  }
}
