package dev.streamq.runtime.guard;

import dev.streamq.runtime.row.CurrentRow;
import dev.streamq.runtime.row.RowSerializer;
import dev.streamq.yql.value.row.Origin;
import dev.streamq.yql.value.row.Row;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Carries the {@link CurrentRow} to the next task, beside each row. No state may use it. */
public final class TracingSerializer extends TypeSerializer<RowData> {
  private static final long serialVersionUID = 1L;
  private static final int UNKNOWN = 0;
  private static final int MESSAGE = 1;
  private static final int MESSAGE_FROM_FUTURE = 2;
  private static final Object[] NO_VALUES = {};

  private final TypeSerializer<RowData> rows;
  private final boolean traced;

  /** {@code traced} says whether the current row belongs to the rows that it writes. */
  @SuppressWarnings("unchecked") // Only edges that carry RowData are traced.
  public TracingSerializer(TypeSerializer<?> rows, boolean traced) {
    this.rows = (TypeSerializer<RowData>) rows;
    this.traced = traced;
  }

  @Override
  public void serialize(RowData row, DataOutputView out) throws IOException {
    rows.serialize(row, out);
    Row current = traced ? CurrentRow.get() : null;
    if (current != null && current.origin() instanceof Origin.Message source) {
      out.writeByte(current.time() == Row.FUTURE_TIME ? MESSAGE_FROM_FUTURE : MESSAGE);
      RowSerializer.writePlace(source, out);
    } else {
      out.writeByte(UNKNOWN);
    }
  }

  @Override
  public RowData deserialize(DataInputView in) throws IOException {
    return traced(rows.deserialize(in), in);
  }

  @Override
  public RowData deserialize(RowData reuse, DataInputView in) throws IOException {
    return traced(rows.deserialize(reuse, in), in);
  }

  /** A task processes each row before it reads the next. */
  private static RowData traced(RowData row, DataInputView in) throws IOException {
    int tag = in.readByte();
    CurrentRow.set(
        tag == UNKNOWN
            ? null
            : new Row(
                NO_VALUES,
                tag == MESSAGE ? Row.NO_TIME : Row.FUTURE_TIME,
                RowSerializer.readPlace(in)));
    return row;
  }

  @Override
  public boolean isImmutableType() {
    return false;
  }

  @Override
  public TypeSerializer<RowData> duplicate() {
    return new TracingSerializer(rows.duplicate(), traced);
  }

  @Override
  public RowData createInstance() {
    return rows.createInstance();
  }

  @Override
  public RowData copy(RowData row) {
    return rows.copy(row);
  }

  @Override
  public RowData copy(RowData row, RowData reuse) {
    return rows.copy(row, reuse);
  }

  @Override
  public void copy(DataInputView in, DataOutputView out) throws IOException {
    serialize(deserialize(in), out);
  }

  @Override
  public int getLength() {
    return -1;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TracingSerializer that
        && rows.equals(that.rows)
        && traced == that.traced;
  }

  @Override
  public int hashCode() {
    return rows.hashCode();
  }

  @Override
  public TypeSerializerSnapshot<RowData> snapshotConfiguration() {
    throw new UnsupportedOperationException("No state may hold the origins of rows.");
  }
}
