package dev.streamq.job.cluster;

import java.util.Map;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** What it takes to start a query without a gateway. */
public interface JobSubmitter extends AutoCloseable {
  /** Returns false if the cluster has had a job with this id before. */
  boolean submit(StreamGraph job);

  JobView observe(String jobId);

  /** The names of all live jobs, by id. */
  Map<String, String> liveJobs();

  /** Asks for a checkpoint, and does not wait for it. */
  void requestCheckpoint(String jobId);

  /** Asks the job to end, and does not wait for that. */
  void cancel(String jobId);

  @Override
  void close();
}
