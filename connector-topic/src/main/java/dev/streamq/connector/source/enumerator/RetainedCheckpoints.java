package dev.streamq.connector.source.enumerator;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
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
          (OperatorCoordinator.Context) field(context, "operatorCoordinatorContext").get(context);
      CompletedCheckpointStore store =
          requireNonNull(coordinator.getCheckpointCoordinator()).getCheckpointStore();
      if (store.getMaxNumberOfRetainedCheckpoints() < count) {
        field(store, "maxNumberOfCheckpointsToRetain").setInt(store, count);
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          "Exactly once needs "
              + count
              + " retained checkpoints, which StreamQ can arrange only on Flink 2.3.",
          e);
    }
  }

  private static Field field(Object owner, String name) throws NoSuchFieldException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
