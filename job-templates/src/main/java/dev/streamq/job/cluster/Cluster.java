package dev.streamq.job.cluster;

import java.time.Duration;
import java.util.Map;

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

  /**
   * Submits a job that does nothing under this id, so that a submission which is still on its way
   * is refused as a duplicate. Returns false if that submission has the id already, and has yet to
   * become a job.
   */
  boolean takeUp(String jobId);

  /**
   * By their ids, how long the job's last few complete checkpoints took. It can be a few seconds
   * out of date.
   */
  Map<Long, Long> checkpointMillis(String jobId);

  /** The slots that no job has taken. */
  int freeSlots();
}
