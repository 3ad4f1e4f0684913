package dev.streamq.connector.source.enumerator;

import static java.util.Objects.requireNonNull;

import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.runtime.checkpoint.CompletedCheckpointStore;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;

/**
 * Flink takes the number of checkpoints to keep from the cluster's settings alone. An enumerator
 * runs in the JobManager, and so can raise it for its own job.
 */
final class RetainedCheckpoints {
  private RetainedCheckpoints() {}

  /** Call it before the job's first checkpoint. */
  static void keepAtLeast(int count, SplitEnumeratorContext<?> context) {
    try {
      OperatorCoordinator.Context coordinator =
          (OperatorCoordinator.Context)
              FieldUtils.readField(context, "operatorCoordinatorContext", true);
      CompletedCheckpointStore store =
          requireNonNull(coordinator.getCheckpointCoordinator()).getCheckpointStore();
      if (store.getMaxNumberOfRetainedCheckpoints() < count) {
        FieldUtils.writeField(store, "maxNumberOfCheckpointsToRetain", count, true);
      }
    } catch (IllegalAccessException | IllegalArgumentException e) {
      throw new IllegalStateException(
          "Exactly once needs "
              + count
              + " retained checkpoints, which StreamQ can arrange only on Flink 2.3.",
          e);
    }
  }
}
