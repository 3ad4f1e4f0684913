package dev.streamq.runtime.guard;

import java.util.List;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * Makes an outer interval join write a row without a partner as soon as the watermark allows. Flink
 * keeps one timer for each key, and does not move it forward for a row that is out of order. What a
 * job has written would then not follow from its watermark.
 */
final class PaddingTimers {
  private final StreamOperator<?> join;
  private final List<Long> waits;
  private final List<ValueState<Long>> timers;

  /**
   * {@code waits} says for each input how long after its time a row is written without a partner;
   * negative if it never is.
   */
  PaddingTimers(StreamOperator<?> join, List<Long> waits) throws Exception {
    this.join = join;
    this.waits = waits;
    this.timers =
        List.of(OperatorInternals.joinTimer(join, 0), OperatorInternals.joinTimer(join, 1));
  }

  /** Runs the join's work on the row, with no timer in its way that is later than the row's own. */
  void around(int input, StreamRecord<RowData> record, long time, ThrowingRunnable<Exception> work)
      throws Exception {
    if (waits.get(input) < 0) {
      work.run();
      return;
    }
    if (input == 0) {
      join.setKeyContextElement1(record);
    } else {
      join.setKeyContextElement2(record);
    }
    ValueState<Long> timer = timers.get(input);
    Long set = timer.value();
    boolean tooLate = set != null && set > time + waits.get(input);
    if (tooLate) {
      timer.clear();
    }
    work.run();
    if (tooLate && timer.value() == null) {
      timer.update(set);
    }
  }
}
