package dev.streamq.job.state.checkpoint;

import java.time.Instant;
import org.apache.flink.core.fs.Path;

/**
 * A complete checkpoint, or the savepoint of a clean stop. Both count from the same sequence of
 * ids.
 */
public record Snapshot(Path directory, long id, Instant completedAt) {
  public static final String METADATA = "_metadata";

  /** Flink puts this before a sink's uid for the operator that commits. */
  public static final String COMMITTER_PREFIX = "Sink Committer: ";

  static final String SAVEPOINT_PREFIX = "savepoint-";

  public boolean isSavepoint() {
    return directory.getName().startsWith(SAVEPOINT_PREFIX);
  }

  /** Point Flink at this: some S3 servers answer for a directory as if it were a file. */
  public Path metadata() {
    return new Path(directory, METADATA);
  }
}
