package dev.streamq.job.test;

import dev.streamq.connector.source.split.SkippedRange;
import java.util.stream.Stream;

/**
 * A query that runs in a {@link Sandbox}. When a call returns, all that follows from it has been
 * written. It throws if the job fails.
 */
interface TestedJob extends AutoCloseable {
  void start() throws Exception;

  /** Reads what is new, and returns whether there was anything. */
  boolean catchUp() throws Exception;

  /** As {@link MemoryCluster.Reader#settle}, for each read. */
  void settle() throws Exception;

  /** All that it has skipped. */
  Stream<SkippedRange> skipped();

  @Override
  void close();
}
