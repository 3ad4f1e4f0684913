package dev.streamq.job.cluster;

import org.apache.flink.streaming.api.graph.StreamGraph;

/** What it takes to start a query without a gateway. */
public interface JobSubmitter extends JobControl, AutoCloseable {
  /** Returns false if the cluster has had a job with this id before. */
  boolean submit(StreamGraph job);

  @Override
  void close();
}
