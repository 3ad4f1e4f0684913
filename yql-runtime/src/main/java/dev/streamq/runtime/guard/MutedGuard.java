package dev.streamq.runtime.guard;

import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;

/** In a warm-up, stands in for an operator that builds no state. */
public final class MutedGuard extends Guard {
  private static final long serialVersionUID = 1L;

  private final boolean passesRows;

  private MutedGuard(boolean passesRows) {
    this.passesRows = passesRows;
  }

  /** For one whose rows would only be written. */
  public static MutedGuard dropping() {
    return new MutedGuard(false);
  }

  /** For one that would delay or replace watermarks. */
  public static MutedGuard bypassing() {
    return new MutedGuard(true);
  }

  @Override
  void process(int input, StreamRecord<RowData> record) {
    if (passesRows) {
      emit(new StreamRecord<>(record.getValue()));
    }
  }

  @Override
  void watermark(int input, Watermark mark) {
    emit(mark);
  }

  /** Flink's would send its own watermarks on a timer. */
  @Override
  public void open() throws Exception {
    if (!passesRows) {
      super.open();
    }
  }
}
