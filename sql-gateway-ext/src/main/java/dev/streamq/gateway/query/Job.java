package dev.streamq.gateway.query;

/**
 * The one job that may write for a query, or that of a warm-up. It is recorded before it is
 * submitted, and forgotten only once the cluster says that it is over.
 *
 * @param restartRequests the query's count when the job was built
 * @param restoredSnapshot the id of the snapshot that it starts from, or 0
 * @param since when the job entered its phase, or when the cluster last denied having it
 * @param denials how often the cluster has denied having it since it was abandoned
 * @param lastFailureAt by the cluster's clock, the newest of its failures that has been counted
 * @param auditAt when to look next for snapshots that can be retired
 */
public record Job(
    String id,
    Revision revision,
    int restartRequests,
    long restoredSnapshot,
    Phase phase,
    long since,
    int denials,
    long lastFailureAt,
    long auditAt,
    int format) {

  /**
   * The format of the jobs that this release builds. Raise it when jobs report to the gateway in a
   * new way, so that older jobs are replaced.
   */
  public static final int FORMAT = 2;

  /**
   * A value of {@code auditAt}: the job has failed, and is to be checked as soon as it runs again.
   */
  public static final long AFTER_FAILURE = 0;

  /** How far the reconciler has got with the job. */
  public enum Phase {
    /** The cluster may or may not have it. */
    SUBMITTING,
    /** Not wanted any more, but a submission may still be on its way. */
    ABANDONED,
    STARTING,
    /** It has completed a checkpoint, or runs without any. */
    RUNNING,
    /** It is to end after a last snapshot. */
    STOPPING,
    CANCELLING
  }

  public Job entering(Phase next, long now) {
    return new Job(
        id,
        revision,
        restartRequests,
        restoredSnapshot,
        next,
        now,
        0,
        lastFailureAt,
        auditAt,
        format);
  }

  /** A denial does not count while the cluster is still working on the submission. */
  public Job denied(boolean counts, long now) {
    return new Job(
        id,
        revision,
        restartRequests,
        restoredSnapshot,
        phase,
        now,
        counts ? denials + 1 : 0,
        lastFailureAt,
        auditAt,
        format);
  }

  public Job withLastFailureAt(long at) {
    return new Job(
        id,
        revision,
        restartRequests,
        restoredSnapshot,
        phase,
        since,
        denials,
        at,
        auditAt,
        format);
  }

  public Job withAuditAt(long at) {
    return new Job(
        id,
        revision,
        restartRequests,
        restoredSnapshot,
        phase,
        since,
        denials,
        lastFailureAt,
        at,
        format);
  }

  /** The same job, counted as that of a revision which differs only in its text. */
  public Job withRevision(Revision same) {
    return new Job(
        id,
        same,
        restartRequests,
        restoredSnapshot,
        phase,
        since,
        denials,
        lastFailureAt,
        auditAt,
        format);
  }

  /**
   * Whether an earlier release built the job, so that it should be replaced. A job without
   * checkpoints is left alone, since a restart would skip messages.
   */
  public boolean isOutdated() {
    return format < FORMAT && revision.checkpointed();
  }

  public boolean isEnding() {
    return phase == Phase.ABANDONED || phase == Phase.STOPPING || phase == Phase.CANCELLING;
  }
}
