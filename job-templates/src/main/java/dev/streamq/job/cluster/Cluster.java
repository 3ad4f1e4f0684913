package dev.streamq.job.cluster;

import java.time.Duration;

/**
 * A Flink session cluster. Every method throws {@link ClusterUnreachableException} if it gets no
 * answer.
 */
public interface Cluster extends JobControl {

  /** Takes a checkpoint; returns false if that failed or took too long. */
  boolean checkpoint(String jobId, Duration timeout);

  /**
   * Ends the job after a last snapshot into {@code directory}; returns false if that failed or took
   * too long.
   */
  boolean stop(String jobId, String directory, Duration timeout);

  /** The slots that no job has taken. */
  int freeSlots();
}
