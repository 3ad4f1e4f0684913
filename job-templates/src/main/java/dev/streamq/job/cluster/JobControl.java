package dev.streamq.job.cluster;

import java.util.Map;

/** What can be done with the jobs of any Flink cluster. */
public interface JobControl {
  JobView observe(String jobId);

  /** The names of all live jobs, by id. */
  Map<String, String> liveJobs();

  /**
   * The id of the checkpoint from which Flink would restart the job's tasks, or 0. It can be a few
   * seconds out of date. Flink writes a checkpoint's files before it records the checkpoint, and if
   * recording fails, it deletes them or goes on as if they were not there.
   */
  long recordedCheckpoint(String jobId);

  /** Asks for a checkpoint, and does not wait for it. */
  void requestCheckpoint(String jobId);

  /** Asks the job to end, and does not wait for that. */
  void cancel(String jobId);
}
