package dev.streamq.runtime.guard;

import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.eventtime.IndexedCombinedWatermarkStatus;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.streaming.api.operators.StreamOperator;

/**
 * An operator's watermark, kept in its checkpoints. Most of Flink's operators forget theirs, and
 * after a restore would open windows again that they had closed.
 */
public final class StoredWatermark {
  /**
   * The name of the state, which has the version of its form. It holds one time for each subtask.
   */
  public static final String STATE = "streamq-watermark-1";

  private final ListState<Long> state;
  private final IndexedCombinedWatermarkStatus inputs;
  private final long restored;

  StoredWatermark(StreamOperator<?> operator, int inputCount) throws Exception {
    state = OperatorInternals.sharedState(operator, STATE);
    inputs = IndexedCombinedWatermarkStatus.forInputsCount(inputCount);
    restored =
        StreamSupport.stream(state.get().spliterator(), false)
            .min(Long::compare)
            .orElse(Long.MIN_VALUE);
  }

  long restored() {
    return restored;
  }

  long current() {
    return Math.max(restored, inputs.getCombinedWatermark());
  }

  void advance(int input, long watermark) {
    inputs.updateWatermark(input, watermark);
  }

  void setIdle(int input, boolean idle) {
    inputs.updateStatus(input, idle);
  }

  void store() throws Exception {
    state.update(List.of(current()));
  }
}
