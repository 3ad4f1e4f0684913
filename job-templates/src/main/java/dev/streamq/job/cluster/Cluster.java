package dev.streamq.job.cluster;

import java.time.Duration;
import java.util.Map;

/**
 * A Flink session cluster. Every method throws {@link ClusterUnreachableException} if it gets no
 * answer.
 */
public interface Cluster {
  JobView observe(String jobId);

  /** The names of all live jobs, by id. */
  Map<String, String> liveJobs();

  /** Asks for a checkpoint, and does not wait for it. */
  void requestCheckpoint(String jobId);

  /** Takes a checkpoint; returns false if that failed or took too long. */
  boolean checkpoint(String jobId, Duration timeout);

  /**
   * Ends the job after a last snapshot into {@code directory}; returns false if that failed or took
   * too long.
   */
  boolean stop(String jobId, String directory, Duration timeout);

  /** Asks the job to end, and does not wait for that. */
  void cancel(String jobId);

  /** The slots that no job has taken. */
  int freeSlots();
}
