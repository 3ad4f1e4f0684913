package dev.streamq.gateway.reconcile;

import dev.streamq.connector.failure.Failure;
import dev.streamq.connector.source.split.PartitionSplit;
import dev.streamq.gateway.query.Job;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.query.Revision;
import dev.streamq.job.state.checkpoint.SettledMark;
import dev.streamq.runtime.skip.Redrive;
import dev.streamq.runtime.skip.RedriveMark;
import dev.streamq.yql.plan.KafkaCluster;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The reconciler's work beyond the registry and the watching of jobs: building jobs, managing their
 * files, and committing or aborting the transactions that they leave open.
 */
public interface QueryResources {
  /**
   * Returned instead of a snapshot's id when the state directory cannot be read, or lacks a
   * snapshot that the query is known to have had.
   */
  long UNSEEN = -1;

  /** A job that is built. */
  interface Launch extends AutoCloseable {
    long restoredSnapshot();

    /** As {@link BuiltJob#messagesToReplay}. */
    long messagesToReplay();

    /** Returns false if the cluster has had a job with this id before. */
    boolean submit();

    @Override
    void close();
  }

  /** Brings the query's events up to date with its newest snapshot, if that can be read. */
  void absorbSkips(Query query);

  /**
   * Brings the query's events up to date from the result of a job that has read all of its input.
   * Such a job leaves no snapshot.
   */
  void absorbLastSkips(String queryId, Job job);

  /** How far the query's newest snapshot says that the redrive is. */
  RedriveMark progressOf(Query query, Redrive redrive);

  /** Builds a job of the query's current revision. It changes nothing. */
  Launch build(Query query, String jobId);

  /** Builds the job of a warm-up's next step. It changes nothing. */
  Launch buildWarmUp(Query query, Revision revision, String jobId, boolean last);

  /** One of a warm-up's snapshots, and whether its reads had arrived. */
  record WarmUpSnapshot(long id, boolean parked) {}

  Optional<WarmUpSnapshot> newestOfWarmUp(String queryId, int generation);

  void deleteWarmUp(String queryId, int generation);

  int slotsOf(Query query, Revision revision);

  /** The id of the generation's newest snapshot, 0 if there is none, or {@link #UNSEEN}. */
  long newestSnapshot(Query query, int generation);

  boolean hasFinished(String queryId, Job job);

  /** Adds the root cause, where Flink leaves that out. */
  Failure explain(String queryId, Job job, Failure failure);

  /** Whether a job that is built now may get other secrets than the query's last one did. */
  boolean secretsChanged(String queryId);

  String snapshotDirectory(String queryId, int generation);

  /** Deletes the files that crashed jobs left in a generation. */
  void sweep(String queryId, int generation);

  /**
   * Leaves only the newest snapshot of a generation fit to be restored, and the one to which it may
   * have to go back.
   */
  void retireOlderSnapshots(String queryId, int generation);

  void keepOnly(String queryId, List<Integer> generations);

  /** Empty if the query has no checkpoint that can be read. */
  List<PartitionSplit> offsets(Query query);

  void deleteFiles(String queryId);

  /** The ids of the queries that have a directory. */
  List<String> directories();

  boolean hasAnySnapshot(String queryId);

  /** Empty unless a snapshot was being copied there for a query that was then to be recorded. */
  Optional<Instant> copyingSince(String queryId);

  /**
   * Commits the open transactions that the newest snapshot covers, and aborts the others. It gives
   * up that snapshot if they cannot all be committed.
   *
   * @param clusters those to ask
   * @param seenSnapshot the id of a snapshot without which nothing may be done, or 0
   */
  SettledMark settle(
      String queryId, int generation, List<KafkaCluster> clusters, long seenSnapshot);
}
