package dev.streamq.runtime.guard;

import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * In a warm-up, keeps the rows of the sessions that the job before has not closed. With a shorter
 * gap, such a session falls into several, and even those that ended long before the cut have not
 * been written.
 */
final class OpenSessions {
  private static final int MIN_BETWEEN_SWEEPS = 100_000;

  private final KeyedStateBackend<RowData> backend;
  private final ListStateDescriptor<RowData> descriptor;
  private final ListState<RowData> rows;
  private final int timeField;
  private final long gap;
  private long addedSinceSweep;
  private long keptBySweep;

  OpenSessions(StreamOperator<?> operator, GuardedInput input, long gap) throws Exception {
    this.backend = OperatorInternals.keyedState(operator);
    this.descriptor =
        new ListStateDescriptor<>("streamq-open-sessions-1", new RowDataSerializer(input.type()));
    this.rows =
        backend.getPartitionedState(
            VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, descriptor);
    this.timeField = input.timeField();
    this.gap = gap;
  }

  /** The row's key must be the current one. */
  void add(RowData row, long watermark) throws Exception {
    rows.add(row);
    if (++addedSinceSweep > Math.max(MIN_BETWEEN_SWEEPS, keptBySweep)) {
      addedSinceSweep = 0;
      keptBySweep = 0;
      forEachKey(
          watermark,
          open -> {
            rows.update(open);
            keptBySweep += open.size();
          });
    }
  }

  /** Gives up the rows of all sessions that are open at the watermark. */
  void release(long watermark, ThrowingConsumer<RowData, Exception> out) throws Exception {
    forEachKey(
        watermark,
        open -> {
          rows.clear();
          for (RowData row : open) {
            out.accept(row);
          }
        });
  }

  private void forEachKey(long watermark, ThrowingConsumer<List<RowData>, Exception> action)
      throws Exception {
    backend.applyToAllKeys(
        VoidNamespace.INSTANCE,
        VoidNamespaceSerializer.INSTANCE,
        descriptor,
        (key, state) -> {
          List<RowData> all = StreamSupport.stream(state.get().spliterator(), false).toList();
          long closed =
              lastClosed(all.stream().mapToLong(this::timeOf).sorted().toArray(), watermark);
          action.accept(all.stream().filter(row -> timeOf(row) > closed).toList());
        });
  }

  /** The last of these times, which are in order, that lies in a closed session. */
  private long lastClosed(long[] times, long watermark) {
    long closed = Long.MIN_VALUE;
    for (int i = 0; i < times.length && times[i] + gap - 1 <= watermark; i++) {
      if (i + 1 == times.length || times[i + 1] > times[i] + gap) {
        closed = times[i];
      }
    }
    return closed;
  }

  private long timeOf(RowData row) {
    return row.getTimestamp(timeField, 3).getMillisecond();
  }
}
