package dev.streamq.runtime.replay;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.types.RowKind;

/**
 * For each key of an updating result, the row that the new body gives and the row that the table
 * holds.
 */
final class HeldRows {
  static final List<String> STATES = List.of("current-1", "earlier-1", "balance-1");

  private final ResultShape shape;
  private final ValueState<RowData> current;
  private final ValueState<RowData> earlier;

  /**
   * In a table without a key: how many more of this row the new body gives than the table holds.
   */
  private final ValueState<Long> balance;

  HeldRows(ResultShape shape, RuntimeContext runtime) {
    this.shape = shape;
    RowDataSerializer rows = new RowDataSerializer(shape.type());
    current = runtime.getState(new ValueStateDescriptor<>(STATES.get(0), rows));
    earlier = runtime.getState(new ValueStateDescriptor<>(STATES.get(1), rows));
    balance = runtime.getState(new ValueStateDescriptor<>(STATES.get(2), LongSerializer.INSTANCE));
  }

  /** With {@code remembersDeletes}, a key that the new body deletes is taken to be in the table. */
  void applyNew(RowData change, boolean remembersDeletes) throws IOException {
    if (shape.key().isEmpty()) {
      count(adds(change) ? 1 : -1);
    } else if (adds(change)) {
      current.update(change);
    } else {
      current.clear();
      if (remembersDeletes) {
        earlier.update(change);
      }
    }
  }

  void applyOld(RowData change) throws IOException {
    if (shape.key().isEmpty()) {
      count(adds(change) ? -1 : 1);
    } else {
      earlier.update(adds(change) ? change : null);
    }
  }

  private void count(int more) throws IOException {
    long sum = requireNonNullElse(balance.value(), 0L) + more;
    balance.update(sum == 0 ? null : sum);
  }

  private static boolean adds(RowData change) {
    return change.getRowKind() == RowKind.INSERT || change.getRowKind() == RowKind.UPDATE_AFTER;
  }

  /** Emits the changes that bring the table up to date for the current key, and forgets the key. */
  void release(RowData key, BiConsumer<RowKind, RowData> out) throws IOException {
    if (shape.key().isEmpty()) {
      long rows = requireNonNullElse(balance.value(), 0L);
      for (long i = 0; i < Math.abs(rows); i++) {
        out.accept(rows > 0 ? RowKind.INSERT : RowKind.DELETE, ((BinaryRowData) key).copy());
      }
      balance.clear();
      return;
    }
    RowData before = earlier.value();
    RowData now = current.value();
    if (before != null) {
      earlier.clear();
      if (now == null || shape.retracts()) {
        out.accept(now == null ? RowKind.DELETE : RowKind.UPDATE_BEFORE, before);
      }
    }
    if (now != null) {
      current.clear();
      out.accept(before == null ? RowKind.INSERT : RowKind.UPDATE_AFTER, now);
    }
  }
}
