package dev.streamq.runtime.skip;

import dev.streamq.connector.source.split.SkippedRange;
import org.apache.flink.api.common.state.OperatorStateStore;

/**
 * Counts the messages of a redrive that are skipped again. The ledger lists each of them from its
 * first time.
 */
final class FailedAgain {
  private final Redrive redrive;
  private final RedriveState state;
  private RedriveMark mark;

  FailedAgain(OperatorStateStore store, Redrive redrive) throws Exception {
    this.redrive = redrive;
    this.state = new RedriveState(store, redrive);
    this.mark = state.restored();
  }

  /** Returns whether the row came from the redrive. */
  boolean add(Input topic, Rejection rejection, boolean firstOfMessage) {
    boolean redriven = redrive.hasFed(topic, rejection.partition(), rejection.offset());
    if (redriven && firstOfMessage) {
      mark =
          mark.counting(
              rejection.kind() == SkippedRange.Kind.LATE
                  ? RedriveCounts.LATE
                  : RedriveCounts.FAILED);
    }
    return redriven;
  }

  void store() throws Exception {
    state.store(mark);
  }
}
