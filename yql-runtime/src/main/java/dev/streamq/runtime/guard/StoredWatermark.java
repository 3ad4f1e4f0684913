package dev.streamq.runtime.guard;

import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.eventtime.IndexedCombinedWatermarkStatus;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.jspecify.annotations.Nullable;

/**
 * An operator's watermark, kept in its checkpoints. Most of Flink's operators forget theirs, and
 * after a restore would open windows again that they had closed.
 */
final class StoredWatermark {
  private final ListState<Long> state;
  private final IndexedCombinedWatermarkStatus inputs;
  private final TimeMark restored;

  /** {@code cut} is null unless this is a warm-up. */
  StoredWatermark(StreamOperator<?> operator, int inputCount, @Nullable TimeCut cut)
      throws Exception {
    state = OperatorInternals.sharedState(operator, TimeMark.WATERMARK);
    inputs = IndexedCombinedWatermarkStatus.forInputsCount(inputCount);
    ListState<Long> cuts = OperatorInternals.sharedState(operator, TimeMark.CUT);
    List<Long> inherited =
        cut == null
            ? listOf(cuts)
            : Stream.concat(Stream.of(cut.written()), cut.padded().stream()).toList();
    cuts.update(OperatorInternals.isFirstSubtask(operator) ? inherited : List.of());
    restored = TimeMark.of(listOf(state), inherited);
  }

  private static List<Long> listOf(ListState<Long> state) throws Exception {
    return StreamSupport.stream(state.get().spliterator(), false).toList();
  }

  TimeMark restored() {
    return restored;
  }

  long current() {
    return Math.max(restored.watermark(), inputs.getCombinedWatermark());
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
