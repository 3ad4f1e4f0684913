package dev.streamq.runtime.step;

import static java.util.Objects.requireNonNull;

import dev.streamq.yql.value.row.Row;
import java.util.List;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.jspecify.annotations.Nullable;

/** Passes on the first rows, and keeps their number in checkpoints. It runs as one subtask. */
public final class LimitFunction extends RichFilterFunction<Row> implements CheckpointedFunction {
  private static final long serialVersionUID = 1L;

  /** The name has the version of the state's form. */
  public static final String STATE = "passed-rows-1";

  private final String jobId;
  private final int node;
  private final int limit;
  private final long carried;
  private final boolean warmsUp;
  private transient @Nullable ListState<Long> stored;
  private transient long passed;

  /**
   * {@code carried} is the count of the job before. It is used if there is no checkpoint to
   * restore, and in a warm-up.
   */
  public LimitFunction(String jobId, int node, int limit, long carried, boolean warmsUp) {
    this.carried = carried;
    this.warmsUp = warmsUp;
    this.jobId = jobId;
    this.node = node;
    this.limit = limit;
  }

  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {
    stored =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>(STATE, LongSerializer.INSTANCE));
    passed = carried;
    if (!warmsUp) {
      stored.get().forEach(count -> passed = count);
    }
    LimitWatch.publish(jobId, node, passed >= limit);
  }

  @Override
  public boolean filter(Row row) {
    if (row.replayed() || passed >= limit) {
      return false;
    }
    if (++passed == limit) {
      LimitWatch.publish(jobId, node, true);
    }
    return true;
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws Exception {
    requireNonNull(stored).update(List.of(passed));
  }

  @Override
  public void close() {
    LimitWatch.withdraw(jobId, node);
  }
}
