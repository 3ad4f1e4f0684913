package dev.streamq.gateway.statement.backup;

import dev.streamq.gateway.query.Definition;
import dev.streamq.gateway.query.Query;
import dev.streamq.gateway.registry.QueryImage;
import dev.streamq.job.state.checkpoint.Progress;
import dev.streamq.job.state.checkpoint.QueryCheckpoints;
import dev.streamq.job.state.checkpoint.SnapshotCopy;
import dev.streamq.job.state.checkpoint.StoredFile;
import dev.streamq.yql.plan.QueryPlan;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.core.fs.Path;

/** A query with its snapshots, in this installation or in a backup. */
public interface SavedQuery {
  Query query();

  QueryImage image();

  Definition definition(int revision);

  QueryCheckpoints checkpoints();

  /** Its newest snapshot, taken now if it runs. The last one may be as old as its interval. */
  Progress freshSnapshot();

  /**
   * Copies the snapshot that belongs to {@link #query}, and returns its files by name. Empty if the
   * query has changed meanwhile, so that its snapshots belong to another record.
   */
  Optional<Map<String, StoredFile>> copySnapshot(Path directory, SnapshotCopy.Listener listener)
      throws InterruptedException;

  /** The plan that its newest snapshot belongs to, if it can be read. */
  default Optional<QueryPlan> startedPlan() {
    return definition(query().execution().started().revisionOfState()).readablePlan();
  }
}
