package dev.streamq.runtime.preview;

import dev.streamq.runtime.skip.Rejection;
import dev.streamq.runtime.skip.Rejector;
import dev.streamq.runtime.window.HopWindows;
import dev.streamq.runtime.window.KeyWindows;
import dev.streamq.runtime.window.LateRows;
import dev.streamq.runtime.window.WindowMemory;
import dev.streamq.yql.plan.Operation;
import dev.streamq.yql.value.BadValueException;
import dev.streamq.yql.value.row.Row;
import java.util.function.Consumer;

/** Does in one thread what {@link WindowOperator} does in a job that has no earlier one. */
final class LocalWindow {
  static final long BYTES = 256 << 20;

  private final Operation.Window shape;
  private final LateRows lateRows;
  private final Rejector rejector;
  private final Consumer<Rejection> rejections;
  private final HopWindows windows;

  LocalWindow(
      Operation.Window shape,
      LateRows lateRows,
      Rejector rejector,
      Consumer<Rejection> rejections,
      Consumer<Row> out)
      throws Exception {
    this.shape = shape;
    this.lateRows = lateRows;
    this.rejector = rejector;
    this.rejections = rejections;
    this.windows =
        new KeyWindows(shape, new MemoryOnlyStore(BYTES), new WindowMemory(BYTES, null), out);
  }

  void add(Row row) throws Exception {
    try {
      if (windows.add(row)) {
        return;
      }
      if (lateRows == LateRows.DROP) {
        rejections.accept(rejector.late(row));
      } else {
        windows.add(new Row(row.values(), windows.startAfter(windows.closedUpTo(0)), row.origin()));
      }
    } catch (BadValueException e) {
      rejections.accept(rejector.failed(row, "aggregate", String.valueOf(e.getMessage())));
    }
  }

  /** Returns the watermark of its results. */
  long advance(long watermark) throws Exception {
    return windows.advance(shape.time() == null ? watermark : shape.time().watermark(watermark));
  }
}
