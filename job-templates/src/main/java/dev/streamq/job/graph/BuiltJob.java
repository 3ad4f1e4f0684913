package dev.streamq.job.graph;

import org.apache.flink.streaming.api.graph.StreamGraph;

/**
 * A job that is ready to submit. Close it afterwards.
 *
 * @param restoredSnapshot the id of the snapshot that it starts from, or 0
 * @param bounded whether all of its input ends
 * @param messagesToReplay for a warm-up that starts afresh, how many offsets it reads; otherwise 0
 */
public record BuiltJob(
    StreamGraph graph,
    long restoredSnapshot,
    boolean bounded,
    long messagesToReplay,
    Runnable release)
    implements AutoCloseable {
  @Override
  public void close() {
    release.run();
  }
}
