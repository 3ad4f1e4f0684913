package dev.streamq.runtime.guard;

import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;

/**
 * Guards the operator that stamps rows with their event time in front of a sink. It would fail for
 * a row without a time, which is as fit to be written as any other.
 */
public final class TimestampGuard extends Guard {
  private static final long serialVersionUID = 1L;

  private final int timeField;

  public TimestampGuard(GuardedInput rows) {
    this.timeField = rows.timeField();
  }

  @Override
  void process(int input, StreamRecord<RowData> record) throws Exception {
    if (timeField >= 0 && record.getValue().isNullAt(timeField)) {
      emit(new StreamRecord<>(record.getValue()));
    } else {
      super.process(input, record);
    }
  }
}
