package dev.streamq.runtime.table.memory;

import dev.streamq.runtime.table.Tables;
import dev.streamq.runtime.table.format.JsonTableRows;
import dev.streamq.yql.plan.StoredTable;
import dev.streamq.yql.value.Texts;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one table of a {@link MemoryDatabase}. With a primary key, a new row replaces that of
 * its key.
 */
public final class MemoryTable {
  private final RowType type;
  private final List<Integer> key;
  private final JsonTableRows json;
  private final List<RowData> rows = new ArrayList<>();

  MemoryTable(StoredTable table) {
    this.type = Tables.rowType(table);
    this.key = table.primaryKey().stream().map(table.columns()::indexOf).toList();
    this.json = new JsonTableRows(type);
  }

  /** Throws {@link BadValueException} unless the text is a row of this table. */
  public synchronized RowData fromJson(String row) {
    return json.read(Texts.bytes(row));
  }

  public synchronized byte[] toJson(RowData row) {
    return json.write(row);
  }

  /** Applies a new, changed or deleted row. */
  public synchronized void write(RowData change) {
    // The caller may use its row again.
    RowData row = json.read(json.write(change));
    boolean adds =
        change.getRowKind() == RowKind.INSERT || change.getRowKind() == RowKind.UPDATE_AFTER;
    if (!key.isEmpty()) {
      rows.removeIf(old -> valuesOf(old, key).equals(valuesOf(row, key)));
    }
    if (adds) {
      rows.add(row);
    }
  }

  /** The rows that have the values of {@code sought} in those columns. */
  synchronized List<RowData> find(List<Integer> columns, RowData sought) {
    List<@Nullable Object> values =
        IntStream.range(0, columns.size())
            .<@Nullable Object>mapToObj(i -> valueOf(sought, i, columns.get(i)))
            .toList();
    return rows.stream()
        .filter(row -> !values.contains(null) && valuesOf(row, columns).equals(values))
        .toList();
  }

  public synchronized List<byte[]> rows() {
    return rows.stream().map(json::write).toList();
  }

  private List<@Nullable Object> valuesOf(RowData row, List<Integer> columns) {
    return columns.stream().<@Nullable Object>map(column -> valueOf(row, column, column)).toList();
  }

  private @Nullable Object valueOf(RowData row, int field, int column) {
    Object value =
        RowData.createFieldGetter(type.getTypeAt(column).copy(true), field).getFieldOrNull(row);
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }
}
