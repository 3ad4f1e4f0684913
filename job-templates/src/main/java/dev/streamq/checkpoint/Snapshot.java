package dev.streamq.checkpoint;

import java.time.Instant;

/**
 * A complete checkpoint, or the savepoint of a clean stop. Both count from the same sequence of
 * ids.
 */
public record Snapshot(org.apache.flink.core.fs.Path directory, long id, Instant completedAt) {
  static final String METADATA = "_metadata";

  org.apache.flink.core.fs.Path metadata() {
    return new org.apache.flink.core.fs.Path(directory, METADATA);
  }
}
