package dev.streamq.runtime.guard;

import dev.streamq.connector.sink.RefusedMessageException;
import dev.streamq.runtime.skip.Rejector;
import dev.streamq.runtime.table.jdbc.RefusedRows;
import dev.streamq.yql.value.row.BadRowException;
import dev.streamq.yql.value.row.Row;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Guards the operator that writes to a table. It rejects the rows that are refused, and measures
 * how long writing takes.
 */
public final class SinkGuard extends Guard implements RefusedRows {
  /**
   * The metric for the time that a sink has made its task wait. Kafka's client has metrics of its
   * own for that.
   */
  public static final String BUSY_METRIC = "sinkBusyMs";

  private static final long serialVersionUID = 1L;

  private final GuardedInput rows;
  private final Rejector rejector;
  private final String table;
  private final boolean timed;
  private final AtomicLong busyNanos = new AtomicLong();
  private transient volatile long busySince;

  public SinkGuard(GuardedInput rows, Rejector rejector, String table, boolean timed) {
    this.rows = rows;
    this.rejector = rejector;
    this.table = table;
    this.timed = timed;
  }

  public static String doing(String table) {
    return BadRowException.WRITING + "to the table " + table + " for";
  }

  @Override
  public void open() throws Exception {
    if (operator() instanceof RefusedRows.Reporter reporter) {
      reporter.reportTo(this);
    }
    if (timed) {
      getMetricGroup()
          .gauge(
              BUSY_METRIC,
              () -> {
                long since = busySince;
                return TimeUnit.NANOSECONDS.toMillis(
                    busyNanos.get() + (since == 0 ? 0 : System.nanoTime() - since));
              });
    }
    super.open();
  }

  @Override
  void process(int input, StreamRecord<RowData> record) throws Exception {
    try {
      if (timed) {
        timed(() -> super.process(input, record));
      } else {
        super.process(input, record);
      }
    } catch (RefusedMessageException e) {
      refuse(record.getValue(), current(), e.reason());
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
    timed(() -> super.prepareSnapshotPreBarrier(checkpointId));
  }

  private void timed(ThrowingRunnable<Exception> work) throws Exception {
    long start = System.nanoTime();
    busySince = start;
    try {
      work.run();
    } finally {
      busySince = 0;
      busyNanos.addAndGet(System.nanoTime() - start);
    }
  }

  @Override
  public @Nullable Row current() {
    return rows.current();
  }

  @Override
  public void refuse(RowData row, @Nullable Row origin, String reason) {
    report(rejector.failed(rows.named(row, origin), doing(table), reason));
  }
}
